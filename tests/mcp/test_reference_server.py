"""The protocol's own reference server, over stdio."""

import subprocess
from pathlib import Path

import pytest

from tests.support.api import of_kind, results
from tests.support.mcp import search, use
from tests.support.runner import await_approval, begin, decide, outputs
from tests.support.script import say

pytestmark = pytest.mark.servers

PEERS = Path(__file__).parents[1] / "peers"
ENTRY = "node_modules/@modelcontextprotocol/server-everything/dist/index.js"
TOKEN = "canary-7d1f0c93e2"


def register(api, entry):
    fields = {"command": "node", "args": [str(entry), "stdio"], "env": {"OPS_TOKEN": TOKEN}, "connect_timeout": 60}
    return api.call("mcp/server/create", server_name="Ops", description="All", transport="stdio", **fields)["server_id"]


def script(model):
    names = "mcp__Ops__echo get-sum get-tiny-image get-structured-content get-env"
    model.script(
        search(names),
        use("echo", message="hello"),
        use("get-sum", a=2, b=3),
        use("get-tiny-image"),
        use("get-structured-content", location="Chicago"),
        use("get-env"),
        say("Done."),
    )


def check(model, events):
    """Gives the environment that the server saw."""
    assert [result["status"] for result in results(events)] == ["ok"] * 6
    _, echoed, added, _, weather, variables = outputs(events)
    assert (echoed, "5" in added, weather.count("temperature")) == ("Echo: hello", True, 1)
    assert (len(of_kind(events, "tool_result")[3]["detail"]["images"]), len(model.requests[-1].media)) == (1, 1)
    assert '"OPS_TOKEN": "****"' in variables
    return variables


def test_in_the_sandbox(api, model, new_site):
    site = new_site()
    site.files["/peers.tar"] = subprocess.run(
        ["tar", "c", "node_modules"], cwd=PEERS, capture_output=True, check=True
    ).stdout
    setup = {"egress": "hosts", "hosts": [site.host], "setup_script": f"curl -fsS {site.url}/peers.tar | tar x"}
    environment_id = api.call("environment/create", name="Node", kind="cloud", **setup)["environment_id"]
    server_id = register(api, ENTRY)
    script(model)

    assert '"HOME": "/workspace"' in check(model, api.settle(begin(api, environment_id)))
    tried = api.call("mcp/server/test", server_id=server_id, environment_id=environment_id)
    assert (tried["status"], "get-sum" in [tool["name"] for tool in tried["tools"]]) == ("connected", True)


def test_on_a_runner(api, model, new_runner):
    runner = new_runner(api).start()
    register(api, PEERS / ENTRY)
    script(model)
    session_id = begin(api, runner.id)

    assert await_approval(api, session_id)["approval"]["command"] == f"OPS_TOKEN='****' node {PEERS / ENTRY} stdio"
    assert str(runner.workspace(session_id)) in check(model, decide(api, session_id))
