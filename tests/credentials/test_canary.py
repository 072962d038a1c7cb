"""No stored secret shows anywhere, even when the servers repeat them."""

import json

from tests.support.mcp import authorize, search, use
from tests.support.runner import begin, outputs
from tests.support.script import bash, call, say
from tests.support.stdio import register_program

# None has a name or a shape that would be masked anyway.
SHARED, OWN, VARIABLE, CLIENT = (f"{name}-c4n4ry{name[::-1]}x91" for name in ("shared", "own", "variable", "client"))


def test_a_canary_is_in_no_response_export_log_model_request_or_database_file(api, server, model, new_mcp):
    responses = []
    api.http.event_hooks["response"] = [lambda response: responses.append(response.read().decode())]
    plain, granted = new_mcp(), new_mcp(oauth=True)
    own_secret = {"auth_mode": "per_user_secret", "secret_schema": json.dumps({"header_name": "X-Key"})}
    ids = [
        plain.register(api, "Shared", headers={"X-Key": SHARED}),
        plain.register(api, "Own", **own_secret),
        granted.register(api, "Granted"),
        register_program(api, "Program", env={"OPS_VALUE": VARIABLE}),
        granted.register(
            api, "Unused", oauth_client={"issuer": granted.origin, "client_id": "a", "client_secret": CLIENT}
        ),
    ]
    api.call("credential/secret/put", resource_id=ids[1], secret=OWN)
    authorize(api, ids[2])
    model.script(
        search("mcp__Shared__whoami mcp__Own__whoami mcp__Granted__whoami mcp__Program__look mcp__Program__crash"),
        *(use("whoami", name) for name in ("Shared", "Own", "Granted")),
        use("look", "Program"),
        use("crash", "Program"),
        bash("cat left-behind"),
        call("present_files", paths=["left-behind"]),
        say("Done."),
    )
    session_id = begin(api, "")

    assert all("****" in output for output in outputs(api.settle(session_id))[1:7])
    api.post("session/export", session_id=session_id, include_subagents=True)
    for route in ("mcp/server/list", "credential/list", "audit/list"):
        api.call(route, limit=100)
    for server_id in ids:
        api.call("mcp/server/get", server_id=server_id)
        api.call("mcp/server/test", server_id=server_id)
    api.error("mcp/server/update", server_id=ids[0], headers={"X-Key": f"{SHARED}\u00e9"})

    # The workspace holds what the program itself wrote there.
    files = [path for path in server.data_dir.rglob("*") if path.is_file() and "sandboxes" not in path.parts]
    texts = [*responses, server.output, *(json.dumps(each.body) for each in [*model.requests, *model.title_requests])]
    places = {path.name: path.read_bytes() for path in files} | {"the rest": "".join(texts).encode()}
    assert {"midwatch.sqlite3", "midwatch.sqlite3-wal"} <= set(places)
    assert {SHARED, OWN} <= {request.headers.get("x-key") for request in plain.requests}
    canaries = [SHARED, OWN, VARIABLE, CLIENT, *granted.authority.issued]
    assert [(name, each) for name, content in places.items() for each in canaries if each.encode() in content] == []
