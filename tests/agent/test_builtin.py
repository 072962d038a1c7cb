"""A session with no model, or with none that answers."""

import gzip
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.api import answers, of_kind, parts, results
from tests.support.script import bash, call, fail, say

ONSET = datetime(2025, 3, 14, 9, 30, tzinfo=UTC)


def metrics():
    """Times with no zone. The CPU of `ledger` saturates at 09:30."""
    rows = ["time,service,metric,value"]
    for minute in range(-30, 10):
        for service in ("web", "ledger", "search"):
            value = 97 if service == "ledger" and minute >= 0 else 20 + minute * 7 % 3
            rows.append(f"{ONSET + timedelta(minutes=minute):%Y-%m-%d %H:%M:%S},{service},cpu_percent,{value}")
    return {"metrics.csv": "\n".join(rows).encode()}


def report_of(events):
    return of_kind(events, "tool_result")[-1]["detail"]["triage"]


def test_with_no_model_triage_runs_through_the_gate_and_is_written_up(either_server):
    events = either_server.member().ask("What is wrong?", metrics())

    assert parts(events, "function_call")[0]["name"] == "triage"
    suspect = report_of(events)["suspects"][0]
    assert (suspect["service"], bool(suspect["evidence"][0]["chart"]["values"])) == ("ledger", True)
    assert "ledger" in answers(events)[0]
    assert "add a model" in answers(events)[0]
    assert events[-1]["detail"]["builtin"]


def test_times_with_no_zone_take_the_members_zone(server):
    api = server.member()
    api.call("me/update", timezone="Asia/Shanghai")

    events = api.ask("It began at 2025-03-14 09:30, I think.", metrics())

    report = report_of(events)
    assert (report["timezone"], report["onset_given"]) == ("Asia/Shanghai", True)
    assert report["onset_ms"] == (ONSET - timedelta(hours=8)).timestamp() * 1000
    assert "Asia/Shanghai" in answers(events)[0]


@pytest.mark.parametrize(
    ("question", "taken", "told_unused"),
    [
        ("Failing since 09:30. Why?", True, False),
        ("It started around 9:30 am", True, False),
        ("09:30 左右开始报错", True, False),
        ("Why? The last deploy was 2025-03-14 09:10", False, False),
        ("It began on 2024-01-02 03:04.", False, True),
    ],
)
def test_a_time_in_the_question_is_the_onset_only_if_it_is_called_that(server, question, taken, told_unused):
    events = server.member().ask(question, metrics())

    report = report_of(events)
    assert (report["suspects"][0]["service"], report["onset_given"]) == ("ledger", taken)
    assert ("the time that you gave" in answers(events)[0]) == told_unused


def test_the_sample_gives_a_finding_with_a_chart_in_either_language(server):
    api = server.member()
    for language, label in (("en", "Built-in analysis"), ("zh", "内置分析")):
        events = api.settle(api.call("session/sample", language=language)["session_id"])

        assert report_of(events)["anomalous"]
        assert any(evidence["chart"] for evidence in report_of(events)["suspects"][0]["evidence"])
        assert label in answers(events)[0]


def test_with_nothing_to_analyse_it_says_what_it_needs(server):
    assert "You can attach any of these" in answers(server.member().ask("What is wrong?"))[0]


def test_an_unreadable_file_is_named_with_no_path_of_the_server(server):
    (answer,) = answers(server.member().ask("What is wrong?", {"metrics.csv.gz": gzip.compress(b"no table\n")}))

    assert "metrics.csv.gz" in answer
    assert "/tmp" not in answer


def test_when_every_model_is_down_the_error_comes_first_and_then_the_analysis(api, model):
    model.script(bash("ls"))
    model.otherwise = fail(503, "Overloaded")

    events = api.ask("What is wrong?", metrics())

    kinds = [event["detail"]["kind"] for event in events]
    assert kinds[-4:] == ["error", "model_message", "tool_result", "model_message"]
    assert "ledger" in answers(events)[0]
    model.otherwise = say("Back again.")
    assert answers(api.ask("And now?", session_id=events[0]["session_id"]))[-1] == "Back again."


def test_a_model_calls_triage_too(api, model):
    model.script(call("triage", paths="attachments"))

    events = api.ask("What is wrong?", metrics())

    assert "ledger" in model.requests[1].last.text
    assert report_of(events)["suspects"][0]["service"] == "ledger"


def test_without_bubblewrap_everything_but_bash_works(start_server, model, tmp_path):
    api = start_server(PATH=tmp_path, **model.environment).member()
    model.script(bash(f"touch {tmp_path}/unconfined"), call("triage"), call("grep", pattern="ledger,cpu_percent,97"))

    events = api.ask("What is wrong?", metrics())

    assert "bubblewrap" in api.call("server/info")["sandbox_problem"]
    assert [result["status"] for result in results(events)] == ["error", "ok", "ok"]
    assert "bubblewrap" in results(events)[0]["error"]
    assert "bash" not in model.requests[0].tools
    assert not (tmp_path / "unconfined").exists()
