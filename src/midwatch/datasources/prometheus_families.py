"""Which of a Prometheus's metrics bear on a service's health, and what form each has."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal

from midwatch.triage.metric_kinds import MetricKind, kind_of, mentions

Form = Literal["counter", "gauge", "histogram", "summary"]

# Exporters and runtimes have hundreds of metrics each, which would crowd out those of the services.
_PLATFORM = re.compile(
    r"(ALERTS|prometheus|promhttp|alertmanager|scrape|net_conntrack|vm|otelcol|go|python|process|jvm|nodejs|node|"
    r"container|kube|kubelet|apiserver|workqueue|rest_client|machine)(_|$)"
)
_PLATFORM_HEALTH = re.compile(
    r"process_(cpu_seconds_total|cpu_usage|resident_memory_bytes|open_fds)|go_goroutines|"
    r"jvm_(memory_(used_bytes|bytes_used)|gc_(pause|collection|duration)_seconds|threads_(live_threads|current))|"
    r"nodejs_eventloop_lag_seconds|"
    r"node_(cpu_seconds_total|load1|memory_MemAvailable_bytes|filesystem_avail_bytes|disk_io_time_seconds_total)|"
    r"container_(cpu_usage_seconds_total|cpu_cfs_throttled_seconds_total|memory_working_set_bytes|oom_events_total)|"
    r"kube_(pod_container_status_restarts_total|deployment_status_replicas_available)"
)
_NO_MEASUREMENT = re.compile(
    r"(?i).*_(created|info|timestamp|(start|boot|up|last\w*)_?time|limit|capacity)(_seconds|_bytes)?$"
)
_WORTH: tuple[MetricKind, ...] = ("success", "errors", "latency", "saturation", "traffic", "other")


@dataclass(frozen=True)
class Family:
    name: str
    form: Form

    @property
    def kind(self) -> MetricKind:
        timed = self.form in ("histogram", "summary") and self.name.endswith("seconds")
        return kind_of(self.name, "s" if timed else "")

    @property
    def counted_by(self) -> str:
        return f"{self.name}_count" if self.form in ("histogram", "summary") else self.name

    @property
    def is_outbound(self) -> bool:
        return mentions(self.name, "client|outbound|upstream|egress")


def families_of(
    names: Collection[str], metadata: Mapping[str, Mapping[str, str]], alerting: Collection[str]
) -> list[Family]:
    """The most telling first, and first of all those with a name in `alerting`. Backfilled data has no metadata."""
    present, found = set(names), set[Family]()
    for name in present:
        base, _, suffix = name.rpartition("_")
        if suffix in ("bucket", "sum", "count") and {f"{base}_sum", f"{base}_count"} <= present:
            found.add(Family(base, "histogram" if f"{base}_bucket" in present else "summary"))
        elif suffix != "bucket" and not {f"{name}_sum", f"{name}_count"} <= present:  # a summary's own quantiles
            declared = metadata.get(name, {}).get("type")
            counts = declared == "counter" or (suffix == "total" and declared != "gauge")
            found.add(Family(name, "counter" if counts else "gauge"))
    return sorted(
        filter(_tells_of_health, found),
        key=lambda each: (each.kind == "other", each.counted_by not in alerting, _WORTH.index(each.kind), each.name),
    )


def _tells_of_health(family: Family) -> bool:
    if _PLATFORM.match(family.name):
        return _PLATFORM_HEALTH.fullmatch(family.name) is not None
    if family.form in ("histogram", "summary"):
        return family.kind in ("latency", "saturation")
    return family.form == "counter" or not _NO_MEASUREMENT.match(family.name)
