"""What the alert named, and whether the evidence bears it out."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from midwatch.triage.metric_kinds import kind_of
from midwatch.triage.signals.interface import INCIDENT_MS, LONGEST_LEAD_MS
from midwatch.triage.signals.statistics import held, quantile

_LEAST_NORMAL_SAMPLES = 50


@dataclass(frozen=True)
class Alert:
    service: str | None = None
    metric: str | None = None


def read_alert(service: str | None, metric: str | None, services: frozenset[str]) -> Alert:
    named = (service or "").strip()
    matches = [each for each in services if each.casefold() == named.casefold()]
    return Alert(named if named in services else min(matches, default=None), metric)


def is_borne_out(alert: Alert, metrics: pl.DataFrame, at_ms: int) -> bool:
    """The alert's own series stays worse than it all but ever was, even if only by a little."""
    kind = kind_of(alert.metric or "")
    if not alert.service or kind not in ("latency", "errors", "success"):
        return False
    series = metrics.filter(service=alert.service, metric=alert.metric).sort("baseline", "time", "value")
    series = series.with_columns(pl.col("value") * (-1 if kind == "success" else 1))
    is_normal = pl.col("baseline") | (pl.col("time") < at_ms - LONGEST_LEAD_MS)
    normal = series.filter(is_normal)["value"].to_numpy()
    during = series.filter(~is_normal, pl.col("time") <= at_ms + INCIDENT_MS)["value"].to_numpy()
    # Many samples give noise many chances, so then the change has to last longer.
    hold = max(2, len(during) // 4)
    if len(normal) < _LEAST_NORMAL_SAMPLES or len(during) < hold:
        return False
    return bool(held(during, hold).max() > quantile(np.sort(held(normal, 2)), 0.99))
