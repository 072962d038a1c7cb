"""Against a stand-in for Loki."""

import json

import pytest

from midwatch.datasources import loki_source
from midwatch.datasources.client import SourceFault
from tests.support.loki import Loki
from tests.support.sources import CAUSE, END, HOUR, ONSET, START, gather, per_quarter, rows_of, shop_logs, triage


def entries(logs):
    """The ledger logs JSON, and the others text."""
    return [
        (time, {"app": service, "env": "prod"}, json.dumps({"level": level, "msg": message}))
        if service == "ledger"
        else (time, {"app": service, "env": "prod", "level": level}, message)
        for time, service, level, message in logs
    ]


@pytest.fixture(scope="module")
def loki():
    server = Loki(entries(shop_logs(faulty=True)))
    yield server
    server.close()


@pytest.fixture
def registered(loki, api):
    api.call("datasource/create", name="logs", type="loki", url=loki.url)


@pytest.fixture
def tight_limits(monkeypatch):
    """So that an hour of the shop is many times too much."""
    monkeypatch.setattr(loki_source, "SLICE_LINES", 25)


@pytest.mark.usefixtures("registered")
def test_few_lines_are_told_whole_and_many_are_saved(agent):
    output = agent.call("loki_query", query='{app="ledger"} |= "PoolError"', **HOUR)
    assert output.startswith("40 lines from 2025-03-01T12:00:00Z")
    assert output.count("Pool.java:88") == 40

    output = agent.call("loki_query", query='{app="cart"}', limit=500, **HOUR)
    assert "That is the limit, so lines before 2025-03-01T12:4" in output
    assert "× cart Added item #" in output
    saved = [json.loads(line) for line in agent.saved(output).splitlines()]
    assert len(saved) == 500
    assert saved == sorted(saved, key=lambda line: line["time"], reverse=True)
    assert {line["level"] for line in saved} == {"info", "warn"}


@pytest.mark.usefixtures("registered")
def test_a_metric_query_is_charted_over_the_whole_period(agent):
    agent.call("loki_query", query='sum by (app) (count_over_time({app="ledger"} |= "PoolError" [5m]))', **HOUR)
    [line] = agent.chart["lines"]
    assert (agent.chart["times_ms"][0], agent.chart["times_ms"][-1]) == (START, END)
    assert line["values"][:90] == [None] * 90
    assert all(line["values"][100:])


@pytest.mark.usefixtures("registered")
def test_discovery_and_mistakes(agent):
    def listed(**arguments):
        return agent.call("datasource_discover", **HOUR | arguments).splitlines()[1:]

    assert listed(what="services") == ["By the label app.", "cart", "gateway", "ledger"]
    assert listed(what="labels") == ["app", "env", "level"]
    assert listed(what="values", label="level", within='{app="cart"}') == ["info", "warn"]
    assert listed(what="names", within='{app="ledger"}') == ['{app="ledger", env="prod"}']
    assert listed(what="labels", start="now-1h", end="now") == []
    assert "It answered 400: parse error" in agent.call("loki_query", query='{app=~".*"}')
    assert "less than or equal to 5000" in agent.call("loki_query", query='{app="cart"}', limit=5001)


def test_all_lines_are_gathered_if_they_fit(loki, tmp_path):
    gathered = gather("loki", loki.url, selector='{app=~"cart|ledger"}')
    rows = rows_of(gathered)
    assert gathered.notes == []
    assert [(row["level"], row["message"]) for row in rows if "Pool" in row["message"]] == [
        ("error", f"PoolError: {CAUSE}")
    ] * 40
    assert len(rows) == 2340
    assert triage(gathered, tmp_path)["suspects"][0]["service"] == "ledger"


@pytest.mark.usefixtures("tight_limits")
def test_a_noisy_service_does_not_crowd_out_the_cause(loki, tmp_path):
    gathered = gather("loki", loki.url)
    assert sum("PoolError" in row["message"] for row in rows_of(gathered)) == 40
    assert "of the warnings and errors of gateway were read, evenly" in gathered.notes[0]
    assert "of the ordinary lines were read" in gathered.notes[1]
    report = triage(gathered, tmp_path)
    assert [suspect["service"] for suspect in report["suspects"]] == ["ledger"]
    assert abs(report["onset_ms"] - ONSET) < 120_000


@pytest.mark.usefixtures("tight_limits")
@pytest.mark.parametrize("lag_ms", [0, 47_000])
def test_a_limit_does_not_look_like_a_change(new_loki, tmp_path, lag_ms):
    logs = [line for line in shop_logs(faulty=False, noise=3) if START + lag_ms <= line[0] < END - lag_ms]
    gathered = gather("loki", new_loki(entries(logs)).url)
    counts = per_quarter(rows_of(gathered))
    assert sum(counts) < len(logs) / 10
    assert sum(float(row["weight"]) for row in rows_of(gathered)) == pytest.approx(len(logs), rel=0.15)
    assert max(counts) < 1.3 * min(counts)
    assert not triage(gathered, tmp_path)["anomalous"]


@pytest.mark.usefixtures("tight_limits")
def test_a_surge_keeps_its_size_in_a_sample(new_loki):
    times = [*range(START, ONSET, 1000), *range(ONSET, END, 100)]
    loki = new_loki([(time, {"app": "cart"}, "error: no stock") for time in times])
    *_, before, after = per_quarter(rows_of(gather("loki", loki.url)))
    assert 7 < after / before < 13


def test_what_was_read_before_a_fault_is_kept(new_loki):
    loki = new_loki(entries(line for line in shop_logs(faulty=True) if line[1] == "ledger"))
    loki.fault = lambda asked: "!~" in asked.get("query", "") and (429, "too many outstanding requests")
    gathered = gather("loki", loki.url)
    assert len(rows_of(gathered)) == 40
    assert gathered.notes[-1].endswith("no ordinary lines. It answered 429: too many outstanding requests.")
    loki.fault = lambda asked: "limit" in asked and (500, "no ingesters")
    with pytest.raises(SourceFault, match="no ingesters"):
        gather("loki", loki.url)


def test_the_service_label_is_found_or_asked_for(new_loki):
    labels = {"service_name": "unknown_service", "unit": "cart", "detected_level": "unknown"}
    loki = new_loki([(ONSET, labels, "key hunter2hunter2 \0 refused")])
    assert "Set its service label" in gather("loki", loki.url).notes[0]
    [row] = rows_of(gather("loki", loki.url, secrets=["hunter2hunter2"], service_label="unit"))
    assert (row["service"], row["level"], row["message"]) == ("cart", "", "key **** \ufffd refused")


@pytest.mark.usefixtures("tight_limits")
def test_a_flood_whose_times_are_whole_seconds_is_sampled_evenly(new_loki):
    times = [time for time in range(START, END, 1000) for _ in range(30)]
    rows = rows_of(gather("loki", new_loki([(time, {"app": "cart"}, "served") for time in times]).url))
    assert per_quarter(rows) == pytest.approx([15 * 25] * 4, abs=1)
