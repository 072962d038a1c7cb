import json
import re
import tracemalloc

import anyio

from midwatch.accounts.auth import Credential
from midwatch.events.types import ToolResult
from midwatch.ids import token_digest
from midwatch.sessions import state
from midwatch.sessions.export import export
from midwatch.sessions.models import SessionRow
from tests.support.script import Call, Hold, Reply, fail, say, tool_call

USAGE = {"input_tokens": 100, "output_tokens": 20, "cache_read": 40, "cache_creation": 0}


def exported(api, session_id):
    response = api.post("session/export", session_id=session_id, include_subagents=True)
    assert response.headers["content-type"] == "application/x-ndjson"
    return [json.loads(line) for line in response.text.splitlines()]


def test_each_part_is_a_line_and_usage_is_on_an_events_first(either_api, model):
    api = either_api
    calls = [tool_call("bash", command="echo 好"), tool_call("read", path="missing")]
    model.script(Reply(reasoning="Hidden.", calls=calls), Reply(text="Looking.", calls=calls[:1]), say("The\u2028end"))
    session_id = api.ask("Why?")[0]["session_id"]

    meta, *lines = exported(api, session_id)

    times = [meta.pop("started_at"), meta.pop("ended_at"), *(line.pop("ts") for line in lines)]
    assert all(re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", time) for time in times)
    assert meta == {
        "type": "session_meta",
        "session_id": session_id,
        "account_id": api.member.account_id,
        "app_name": "ai-sre",
        "entry_kind": "web",
        "model": "scripted",
    }
    assert [(line["seq"], line["type"], line.get("status"), line.get("usage")) for line in lines] == [
        (1, "user_message", None, None),
        (2, "tool_call", "ok", USAGE),
        (3, "tool_call", "ok", None),
        (4, "tool_call", "ok", None),
        (5, "tool_call", "error", None),
        (6, "llm_call", None, USAGE),
        (7, "tool_call", "ok", None),
        (8, "tool_call", "ok", None),
        (9, "final_answer", None, USAGE),
    ]
    request, _, response, failure, prose = lines[1:6]
    assert (request["input"], request["call_id"]) == ({"command": "echo 好"}, response["call_id"])
    assert json.loads(response["output"])["output"].endswith("好\n")
    assert response["output_bytes"] == len(response["output"].encode())
    assert ("missing" in failure["error"], prose["model"], "ended_at" in prose) == (True, "scripted", True)
    assert (lines[-1]["content"], "Hidden" in str(lines)) == ("The\u2028end", False)
    assert {line["session_id"] for line in lines} == {session_id}


def test_stops_failures_compactions_and_forks_have_their_types(api, model):
    session_id, hold = api.new_session(), Hold()
    assert [(line["type"], line["model"]) for line in exported(api, session_id)] == [("session_meta", "scripted")]
    model.script(say("Half a reply", holds={2: hold}), fail(400, "No"))
    api.send(session_id, "Q1")
    with api.stream(session_id) as stream:
        stream.until_tokens("Half a")
    api.call("session/interrupt", session_id=session_id)
    for query in ("Q2", "<system-reminder>Injected", "/compact"):
        api.ask(query, session_id=session_id)
    fork = api.call("session/fork", session_id=session_id, team_id=0, environment_kind="auto")

    lines = exported(api, **fork)[1:]

    assert [line["type"] for line in lines] == [
        *("user_message", "agent_text"),
        *("user_message", "agent_text", "final_answer"),
        *("system_reminder", "final_answer"),
        *("user_message", "system_reminder", "final_answer"),
        "session_fork",
    ]
    assert (lines[0]["content"], "usage" in lines[1], lines[4]["usage"]) == ("Q1", False, dict.fromkeys(USAGE, 0))


def test_a_long_export_takes_constant_memory_and_a_failure_midway_is_its_last_line(server):
    api = server.member()
    session_id = api.new_session()
    outputs = [ToolResult(call_id=f"call_{n}", name="bash", status="ok", output="x" * 10_000) for n in range(3000)]
    credential = Credential(token_digest(api.member.app_key), is_key=True)

    with server.database() as database:
        with database.writing() as tx:
            session = tx.get(SessionRow, session_id)
            state.append(tx, session, "inv_1", outputs)

        async def read(on_first_page=lambda: None):
            pages = 0
            async for chunk in export(database, credential, session, "", with_subagents=False):
                if (pages := pages + 1) == 2:
                    on_first_page()
                last = chunk[-30_000:].splitlines()[-1:]
            return json.loads(last[0])

        tracemalloc.start()
        whole = anyio.run(read)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        broken = anyio.run(read, lambda: api.call("session/delete", session_id=session_id))

    assert (whole["type"], whole["seq"], peak < 3000 * 10_000 / 3) == ("tool_call", 3000, True)
    assert (broken["type"], broken["seq"], "incomplete" in broken["content"]) == ("error", 101, True)


def test_a_number_that_json_cannot_hold_stays_text(api, model):
    model.script(Reply(calls=[Call("bash", '{"command": "true", "timeout": 1e999}')]))

    lines = exported(api, api.ask("Go")[0]["session_id"])

    assert lines[2]["input"] == {"invalid_json": '{"command": "true", "timeout": 1e999}'}
