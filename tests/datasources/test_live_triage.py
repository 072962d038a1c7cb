"""Triage of what a real Prometheus holds. Each `env` is a system of its own, labelled in another of the usual ways."""

import itertools
import json
import math
import random
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest

from tests.support.api import of_kind, parts, results, text_of
from tests.support.prometheus import Prometheus, openmetrics
from tests.support.script import call, say
from tests.support.server import free_port

pytestmark = pytest.mark.servers

SERVICES = ("web", "orders", "ledger")
BUCKETS = (0.05, 0.1, 0.25, 0.5, 1, 2.5, math.inf)
STEP = 15


class History:
    """The last 50 minutes, in which trouble began 8 minutes ago."""

    def __init__(self):
        now = int(time.time())
        self.times, self.onset = range(now - 3000, now, STEP), now - 480
        self.random, self.series = random.Random(1), {}

    def levels(self, normal, troubled=None):
        after = normal if troubled is None else troubled
        return [(after if at >= self.onset else normal) * self.random.uniform(0.9, 1.1) for at in self.times]

    def add(self, name, labels, values):
        spelled = ",".join(f"{label}={json.dumps(value)}" for label, value in labels.items())
        samples = [(at, value) for at, value in zip(self.times, values, strict=True) if value is not None]
        self.series[f"{name}{{{spelled}}}"] = samples

    def count(self, name, labels, rates):
        self.add(name, labels, list(itertools.accumulate(rate * STEP for rate in rates)))

    def time(self, name, labels, seconds, buckets=BUCKETS):
        rates = self.levels(20)
        self.count(f"{name}_count", labels, rates)
        self.count(f"{name}_sum", labels, [rate * mean for rate, mean in zip(rates, seconds, strict=True)])
        for bound in buckets:
            within = [rate * (1 - math.exp(-bound / mean)) for rate, mean in zip(rates, seconds, strict=True)]
            self.count(f"{name}_bucket", labels | {"le": str(bound).replace("inf", "+Inf")}, within)


def slow(history):
    """OpenTelemetry's names. All three slow down, and only the calls tell which is the cause."""
    for service, callee in itertools.zip_longest(SERVICES, SERVICES[1:]):
        labels = {"env": "slow", "job": f"shop/{service}", "instance": "10.0.0.1:80"}
        history.time("http_server_request_duration_seconds", labels, history.levels(0.05, 0.7))
        if callee:
            to = {"server_address": f"{callee}.shop.svc.cluster.local"}
            history.time("http_client_request_duration_seconds", labels | to, history.levels(0.05, 0.7), ())


def failing(history):
    """The series of failures is born with the first one."""
    for service in SERVICES:
        labels = {"env": "failing", "app": service, "job": "kubernetes-pods"}
        history.count("http_requests_total", labels | {"code": "200"}, history.levels(20))
    failures = [(at - history.onset) * 9 if at >= history.onset else None for at in history.times]
    history.add("http_requests_total", {"env": "failing", "app": "orders", "code": "503"}, failures)


def busy(history):
    """cAdvisor's series name the exporter as their service."""
    for service, pod in itertools.product(SERVICES, ("7d9c5b6f48-x2v4k", "7d9c5b6f48-q8zt5")):
        labels = {"env": "busy", "service": "kubelet", "pod": f"{service}-{pod}", "container": "app"}
        burning = service == "ledger" and pod.endswith("k")
        history.count("container_cpu_usage_seconds_total", labels, history.levels(0.1, 0.9 if burning else None))


def twice(history):
    """A worse fault came and went half an hour earlier, and raised no alert."""
    for service, troubled in zip(SERVICES, (None, 70, None), strict=True):
        levels = history.levels(10, troubled)
        if service == "ledger":
            levels = [
                99 if 1500 < history.onset - at < 1900 else each for at, each in zip(history.times, levels, strict=True)
            ]
        history.add("worker_cpu_percent", {"env": "twice", "service": service}, levels)


def restarted(history):
    """Counters fall to zero, and a gauge has no value at times. Nothing is wrong."""
    for service in SERVICES:
        labels = {"env": "restarted", "service": service}
        for name, rate in {"http_requests_total": 20, "errors_total": 0.5, "process_cpu_seconds_total": 0.2}.items():
            totals = list(itertools.accumulate(each * STEP for each in history.levels(rate)))
            reset = history.times.index(history.onset)
            history.add(name, labels, [*totals[:reset], *(total - totals[reset - 1] for total in totals[reset:])])
        depths = history.levels(5)
        history.add("queue_depth", labels, [{3: "NaN", 7: "+Inf"}.get(i % 40, each) for i, each in enumerate(depths)])


@pytest.fixture(scope="module")
def history():
    made = History()
    for system in (slow, failing, busy, twice, restarted):
        system(made)
    return made


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory, history):
    server = Prometheus(tmp_path_factory.mktemp("prometheus"), history=openmetrics(history.series))
    yield server
    server.close()


@pytest.fixture
def modelless(server, prometheus):
    owner = server.member()
    prometheus.register(owner)
    return owner


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat()


def open_incident(api, history, env):
    """Its alert names the service at the edge, and fires four minutes late."""
    labels = {"alertname": "ShopUnwell", "service": "web", "env": env, "region": "only-on-alerts"}
    api.call(
        "alert/alertmanager", alerts=[{"status": "firing", "labels": labels, "startsAt": iso(history.onset + 240)}]
    )
    return api.call("incident/list")["incidents"][0]["incident_id"]


def investigate(api, incident_id, query="Investigate", **fields):
    session_id = api.new_session()
    reference = {"type": "ref", "ref": {"kind": "incident", "id": incident_id}}
    api.call("session/message", session_id=session_id, query=query, parts=[reference], **fields)
    return api.settle(session_id)


def report_of(events):
    return of_kind(events, "tool_result")[-1]["detail"]["triage"]


def answer_of(events):
    return text_of(of_kind(events, "model_message")[-1])


@pytest.mark.parametrize(("env", "cause"), [("slow", "ledger"), ("failing", "orders"), ("busy", "ledger")])
def test_an_incident_is_traced_to_its_cause_with_no_model(modelless, history, env, cause):
    events = investigate(modelless, open_incident(modelless, history, env))

    report = report_of(events)
    assert report["suspects"][0]["service"] == cause
    assert report["suspects"][0]["evidence"][0]["chart"]["values"]
    assert abs(report["onset_ms"] / 1000 - history.onset) <= 60
    assert cause in answer_of(events)


def test_an_older_fault_is_not_taken_for_the_alerts_cause(modelless, history):
    report = report_of(investigate(modelless, open_incident(modelless, history, "twice")))

    assert [suspect["service"] for suspect in report["suspects"]] == ["orders"]


def test_a_counter_that_resets_or_a_sample_that_is_no_number_is_no_suspect(modelless, history):
    report = report_of(investigate(modelless, open_incident(modelless, history, "restarted")))

    assert (report["anomalous"], report["suspects"]) == (False, [])
    assert report["sources"][0]["rows"] > 1000


def test_a_deploy_just_before_the_onset_is_evidence(modelless, history):
    for service in ("orders", "bystander"):
        modelless.call("change/create", service=service, title=f"Deploy {service} 4.2", at=iso(history.onset - 30))

    suspects = report_of(investigate(modelless, open_incident(modelless, history, "failing")))["suspects"]

    assert [each["subject"] for each in suspects[0]["evidence"] if each["kind"] == "change"] == ["Deploy orders 4.2"]
    assert "bystander" not in [suspect["service"] for suspect in suspects]


def test_a_source_that_is_down_costs_only_its_own_evidence(modelless, history):
    modelless.call("datasource/create", name="gone", type="prometheus", url=f"http://127.0.0.1:{free_port()}")

    report = report_of(investigate(modelless, open_incident(modelless, history, "busy")))

    assert report["suspects"][0]["service"] == "ledger"
    assert report["notes"][0].startswith("gone: It could not be read.")


def test_the_ranking_needs_no_working_environment(modelless, history):
    broken = modelless.call("environment/create", name="Broken", kind="cloud", setup_script="exit 1")["environment_id"]

    report = report_of(investigate(modelless, open_incident(modelless, history, "busy"), environment_id=broken))

    assert report["suspects"][0]["service"] == "ledger"
    assert report["notes"][0].startswith("The evidence could not be saved in the workspace")


def test_the_answer_says_when_there_is_no_source_or_none_answers(server, history):
    owner = server.member()
    incident_id = open_incident(owner, history, "busy")
    assert "This session has no data source" in answer_of(investigate(owner, incident_id))

    owner.call("datasource/create", name="gone", type="prometheus", url=f"http://127.0.0.1:{free_port()}")
    answer = answer_of(investigate(owner, incident_id))

    assert "The data sources gave nothing" in answer
    assert "gone: It could not be read." in answer


def test_another_teams_source_is_out_of_reach(server, prometheus, history):
    owner = server.member(teams=["Ledger"])
    prometheus.register(owner, team_id=owner.member.team_ids[0])

    assert "This session has no data source" in answer_of(investigate(owner, open_incident(owner, history, "busy")))


def test_a_model_starts_from_the_suspects_and_can_check_them(api, model, prometheus, history):
    prometheus.register(api)
    model.script(call("grep", pattern="container_cpu_usage_seconds_total", path="evidence"), say("It is ledger."))

    events = investigate(api, open_incident(api, history, "busy"))

    assert [each["name"] for each in parts(events, "function_call")] == ["triage", "grep"]
    assert "ledger" in model.requests[0].results[0]
    assert "metrics/metrics.csv" in str(results(events)[1])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"incident_id": "inc_none"}, "There is no incident with the id 'inc_none'"),
        ({"live": True, "at": "teatime"}, "`at` is not a time: 'teatime'"),
        ({"live": True, "at": "2999-01-01 09:00"}, "`at` is in the future"),
        ({"live": True, "at": "2001-01-01 09:00"}, "It has no metrics of services for this period"),
        ({"sources": ["logs"]}, "There is no data source 'logs'. These are in reach: metrics."),
    ],
)
def test_bad_arguments_are_told_to_the_model(api, model, prometheus, arguments, cause):
    prometheus.register(api)
    model.script(call("triage", **arguments), say("Done."))

    api.ask("Look")

    assert cause in model.requests[1].results[0]


def test_a_prometheus_past_the_limits_gives_its_most_telling_metrics(server, tmp_path):
    crowd = History()
    crowd.times = crowd.times[::8]
    for service in range(9):
        crowd.add("worker_cpu_percent", {"app": f"app-{service}"}, crowd.levels(10, 90 if service == 7 else None))
        for metric in range(100):
            crowd.add(f"basket_{metric}_items", {"app": f"app-{service}"}, [3] * len(crowd.times))
    owner = server.member()

    with closing(Prometheus(tmp_path, history=openmetrics(crowd.series))) as prometheus:
        prometheus.register(owner)
        report = report_of(investigate(owner, open_incident(owner, crowd, "any")))

    assert report["suspects"][0]["service"] == "app-7"
    assert report["notes"][0].startswith("metrics: 80 of its 101 metrics were read")
