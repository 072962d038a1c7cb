"""Against a real Prometheus."""

import json

import pytest

from tests.support.prometheus import Prometheus, openmetrics
from tests.support.script import call
from tests.support.sources import HOUR, START
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers

TIMES = range(START // 1000, START // 1000 + 3601, 30)
ODD = {10: "NaN", 11: "+Inf", 12: "-Inf"}


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    series = {
        'queue_depth{service="cart",zone="a"}': [(time, ODD.get(at, at)) for at, time in enumerate(TIMES)],
        'queue_depth{service="ledger",zone="a"}': [(time, 900 if at == 7 else 2) for at, time in enumerate(TIMES[:41])],
        **{f'sessions{{user="u{number}"}}': [(time, number) for time in TIMES[::10]] for number in range(5000)},
    }
    server = Prometheus(tmp_path_factory.mktemp("prometheus"), history=openmetrics(series))
    yield server
    server.close()


@pytest.fixture(autouse=True)
def registered(prometheus, api):
    return prometheus.register(api)


def strictly(text):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


def test_5000_series_are_all_saved_and_the_model_gets_a_partial_summary(agent):
    output = agent.call("prometheus_query", query="sessions", **HOUR)
    assert "5,000 series from 2025-03-01T12:00:00Z to 2025-03-01T13:00:00Z, every 30s." in output
    assert 'user="u4999": 121 samples' in output
    assert len(output) < 6000
    saved = strictly(agent.saved(output))
    assert {each["metric"]["user"] for each in saved} == {f"u{number}" for number in range(5000)}
    assert {len(each["values"]) for each in saved} == {121}
    assert (agent.chart["total_series"], len(agent.chart["lines"])) == (5000, 8)


def test_nan_and_infinity_are_valid_json_and_gaps_in_the_chart(agent, api):
    output = agent.call("prometheus_query", query="queue_depth", **HOUR)
    assert "3 of them NaN or infinite, min 0 at 2025-03-01T12:00:00Z, max 120 at 2025-03-01T13:00:00Z" in output
    assert "max 900 at 2025-03-01T12:03:30Z" in output
    assert 'All have queue_depth{zone="a"}.' in output
    cart = strictly(agent.saved(output))[1]["values"]
    assert [value for _, value in cart[9:14]] == ["9", "NaN", "+Inf", "-Inf", "13"]
    lines = {line["label"]: line["values"] for line in agent.chart["lines"]}
    assert agent.chart["times_ms"] == [time * 1000 for time in TIMES]
    assert lines['service="cart"'][9:14] == [9, None, None, None, 13]
    assert lines['service="ledger"'][60:] == [None] * 61
    strictly(api.post("session/get", session_id=agent.session_id).text)
    for line in api.post("session/export", session_id=agent.session_id).text.splitlines():
        strictly(line)


def test_a_small_result_is_told_whole_and_needs_no_file(agent):
    output = agent.call("prometheus_query", query="queue_depth", instant=True, end="2025-03-01T12:05:00Z")
    assert output.splitlines()[2:] == ['service="ledger": 2', 'service="cart": NaN']
    assert agent.chart is None
    output = agent.call("prometheus_query", query="sum(queue_depth)", step="20m", **HOUR)
    assert output.startswith("1 series")
    assert output.endswith("values: 2 42 80 120")
    assert agent.call("prometheus_query", query="1/0", instant=True).endswith("value: +Inf")
    assert agent.call("prometheus_query", query="nothing", **HOUR).startswith("No series from")


def test_raw_samples_and_fine_steps_are_charted_with_their_spikes(agent):
    agent.call("prometheus_query", query='queue_depth{service="ledger"}[1h]', instant=True, end=HOUR["end"])
    assert agent.chart["lines"][0]["values"] == [2] * 7 + [900] + [2] * 33
    agent.call("prometheus_query", query='queue_depth{service="ledger"}', step=1, **HOUR)
    assert len(agent.chart["times_ms"]) <= 400
    assert 900 in agent.chart["lines"][0]["values"]


def test_discovery(agent):
    def listed(**arguments):
        return agent.call("datasource_discover", **HOUR, **arguments).splitlines()

    assert listed(what="services") == ["Services: 2.", "By the label service.", "cart", "ledger"]
    assert listed(what="names") == ["Names: 2.", "queue_depth", "sessions"]
    assert listed(what="labels", within="queue_depth") == ["Labels: 3.", "__name__", "service", "zone"]
    assert listed(what="values", label="user", containing="U4999") == ["Values: 1 of 5,000.", "u4999"]
    everyone = listed(what="values", label="user")
    assert len(everyone) < 200
    assert len(agent.saved(everyone[0]).splitlines()) == 5000


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("prometheus_query", {"query": "rate(up"}, "parse error"),
        ("prometheus_query", {"query": "up", "start": "yesterday"}, "'yesterday' is not a time"),
        ("prometheus_query", {"query": "up", "start": "now", "end": "1h"}, "is not before the end"),
        ("prometheus_query", {"query": "up", "step": "0s"}, "over 11,000 points"),
        ("prometheus_query", {"query": "up", "source": "other"}, "give one of: metrics"),
        ("datasource_discover", {"what": "values"}, "Give the `label`"),
        ("datasource_discover", {"what": "values", "label": "../../admin"}, "is not a label's name"),
    ],
)
def test_a_mistake_is_told_by_its_cause(agent, tool, arguments, cause):
    assert cause in agent.call(tool, **arguments)
    assert agent.failed


def test_it_is_reached_through_its_runner_from_a_session_in_the_sandbox(agent, api, model, registered, new_runner):
    runner = new_runner(api).start()
    api.call("datasource/update", datasource_id=registered, environment_id=runner.id)
    assert api.call("datasource/test", datasource_id=registered)["status"] == "connected"
    model.script(call("prometheus_query", query="queue_depth", **HOUR))
    api.send(agent.session_id, "look", environment_kind="cloud")
    api.settle(agent.session_id)
    assert api.get(agent.session_id)["session"]["bound_environment"]["kind"] == "cloud"
    assert len(json.loads(agent.saved(model.requests[-1].last.text))) == 2

    api.call("environment/disable", environment_id=runner.id)
    assert runner.name in agent.call("prometheus_query", query="queue_depth", **HOUR)
    assert agent.failed
    api.call("environment/delete", environment_id=runner.id)
    eventually(
        lambda: "Its runner has been deleted" in api.call("datasource/test", datasource_id=registered)["message"]
    )


def test_it_is_reached_from_the_server_from_a_session_on_a_runner(api, model, new_runner):
    runner = new_runner(api).start()
    model.script(call("prometheus_query", query="queue_depth", **HOUR))
    session_id = api.call("session/message", query="look", environment_id=runner.id)["session_id"]
    api.settle(session_id)
    [saved] = runner.workspace(session_id).glob("outputs/*.json")
    assert saved.name in model.requests[-1].last.text
    assert len(json.loads(saved.read_text())) == 2
