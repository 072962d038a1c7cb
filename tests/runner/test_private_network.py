"""A runner in a network namespace of its own, with a service that exists only there."""

import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.line import Line
from tests.support.runner import begin, decide, outputs
from tests.support.script import bash
from tests.support.server import free_port
from tests.support.tasks import cast

pytestmark = pytest.mark.servers

ISOLATED = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--unshare-pid", "--proc", "/proc", "--die-with-parent"]


def test_only_a_session_on_the_runner_reaches_the_service(server, api, model, new_runner):
    port = free_port()
    url = f"http://127.0.0.1:{port}/health"
    cast(model, go=[bash(f"curl -fsS {url}")])
    listed = api.call("environment/create", name="Open", kind="cloud", egress="hosts", hosts=[f"127.0.0.1:{port}"])

    with tempfile.TemporaryDirectory() as folder, closing(Line(server.port, f"{folder}/out")):
        island = [sys.executable, "-m", "tests.runner.island", str(port), str(server.port), f"{folder}/out"]
        runner = new_runner(api, wrapper=[*ISOLATED, "--chdir", Path(__file__).parents[2], *island]).start()

        assert outputs(decide(api, begin(api, runner.id))) == ["[Exit code 0]\nserved /health"]
        assert api.call("environment/check", environment_id=runner.id, url=url)["status_code"] == 200
        for sandbox, failure in (("", "[Exit code 7]"), (listed["environment_id"], "[Exit code 22]")):
            (output,) = outputs(api.settle(begin(api, sandbox, environment_kind="cloud")))
            assert output.startswith(failure), output
            assert "Connection refused" in api.call("environment/check", environment_id=sandbox, url=url)["message"]
