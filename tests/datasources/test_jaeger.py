"""Against a real Jaeger."""

import json
import random

import pytest

from midwatch.datasources import jaeger_source
from midwatch.datasources.interface import Window
from tests.support.jaeger import Jaeger
from tests.support.sources import END, HOUR, MINUTE, ONSET, START, gather, per_quarter, rows_of, triage

pytestmark = pytest.mark.servers

CALM = Window(START - 120 * MINUTE, ONSET - 120 * MINUTE, END - 120 * MINUTE)
FAILED = "a" * 32
chance = random.Random(1)


def trace(time_ms, calls, trace_id=None, **tags):
    """Each of the calls, a (service, operation, own milliseconds), is made by the one before. The last has the tags."""
    trace_id, spans = trace_id or f"f{chance.getrandbits(124):031x}", []
    for depth, (service, operation, _) in enumerate(calls):
        spans.append(
            {
                "traceId": trace_id,
                "id": f"{depth + 1:016x}",
                **({"parentId": f"{depth:016x}"} if depth else {}),
                "name": operation,
                "kind": "SERVER",
                "timestamp": (time_ms + depth) * 1000,
                "duration": round(sum(own for *_, own in calls[depth:]) * 1000),
                "localEndpoint": {"serviceName": service},
                "tags": tags if depth == len(calls) - 1 else {},
            }
        )
    return spans


def order(time_ms, *given, **tags):
    ledger_ms = chance.uniform(4, 8) * (60 if time_ms >= ONSET else 1)
    calls = [("gateway", "POST /orders", 3), ("cart", "check out", chance.uniform(2, 5)), ("ledger", "post", ledger_ms)]
    return trace(time_ms, calls, *given, **tags)


@pytest.fixture(scope="module")
def jaeger(tmp_path_factory):
    """An order every three seconds in each of two hours. The ledger slows down in the later one."""
    server = Jaeger(tmp_path_factory.mktemp("jaeger"))
    try:
        times = [*range(CALM.start_ms, CALM.end_ms, 3000), *range(START, END, 3000)]
        server.add([span for time in times for span in order(time)])
        server.add([span for time in range(START, END, 5 * MINUTE) for span in trace(time, [("mailer", "send", 20)])])
        server.add(order(ONSET + 500, FAILED, error="no free connection", user="Ann Lee"))
        yield server
    finally:
        server.stop()


@pytest.fixture
def agent(agent, api, jaeger):
    source_id = api.call("datasource/create", name="traces", type="jaeger", url=jaeger.url)["datasource_id"]
    assert {"cart", "gateway", "ledger", "mailer"} <= {
        *api.call("datasource/test", datasource_id=source_id)["services"]
    }
    return agent


def test_a_search_is_summed_up_and_a_trace_is_a_tree(agent):
    output = agent.call("jaeger_query", service="ledger", min_duration="0.2s", limit=1000, **HOUR)
    assert "301 traces from" in output
    assert "ledger post: 301 spans, 1 failed" in output
    assert f"slowest:\n{FAILED} 2025-03-01T12:45:00Z gateway POST /orders" in output
    assert len([json.loads(line) for line in agent.saved(output).splitlines()]) == 903
    assert "That is the limit" in agent.call("jaeger_query", service="cart", operation="check out", limit=3, **HOUR)
    assert "\n1 traces" in agent.call("jaeger_query", service="ledger", tags='error=true user="Ann Lee"', **HOUR)

    *_, gateway, cart, ledger = agent.call("jaeger_query", trace_id=FAILED).splitlines()
    assert gateway.startswith("gateway POST /orders: +0.0 ms")
    assert cart.startswith("  cart check out: +1.0 ms")
    assert ledger.startswith("    ledger post: +2.0 ms")
    assert "FAILED" in ledger
    assert "no free connection" in ledger


def test_discovery_and_mistakes(agent):
    def listed(**arguments):
        period = {"start": "2025-03-01T12:45:00Z", "end": "2025-03-01T12:46:00Z"}
        return agent.call("datasource_discover", **period, **arguments).splitlines()[1:]

    assert listed(what="names", within="gateway") == ["POST /orders: server"]
    assert "user" in listed(what="labels", within="ledger")
    assert listed(what="values", within="ledger", label="user") == ["From 21 of its traces.", "Ann Lee"]
    assert agent.call("jaeger_query", service="nobody").startswith("0 traces")
    assert agent.call("jaeger_query", trace_id="b" * 32) == "traces: It answered 404: trace not found."
    assert "hexadecimal" in agent.call("jaeger_query", trace_id="../services")
    assert "as pairs" in agent.call("jaeger_query", service="cart", tags="error")


def test_triage_finds_the_slow_service_in_a_sample(jaeger, tmp_path):
    gathered = gather("jaeger", jaeger.url)
    assert gathered.notes == ["The traces of cart are a sample, taken evenly over the period."]
    rows = rows_of(gathered)
    assert per_quarter([row for row in rows if row["service"] == "ledger"]) == [150] * 4
    assert sum(row["service"] == "mailer" for row in rows) == 12
    report = triage(gathered, tmp_path)
    assert report["suspects"][0]["service"] == "ledger"
    assert abs(report["onset_ms"] - ONSET) < 120_000


def test_a_limit_does_not_look_like_a_change(jaeger, tmp_path):
    gathered = gather("jaeger", jaeger.url, CALM)
    assert len(rows_of(gathered)) == 1800
    assert not triage(gathered, tmp_path)["anomalous"]


def test_the_alerts_service_comes_first_and_what_is_left_out_is_named(jaeger, monkeypatch):
    monkeypatch.setattr(jaeger_source, "MAX_SAMPLED_SERVICES", 1)
    gathered = gather("jaeger", jaeger.url, Window(START, ONSET, END, services=("ledger",)))
    assert gathered.notes == [
        "The traces of ledger are a sample, taken evenly over the period.",
        "The traces of mailer were not searched for. There are too many.",
    ]
