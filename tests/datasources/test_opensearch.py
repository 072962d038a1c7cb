"""Against a real OpenSearch."""

import json

import pytest

from midwatch.datasources import elasticsearch_source
from midwatch.ids import now_ms
from tests.support.opensearch import OpenSearch
from tests.support.sources import CAUSE, HOUR, ONSET, gather, iso, per_quarter, rows_of, shop_logs, triage

pytestmark = pytest.mark.servers

KEYWORD = {"type": "keyword"}


def as_beats_send(logs):
    return [
        {"@timestamp": iso(time), "service": {"name": service}, "log.level": level, "message": message}
        for time, service, level, message in logs
    ]


@pytest.fixture(scope="module")
def opensearch():
    """The shop's logs are in two indices, with different fields."""
    server = OpenSearch()
    try:
        server.wait_until_ready()
        logs = shop_logs(faulty=True)
        beats = {"service.name": KEYWORD, "log.level": KEYWORD}
        server.add("shop-beats", as_beats_send(line for line in logs if line[1] != "ledger"), beats)
        fluent = [
            {"@timestamp": time, "app": service, "level": level.upper(), "log": message}
            for time, service, level, message in logs
            if service == "ledger"
        ]
        server.add("shop-fluent", fluent, {"@timestamp": {"type": "date"}})
        server.add("calm", as_beats_send(shop_logs(faulty=False)), beats)
        own = [{"when": iso(now_ms() - 60_000), "unit": "till", "said": "Drawer open"}]
        server.add("own", own, {"when": {"type": "date_nanos"}})
        yield server
    finally:
        server.close()


@pytest.fixture
def agent(agent, api, opensearch):
    api.call("datasource/create", name="logs", type="elasticsearch", url=opensearch.url, settings={"index": "shop-*"})
    return agent


def test_a_search_gives_lines_counts_and_a_chart(agent):
    output = agent.call("elasticsearch_query", query="level:ERROR pool", **HOUR)
    assert output.startswith("40 lines from 2025-03-01T12:00:00Z")
    assert output.count("ledger ERROR PoolError") == 40
    [line] = agent.chart["lines"]
    assert (sum(line["values"][:45]), sum(line["values"][45:60])) == (0, 40)

    output = agent.call("elasticsearch_query", group_by="service.name", limit=300, **HOUR)
    assert "They are the newest of 14,340 that match." in output
    assert "By service.name, the top 2 of 2: gateway 12,000, cart 1,700" in output
    assert {line["label"]: sum(line["values"][:60]) for line in agent.chart["lines"]} == {
        "gateway": 12000,
        "cart": 1700,
    }
    assert len([json.loads(line) for line in agent.saved(output).splitlines()]) == 300

    assert agent.call("elasticsearch_query", query="nothing", **HOUR).startswith("0 lines")
    assert agent.chart is None


def test_discovery_and_mistakes(agent):
    def listed(**arguments):
        return agent.call("datasource_discover", **HOUR, **arguments).splitlines()[1:]

    assert listed(what="services")[1:] == ["gateway: 12,000 lines", "cart: 1,700 lines", "ledger: 640 lines"]
    assert listed(what="names") == ["shop-beats: 13,700 lines", "shop-fluent: 640 lines"]
    assert {"@timestamp: date", "service.name: keyword", "message: text"} <= {*listed(what="labels")}
    assert listed(what="values", label="level", within="pool") == ["ERROR: 40 lines"]
    assert "Failed to parse query" in agent.call("elasticsearch_query", query="level:(", **HOUR)
    assert "'colour' is not a field" in agent.call("elasticsearch_query", group_by="colour")


def test_the_connection_test_checks_the_index_and_its_fields(api, opensearch):
    def tried(**settings):
        return api.call("datasource/test", type="elasticsearch", url=opensearch.url, settings=settings)

    assert tried()["status"] == "connected"
    assert "no such index [gone]" in tried(index="gone")["message"]
    assert "has a date field called @timestamp or" in tried(index="own")["message"]
    assert "Set its service field" in tried(index="own", time_field="when")["message"]
    assert tried(index="own", time_field="when", service_field="unit")["services"] == ["till"]


def test_all_lines_are_gathered_if_they_fit(opensearch, tmp_path):
    gathered = gather("elasticsearch", opensearch.url, index="shop-*", filter="NOT service.name:gateway")
    assert (gathered.notes, len(rows_of(gathered))) == ([], 2340)
    assert sum(row["message"] == f"PoolError: {CAUSE}" for row in rows_of(gathered)) == 40
    assert triage(gathered, tmp_path)["suspects"][0]["service"] == "ledger"


def test_a_noisy_service_does_not_crowd_out_the_cause(opensearch, tmp_path, monkeypatch):
    monkeypatch.setattr(elasticsearch_source, "SAMPLE_LINES", 500)
    gathered = gather("elasticsearch", opensearch.url, index="shop-*")
    assert gathered.notes[0].startswith("About 8% of the warnings and errors of gateway were read")
    assert sum("PoolError" in row["message"] for row in rows_of(gathered)) == 40
    report = triage(gathered, tmp_path)
    assert [suspect["service"] for suspect in report["suspects"]] == ["ledger"]
    assert abs(report["onset_ms"] - ONSET) < 120_000


def test_a_limit_does_not_look_like_a_change(opensearch, tmp_path, monkeypatch):
    monkeypatch.setattr(elasticsearch_source, "SAMPLE_LINES", 1000)
    gathered = gather("elasticsearch", opensearch.url, index="calm")
    counts = per_quarter(rows_of(gathered))
    assert sum(counts) < 2300
    assert max(counts) < 1.3 * min(counts)
    assert not triage(gathered, tmp_path)["anomalous"]
