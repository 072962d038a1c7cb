from tests.support.api import answers, of_kind, questions, results
from tests.support.script import Hold, Reply, bash, call, say, tool_call

PERSONAL = {"team_id": 0, "environment_kind": "auto"}


def test_a_fork_has_its_own_history_and_files_and_outlives_its_source(either_server, model):
    api = either_server.member(teams=["db"])
    api.add_model(model)
    thinking = Reply(reasoning="Keep this.", signature="sealed", calls=[tool_call("bash", command="echo x > mine")])
    model.script(thinking, say("A1"), say("A2"))
    source = api.new_session(language="zh")
    first = api.send(source, "Q1", {"app.log": b"disk full\n"})
    api.send(source, "Q2")
    api.settle(source)

    team_id = api.member.team_ids[0]
    fork = api.call("session/fork", session_id=source, invocation_id=first, team_id=team_id, environment_kind="cloud")
    page = api.get(**fork)
    api.call("session/delete", session_id=source)
    model.script(bash("cat attachments/app.log; ls"), say("A3"))
    events = api.ask("Q3", **fork)

    info = page["session"]
    assert (info["session_name"], info["team_id"], info["language"], info["is_running"]) == (
        "分支：Q1",
        team_id,
        "zh",
        False,
    )
    assert (info["token_usage"]["input_tokens"], info["current_context_tokens"], info["model"]) == (0, 120, "scripted")
    assert page["events"][-1]["detail"] == {
        "kind": "forked",
        "source_session_id": source,
        "source_invocation_id": first,
        "source_name": "Q1",
    }
    assert (questions(events), answers(events)) == (["Q1", "Q3"], ["A1", "A3"])
    assert ("disk full" in results(events)[-1]["output"], "mine" in results(events)[-1]["output"]) == (True, False)
    assert {event["detail"]["mode"] for event in of_kind(events, "environment")} == {"init"}
    assert model.requests[-1].messages[1].reasoning == "Keep this."
    assert "forked" in model.requests[-1].question
    assert api.call("session/list", app_name="ai-sre", keyword="a1")["total"] == 1


def test_a_fork_keeps_a_compaction_and_writes_nothing_back(api, model):
    source = api.new_session()
    for query in ("Q1", "Q2", "Q3", "/compact"):
        before = api.ask(query, session_id=source)

    fork = api.call("session/fork", session_id=source, **PERSONAL)
    events = api.ask("Q4", **fork)

    assert "Notes so far." in model.requests[-1].messages[0].text
    assert [event["status"] for event in events[: len(before)]] == [event["status"] for event in before]
    assert api.get(source)["events"] == before
    again = api.call("session/fork", **fork, **PERSONAL)
    assert len(of_kind(api.ask("Q5", **again), "forked")) == 2


def test_only_a_completed_turn_of_an_idle_session_can_be_forked(server, model):
    api = server.member("member")
    owner = server.member("owner", api.account, ["theirs"])
    owner.add_model(model)
    session_id, hold = api.new_session(), Hold()

    def refusal(**fields):
        return api.error("session/fork", **{"session_id": session_id, **PERSONAL, **fields})

    assert "Only a completed turn" in refusal()[1]
    model.script(say("Fine"), say("Cut", holds={0: hold}), call("ask_user", questions=[{"question": "Which?"}]))
    completed, stopped = api.send(session_id, "Q1"), api.send(session_id, "Q2")
    hold.wait_until_reached()
    assert "still running" in refusal(invocation_id=completed)[1]
    assert not api.get(session_id)["session"]["can_fork"]
    api.call("session/interrupt", session_id=session_id)
    waiting = api.ask("Q3", session_id=session_id)[-1]["invocation_id"]

    assert refusal(invocation_id=stopped)[0] == refusal(invocation_id=waiting)[0] == "InvalidParameter"
    assert refusal(invocation_id="inv_other")[0] == "ResourceNotFound"
    assert refusal(environment_kind="byoc")[0] == "ServiceUnavailable"
    assert refusal(team_id=owner.member.team_ids[0])[0] == "AccessDenied"
    assert "team_id" in api.error("session/fork", session_id=session_id, environment_kind="auto")[1]
    assert "environment_kind" in api.error("session/fork", session_id=session_id, team_id=0)[1]
    assert api.call("session/list", app_name="ai-sre")["total"] == 1
    assert questions(api.get(**api.call("session/fork", session_id=session_id, **PERSONAL))["events"]) == ["Q1"]


def test_a_forks_manifest_names_no_file_that_stayed_behind(api, model):
    model.script(call("write", path="theirs.md", content="x"), say("A1"), call("write", path="mine.md", content="x"))
    fork = api.call("session/fork", session_id=api.ask("Q1")[0]["session_id"], **PERSONAL)
    for query in ("Q2", "Q3", "/compact"):
        events = api.ask(query, **fork)

    manifest = of_kind(events, "compacted")[0]["detail"]["manifest"]
    assert ("theirs.md" in manifest, "mine.md" in manifest) == (False, True)
    again = api.call(
        "session/fork", session_id=api.ask("Q", session_id=fork["session_id"])[0]["session_id"], **PERSONAL
    )
    assert of_kind(api.ask("/compact", **again), "compacted")[-1]["detail"]["manifest"] == ""
