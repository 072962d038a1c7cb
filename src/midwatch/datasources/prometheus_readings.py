"""The PromQL that turns a family of metrics into a few series for each service."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from midwatch.datasources.prometheus_families import Family
from midwatch.triage.metric_kinds import mentions, resource_of

OWNER, PEER = "midwatch_service", "midwatch_peer"

_COMPOSE = "container_label_com_docker_compose_service"
# Of each list, the first label that a series has is used.
_SERVICE_LABELS = (
    *("destination_workload", "service_name", "exported_service", "service", "app_kubernetes_io_name", "app"),
    *("application", _COMPOSE, "deployment", "pod", "exported_job", "job", "instance"),
)
# Their `service` and `job` name the exporter.
_LABELS_BY_PREFIX = {
    "container_": (_COMPOSE, "pod", "container", "name"),
    "kube_": ("deployment", "pod"),
    "node_": ("node", "instance"),
    "traces_service_graph_": ("server",),
}
_PEER_LABELS = ("peer_service", "target_service", "upstream", "server_address", "net_peer_name", "client_name")
_CALL_LABELS = {"istio_": ("source_workload", "destination_workload"), "traces_service_graph_": ("client", "server")}
_RANDOM = "[bcdfghjklmnpqrstvwxz2456789]"  # what Kubernetes ends a pod's name with
_HOST = r"(.+?)(?:\.[^.]+\.svc(?:\..*?)?)?(?::\d+)?"
_NAME_IN_VALUE = {
    "pod": rf"(.+?)(?:(?:-{_RANDOM}{{6,10}})?-{_RANDOM}{{5}}|-\d+)?",
    "job": r"(?:.*/)?(.+)",  # OpenTelemetry puts the namespace first
    "server_address": _HOST,
    "net_peer_name": _HOST,
    "client_name": _HOST,
}
_SERVER_ERROR = "5..|5xx"
_FAILED = {
    **dict.fromkeys(("code", "status", "http_status", "http_status_code", "response_code"), _SERVER_ERROR),
    "http_response_status_code": _SERVER_ERROR,
    "status_code": f"{_SERVER_ERROR}|STATUS_CODE_ERROR",
    "grpc_code": "Unknown|DeadlineExceeded|Unimplemented|Internal|Unavailable|DataLoss",
}
_PLACES = ("cluster", "env", "environment")
_TIME_WORDS = re.compile(r"(?i)_?(duration|latency|response_time|time|elapsed|milliseconds|seconds|ms|total)(?=_|$)")


@dataclass(frozen=True)
class Reading:
    label: str
    """Triage tells what it measures from these words."""
    unit: str
    query: str


def _text(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)


def _span(milliseconds: int) -> str:
    return f"{max(milliseconds, 1)}ms"


class Queries:
    def __init__(self, labels_in_use: Collection[str], alert_labels: Mapping[str, str]) -> None:
        self._in_use = labels_in_use
        # Or none: an external label is on the alert, but not on the series that it came from.
        self._place = [
            f"{name}=~{_text(re.escape(alert_labels[name]) + '|')}"
            for name in _PLACES
            if alert_labels.get(name) and name in labels_in_use
        ]

    def of_services(self, services: Sequence[str]) -> list[str]:
        named = _text("|".join(map(re.escape, services)))
        return [f"{{{label}=~{named}}}" for label in _SERVICE_LABELS if label in self._in_use]

    def scrape_seconds(self, family: Family) -> str:
        """A little too long, if anything."""

        def within(seconds: int, fewest: int) -> str:
            samples = f"quantile(0.25, count_over_time({self._select(family.counted_by)}[{seconds}s]))"
            return f"{seconds} / ({samples} - 1 >= {fewest})"

        return " or ".join([within(10, 4), within(60, 4), within(600, 1)])

    def samples(self, family: Family, span_ms: int) -> str:
        return f"max(count_over_time({self._select(family.counted_by)}[{_span(span_ms)}]))"

    def calls(self, family: Family, span_ms: int) -> str | None:
        """Its series have a caller as their owner and a callee as their peer."""
        ends = next((ends for prefix, ends in _CALL_LABELS.items() if family.name.startswith(prefix)), None)
        if not ends and not (family.is_outbound and self._present(_PEER_LABELS)):
            return None
        callers, callees = ([ends[0]], [ends[1]]) if ends else (self._owners(family), list(_PEER_LABELS))
        seen = f"count_over_time({self._select(family.counted_by)}[{_span(span_ms)}])"
        return f"count by ({OWNER}, {PEER}) ({self._named(self._named(seen, OWNER, callers), PEER, callees)})"

    def readings(self, family: Family, step_ms: int, scrape_ms: int) -> list[Reading]:
        # Each step gets samples of its own, so that one slow moment doesn't pass for a lasting change.
        over = _span(step_ms + scrape_ms)
        if family.form == "gauge":
            return [self._gauge(family, step_ms)]
        if family.form == "counter" and family.kind != "traffic":
            return [self._counter(family, over)]
        subject = _TIME_WORDS.sub("", family.name)
        found = self._requests(family, over, self._owners(family), family.name, subject)
        if family.is_outbound and not family.name.startswith(tuple(_CALL_LABELS)) and self._present(_PEER_LABELS):
            # A slow link shows nowhere else, and is the callee's.
            found += self._requests(family, over, _PEER_LABELS, "as its callers see it", "from its callers")
        return found

    def _gauge(self, family: Family, step_ms: int) -> Reading:
        level = f"avg_over_time({self._select(family.name)}[{_span(step_ms)}])"
        if family.name == "up":
            return Reading("up", "%", f"100 * {self._each('avg', level, self._owners(family))}")
        # The worst replica speaks for a service.
        low_is_bad = family.kind == "success" or mentions(family.name, "free|available|avail|idle")
        worst = "sum" if family.kind == "traffic" else "min" if low_is_bad else "max"
        return Reading(family.name, "", self._each(worst, level, self._owners(family)))

    def _counter(self, family: Family, over: str) -> Reading:
        label, owners = f"rate({family.name})", self._owners(family)
        if family.name == "node_cpu_seconds_total":
            idle = self._each("avg", self._rate(family.name, over, 'mode="idle"'), owners)
            return Reading(label, "%", f"100 * (1 - {idle})")
        rate = self._rate(family.name, over)
        if resource_of(family.name) in ("cpu", "disk") and mentions(family.name, "seconds"):
            return Reading(label, "%", f"100 * {self._each('max', rate, owners)}")
        return Reading(label, "/s", self._each("sum", rate, owners))

    def _requests(self, family: Family, over: str, owners: Sequence[str], title: str, subject: str) -> list[Reading]:
        def total(name: str, *more: str) -> str:
            return self._each("sum", self._rate(name, over), owners, *more)

        requests, found = total(family.counted_by), []
        if family.form != "counter":
            in_seconds = family.name.endswith("_seconds")
            unit = "ms" if in_seconds or mentions(family.name, "milliseconds|ms") else ""
            scale = "1000 * " if in_seconds else ""
            found.append(Reading(f"mean {title}", unit, f"{scale}{total(f'{family.name}_sum')} / {requests}"))
            if family.form == "histogram":
                buckets = total(f"{family.name}_bucket", "le")
                found.append(Reading(f"p95 {title}", unit, f"{scale}histogram_quantile(0.95, {buckets})"))
            if family.kind != "latency":
                return found
        if not family.is_outbound:
            found.append(Reading(f"rate of {subject}", "/s", requests))
        if statuses := self._present(list(_FAILED)):
            rates = [self._rate(family.counted_by, over, f"{label}=~{_text(_FAILED[label])}") for label in statuses]
            failed = self._each("sum", f"({' or '.join(rates)})", owners)
            found.append(Reading(f"errors of {subject}", "%", f"100 * ({failed} or 0 * {requests}) / {requests}"))
        return found

    def _select(self, name: str, *matchers: str) -> str:
        return f"{{{', '.join([f'__name__={_text(name)}', *self._place, *matchers])}}}"

    def _rate(self, name: str, over: str, *matchers: str) -> str:
        """Before any sum, since it is `rate` that allows for a counter's reset."""
        return f"rate({self._select(name, *matchers)}[{over}])"

    def _each(self, operator: str, expression: str, owners: Sequence[str], *more: str) -> str:
        return f"{operator} by ({', '.join([OWNER, *more])}) ({self._named(expression, OWNER, owners)})"

    def _named(self, expression: str, target: str, labels: Sequence[str]) -> str:
        for label in reversed(self._present(labels)):
            pattern = _text(_NAME_IN_VALUE.get(label, "(.+)"))
            expression = f'label_replace({expression}, "{target}", "$1", "{label}", {pattern})'
        return expression

    def _present(self, labels: Sequence[str]) -> list[str]:
        return [label for label in labels if label in self._in_use]

    def _owners(self, family: Family) -> Sequence[str]:
        special = (labels for prefix, labels in _LABELS_BY_PREFIX.items() if family.name.startswith(prefix))
        return next(special, _SERVICE_LABELS)
