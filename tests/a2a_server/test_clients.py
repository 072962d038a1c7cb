"""Other people's clients."""

import json
import subprocess
from pathlib import Path

import httpx2
import pytest

from tests.support.a2a_caller import message, outline, said, state
from tests.support.script import PATIENCE_SECONDS, Hold, call, say
from tests.support.server import clean_environment

pytestmark = pytest.mark.servers

SCRIPT = Path(__file__).parents[1] / "peers" / "a2a-client.mjs"
ASK = call("ask_user", questions=[{"question": "Which region?"}])


def test_the_javascript_sdk(api, model, binding):
    model.script(ASK, say("It is eu."))
    model.otherwise = lambda _: say("Never", holds={0: hold})
    hold = Hold()

    ran = subprocess.run(
        ["node", SCRIPT, api.call("server/info")["agent_card_url"], binding],
        env=clean_environment(APP_KEY=api.member.app_key),
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )
    hold.release()

    assert ran.returncode == 0, ran.stderr
    seen = json.loads(ran.stdout)
    assert "ERROR no space" in model.requests[0].question
    assert outline(seen["asking"]) == ["task", "working", "input_required"]
    assert (said(seen["answered"]), seen["got"]) == ("It is eu.", seen["answered"])
    assert (outline(seen["subscribed"]), state(seen["canceled"])) == (["task", "canceled"], "canceled")
    assert seen["listed"] == [seen["canceled"]["id"], seen["got"]["id"]]
    assert ["TaskNotFound" in seen["refusals"][0], "TaskNotCancelable" in seen["refusals"][1]] == [True, True], seen


@pytest.mark.anyio
async def test_the_python_sdk(api, model, binding):
    from a2a.client import ClientConfig, create_client  # slow to import
    from a2a.types import GetTaskRequest, SendMessageRequest
    from a2a.utils.errors import TaskNotFoundError
    from google.protobuf.json_format import MessageToDict, ParseDict

    model.script(say("It is the disk."))
    headers = {"Fd-App-Key": api.member.app_key}
    async with httpx2.AsyncClient(headers=headers, timeout=PATIENCE_SECONDS, trust_env=False) as http:
        client = await create_client(api.url, ClientConfig(httpx_client=http, supported_protocol_bindings=[binding]))
        request = ParseDict({"message": message("Why?")}, SendMessageRequest())

        events = [MessageToDict(event) async for event in client.send_message(request)]

        assert outline(events) == ["task", "answer", "completed"]
        with pytest.raises(TaskNotFoundError):
            await client.get_task(GetTaskRequest(id="none"))
