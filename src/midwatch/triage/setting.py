"""What is known of the system, apart from what changed."""

from collections import defaultdict
from dataclasses import dataclass

import polars as pl

from midwatch.triage.alert import Alert
from midwatch.triage.graph import CallGraph
from midwatch.triage.metric_kinds import is_outbound, kind_of, tail_of, unit_in_name
from midwatch.triage.signals.interface import Delay
from midwatch.triage.traffic import traffic_shares


@dataclass(frozen=True)
class Setting:
    graph: CallGraph
    alert: Alert
    traffic: dict[str, float]
    traced: bool
    usual_answers: dict[tuple[str, str], float]
    """By service and unit, the latency that its slowest series usually shows."""
    calls_timed: dict[str, set[float | None]]
    """For those that report the latency of their calls, the tails that they report."""


def find_setting(metrics: pl.DataFrame, graph: CallGraph, alert: Alert, *, traced: bool) -> Setting:
    usual_answers: dict[tuple[str, str], float] = {}
    calls_timed: defaultdict[str, set[float | None]] = defaultdict(set)
    medians = metrics.group_by("service", "metric", "unit").agg(pl.col("value").median())
    for service, metric, stated, median in medians.iter_rows():
        unit = stated or unit_in_name(metric)
        if kind_of(metric, unit) != "latency":
            continue
        if is_outbound(metric):
            calls_timed[service].add(tail_of(metric))
        else:
            usual = Delay.of(median, unit)
            usual_answers[service, usual.unit] = max(usual.amount, usual_answers.get((service, usual.unit), 0))
    return Setting(graph, alert, traffic_shares(metrics), traced, usual_answers, dict(calls_timed))
