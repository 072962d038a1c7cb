"""An operation that takes another path: a log line, a call or a failure that is new in its runs, or gone."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from midwatch.triage.report import Evidence, Language
from midwatch.triage.signals.charts import event_chart, rounded
from midwatch.triage.signals.grouping import Group, groups
from midwatch.triage.signals.interface import INCIDENT_MS, Family, Finding, Signal, Times, strongest
from midwatch.triage.signals.statistics import ramp, rise_onsets, share_surprise
from midwatch.triage.signals.traces import PARENT, SPAN
from midwatch.triage.telemetry import Severity
from midwatch.triage.wording import format_quantity, one_line, say

# The parent is part of the key, since one name such as "commit" does different work in different places.
_OPERATION = ["service", "name", "parent_name"]
_LEAST_RUNS = 5
_STEPS_PER_OPERATION = 40


def step_signals(linked: pl.DataFrame, logs: pl.DataFrame) -> list[Signal]:
    # A request that an exception cut short skips steps all along its path. The exception is judged by itself.
    cut_short = logs.filter(pl.col("outcome") != "", pl.col("severity") >= Severity.ERROR)
    linked = linked.join(cut_short, on=["baseline", "trace_id"], how="anti")
    runs = linked.filter(~pl.col("is_client"), pl.len().over(_OPERATION) >= _LEAST_RUNS).with_row_index("run")
    operations = {group.key: group for group in groups(runs, _OPERATION, "run", "trace_id")}
    return list(_varying_steps(_steps_taken(runs, linked, logs), operations))


def _steps_taken(runs: pl.DataFrame, linked: pl.DataFrame, logs: pl.DataFrame) -> pl.DataFrame:
    """One row per step of each operation, with the runs that took it."""
    lines = logs.select(
        *SPAN, "severity", "pattern", "line", "source", kind=pl.lit("log"), step="statement", logged="time"
    )
    called = pl.when(pl.col("callee") != pl.col("service")).then("callee").otherwise("name")
    called = pl.when(pl.col("caller") != pl.col("service")).then("service").otherwise(called)
    calls = linked.select(*PARENT, kind=pl.lit("call"), step=called).rename({"parent_id": "span_id"})
    failures = linked.filter("failed").select(*SPAN, kind=pl.lit("failure"), step=pl.lit(""), severity=Severity.ERROR)
    taken = pl.concat([lines, calls, failures], how="diagonal_relaxed").join(
        runs.select(*SPAN, *_OPERATION, "run"), on=SPAN
    )
    steps = (
        taken.sort("baseline", "logged", "line", descending=[False, True, False])
        .group_by(*_OPERATION, "kind", "step")
        .agg(pl.col("run").unique(), pl.col("severity", "pattern", "line", "source").first())
        .sort(pl.col("run").list.len(), *_OPERATION, "kind", "step", descending=True)
    )
    return steps.filter(pl.int_range(pl.len()).over(_OPERATION) < _STEPS_PER_OPERATION)


def _varying_steps(steps: pl.DataFrame, operations: dict[tuple[str, ...], Group]) -> Iterator["_Step"]:
    for step in steps.iter_rows(named=True):
        operation = operations.get(tuple(step[part] for part in _OPERATION))
        if operation and 1 < len(step["run"]) < len(operation.values) + len(operation.baseline):
            yield _Step(operation, step)


class _Step(Signal):
    def __init__(self, operation: Group, step: dict[str, Any]) -> None:
        self.operation = operation
        self.step = step
        self.is_error = (step["severity"] or 0) >= Severity.ERROR
        took = set(step["run"])
        self.taken = np.array([run in took for run in operation.values.tolist()], dtype=np.float64)
        self.taken_in_baseline = len(took.intersection(operation.baseline.tolist()))

    def likely_onsets(self) -> list[int]:
        times = self.operation.times
        onsets = rise_onsets(times, self.taken, INCIDENT_MS) + rise_onsets(times, -self.taken, INCIDENT_MS)
        return onsets + ([int(times[0])] if len(self.operation.baseline) else [])

    def compare(self, starts: list[int]) -> Finding | None:
        splits = dict.fromkeys(np.searchsorted(self.operation.times, starts).tolist())
        end = int(np.searchsorted(self.operation.times, max(starts) + INCIDENT_MS))
        return strongest([self._compare_at(split, end) for split in splits])

    def _compare_at(self, split: int, end: int) -> Finding | None:
        runs_before, runs_after = split + len(self.operation.baseline), end - split
        if runs_before < 2 or runs_after < 2:
            return None
        taken_before = float(self.taken[:split].sum()) + self.taken_in_baseline
        taken_after = float(self.taken[split:end].sum())
        before, after = taken_before / runs_before, taken_after / runs_after
        is_new = after > before
        if after == before or (self.is_error and not is_new):
            return None
        # A branch that was always taken now and then says more about the traffic than about the service.
        observed = runs_before * self.operation.independence
        was_settled = ramp((1 - before if is_new else before) * observed / (observed + 0.5), 0.7, 0.95)
        surprise = share_surprise(taken_before, runs_before, taken_after, runs_after) * self.operation.independence
        size = ramp(abs(after - before), 0, 0.3) if self.is_error else ramp(abs(after - before), 0.4, 0.95)
        strength = was_settled * size * ramp(surprise, 2.5, 7) * min(4.0, math.log1p(max(surprise, 0)))
        if not self.is_error:
            # Against a baseline alone, the difference may be a release from days ago.
            seen_to_change = abs(after - float(self.taken[:split].mean())) / abs(after - before) if split > 1 else 0
            strength *= (0.5 if is_new else 1) * (0.7 + 0.3 * ramp(seen_to_change, 0.3, 0.8))
        if strength <= 0:
            return None
        changed = split + np.flatnonzero(self.taken[split:end] == is_new)
        describe = partial(self._describe, changed, before * 100, after * 100)
        family: Family = "errors" if self.is_error else "steps"
        return Finding(self.step["service"], family, strength, int(self.operation.times[changed[0]]), describe)

    def _describe(self, changed: Times, before: float, after: float, language: Language) -> Evidence:
        step, run = self.step, self.operation.row(int(changed[0]))
        is_line = step["kind"] == "log"
        summary = say(
            language,
            f"step_{step['kind']}",
            operation=step["name"],
            step=step["step"],
            before=format_quantity(round(before), "%"),
            after=format_quantity(round(after), "%"),
        )
        label = say(language, "chart_share", operation=step["name"])
        return Evidence(
            kind="log" if is_line else "call",
            subject=one_line(step["pattern"] if is_line else step["name"], 160),
            summary=summary,
            source=step["source"] if is_line else run["source"],
            before=rounded(before),
            after=rounded(after),
            unit="%",
            sample=one_line(step["line"] if is_line else run["trace_id"]),
            chart=event_chart(label, "%", self.operation.times, self.taken * 100, run["time"], np.mean),
        )
