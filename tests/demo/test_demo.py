import time
from contextlib import suppress

import pytest

from demo.recorder import record
from demo.service import CallFailed
from demo.system import running_system
from midwatch.triage.analysis import analyse
from midwatch.triage.request import TriageRequest


@pytest.fixture(scope="module")
def running():
    with running_system() as system:
        yield system


@pytest.fixture
def system(running):
    running.events.clear()
    yield running
    running.inject("none")


def order_until(system, condition):
    """The first event that meets the condition."""
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        with suppress(CallFailed):
            system.visit("/orders")
        if found := [event for event in list(system.events) if condition(event)]:
            return found[0]
    pytest.fail("The demo system never showed the expected event.")


def test_an_order_leaves_one_trace_across_the_services_and_is_counted(system):
    before = system.scrape("payments")
    charge = order_until(system, lambda event: event.get("operation") == "GET /charge")
    order_until(system, lambda event: event.get("span_id") == charge["parent_id"] and event["service"] == "checkout")
    count = "http_request_duration_seconds_count"
    after = system.scrape("payments")
    assert after[count] > before[count]
    assert after['http_request_duration_seconds_bucket{le="+Inf"}'] == after[count]


def test_the_errors_fault_raises_in_payments(system):
    system.inject("errors")
    assert order_until(system, lambda event: "KeyError" in event.get("message", ""))["service"] == "payments"


def test_the_cpu_fault_burns_200_ms_of_cpu_in_catalog_on_any_processor(system):
    def cpu_for_one_visit():
        before = system.scrape("catalog")["process_cpu_seconds_total"]
        system.visit("/products")
        return system.scrape("catalog")["process_cpu_seconds_total"] - before

    healthy = min(cpu_for_one_visit() for _ in range(3))
    system.inject("cpu")
    assert cpu_for_one_visit() >= 0.2 > healthy


def test_the_delay_fault_shows_in_the_callers_span(system):
    system.inject("delay")
    slow = order_until(system, lambda event: event.get("operation") == "call payments" and event["duration_ms"] >= 300)
    assert slow["service"] == "checkout"


def test_the_lock_fault_fails_orders_in_checkout():
    with running_system() as system:
        system.inject("lock")
        failure = order_until(system, lambda event: event.get("level") == "ERROR" and event["service"] == "checkout")
    assert "timed out" in failure["message"] or "503" in failure["message"]


def test_a_recording_is_three_files_that_triage_reads_whole(tmp_path):
    record(tmp_path, "errors", before=1, during=2, step=0.5, per_second=30, traced_share=1)
    report = analyse(TriageRequest(paths=[tmp_path]))
    assert [source.kind for source in report.sources] == ["metrics", "logs", "spans"]
    assert not any("left out" in note for note in report.notes)
