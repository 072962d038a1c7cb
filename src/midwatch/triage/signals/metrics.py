"""A metric series that leaves its normal level, in the direction that is bad for its kind."""

import math
import re
from functools import cached_property, partial

import numpy as np
import polars as pl

from midwatch.triage.metric_kinds import is_outbound, kind_of, mentions, resource_of, tail_of, unit_in_name
from midwatch.triage.report import Evidence, Language
from midwatch.triage.signals.charts import rounded, series_chart
from midwatch.triage.signals.grouping import Group, groups
from midwatch.triage.signals.interface import INCIDENT_MS, LEADS_MS, Delay, Family, Finding, Signal, Values, strongest
from midwatch.triage.signals.statistics import held, median, quantile, ramp, rise_onsets, run_starts
from midwatch.triage.telemetry import MAX_SERIES, time_range
from midwatch.triage.wording import Problem, format_quantity, one_line, say

_WEIGHTS = {"saturation": 1.6, "latency": 1.0, "errors": 1.0, "success": 1.0, "traffic": 0.1, "other": 0.6}
_LEAST_CHANGE = math.log(1.3)
_GREATEST_CHANGE = 3.0
_HOLD_MS = 20_000
_SAMPLES_IN_INCIDENT = 5
_LONG_BASELINE = 20
_FAINT = 0.01
"""A rise in latency that could be noise is no evidence, but still tells how far a delay has spread."""
_COUNTER = re.compile(r"_(total|count|sum|bucket)(\{|$)")


def metric_signals(metrics: pl.DataFrame) -> list[Signal]:
    if metrics.select(pl.struct("service", "metric").n_unique()).item() > MAX_SERIES:
        raise Problem("too_many_series", limit=f"{MAX_SERIES:,}")
    start_ms, _ = time_range(metrics.filter(~pl.col("baseline"))) or (0, 0)
    every = [_Series(group, start_ms) for group in groups(metrics, ["service", "metric"], "value", "source")]
    # Only a percentage tells how close a resource is to its limit, so it speaks for the raw figure.
    with_percentage = {(series.service, series.resource) for series in every if series.is_utilisation}
    signals: list[Signal] = []
    for series in every:
        outranked = series.resource in ("cpu", "memory") and (series.service, series.resource) in with_percentage
        if series.is_utilisation or not outranked:
            shifts = [_Shift(series, direction) for direction in series.bad_directions]
            signals += [shift for shift in shifts if shift.can_matter]
    return signals


class _Series:
    def __init__(self, group: Group, start_ms: int) -> None:
        self.group = group
        self.service, self.metric = group.key
        self.times, self.values, self.baseline = group.times, group.values, group.baseline
        self.unit: str = group.row(len(self.times) - 1)["unit"] or unit_in_name(self.metric)
        if _COUNTER.search(self.metric) and self.unit not in ("/s", "%") and _is_cumulative(self.values):
            self._take_rates()
        self.starts_late = group.times[0] - start_ms >= self.step_ms
        self.kind = kind_of(self.metric, self.unit)
        self.is_shared = mentions(self.metric.partition("{")[0], "node|host")
        self.resource = resource_of(self.metric) if self.kind == "saturation" and not self.is_shared else ""
        self.is_utilisation = self.kind == "saturation" and self.unit == "%"
        self.is_headroom = self.kind == "saturation" and mentions(self.metric, "free|available|avail|idle|空闲|剩余")

    def _take_rates(self) -> None:
        # After a reset, the counter's new value is all that it has gained.
        gains = np.where(np.diff(self.values) < 0, self.values[1:], np.diff(self.values))
        seconds = np.maximum(np.diff(self.times), 1) / 1000
        self.times, self.values, self.baseline, self.unit = self.times[1:], gains / seconds, self.baseline[:0], "/s"

    @property
    def bad_directions(self) -> tuple[int, ...]:
        if self.kind == "success" or self.is_headroom:
            return (-1,)
        return (1, -1) if self.kind in ("traffic", "other") else (1,)

    @cached_property
    def step_ms(self) -> int:
        gaps = np.diff(self.times)
        gaps = gaps[gaps > 0]
        return int(median(gaps.astype(np.float64))) if len(gaps) else 60_000

    @property
    def family(self) -> Family:
        if self.kind == "latency":
            return "outbound" if is_outbound(self.metric) else "latency"
        if self.kind in ("errors", "success"):
            return "errors"
        return "saturation" if self.resource else "other"

    def gravity(self, reached: float) -> float:
        """A resource that is used more, but has room left, slows nothing. Memory is harmless until nearly full."""
        if not self.is_utilisation:
            return 1.0
        used = 100 - reached if self.is_headroom else reached
        return 0.3 + 0.7 * ramp(used, 60, 90) if self.resource in ("memory", "disk") else 0.6 + 0.4 * ramp(used, 30, 70)

    def delay(self, added: float) -> Delay | None:
        return Delay.of(added, self.unit, tail_of(self.metric)) if self.kind == "latency" and added > 0 else None


def _is_cumulative(values: Values) -> bool:
    falls = np.diff(values) < 0
    return len(values) >= 6 and falls.sum() <= len(values) // 10 and bool((values[1:] < values[:-1] / 2)[falls].all())


class _Shift(Signal):
    """A series on a scale where a rise is bad, and where equal rises matter about equally."""

    def __init__(self, series: _Series, direction: int) -> None:
        self.series = series
        self.direction = direction
        scaled = self._scale(np.concatenate((series.values, series.baseline)))
        self.levels, self.baseline = scaled[: len(series.values)], scaled[len(series.values) :]
        self.can_matter = bool(self.levels.max() - scaled.min() > _LEAST_CHANGE)

    def _scale(self, values: Values) -> Values:
        """The logarithm of the value plus a floor, below which differences don't count."""
        series = self.series
        peak = float(np.abs(values).max()) or 1.0
        if series.kind == "success" and peak <= 100:
            return np.log(np.maximum(1 - values / (1 if peak <= 1 and series.unit != "%" else 100), 0) + 0.003)
        if series.is_utilisation:
            used = np.maximum(100 - values if series.is_headroom else values, 0)
            # The last few percent matter most, so what is left counts as well as what is used.
            pressure: Values = np.log(used + 20) - 0.3 * np.log(np.maximum(100 - used, 0) + 10)
            return pressure
        if series.kind == "errors" and series.unit == "%":
            floor = 0.3
        elif series.kind == "latency":
            floor = {"ms": 5.0, "s": 0.005}.get(series.unit, peak / 1000)
        else:
            counts_things = bool((values == np.round(values)).all())
            floor = max(peak / 50, 2.0 if counts_things else 0.0)
        scaled: Values = self.direction * np.log(values - min(float(values.min()), 0) + floor)
        return scaled

    @cached_property
    def _hold(self) -> int:
        """A change counts only if it lasts this many samples."""
        return min(10, max(2, _HOLD_MS // self.series.step_ms))

    @cached_property
    def _reach_ms(self) -> int:
        return max(INCIDENT_MS, _SAMPLES_IN_INCIDENT * self.series.step_ms)

    @cached_property
    def _healthy_ceilings(self) -> tuple[float, float] | None:
        """The level that a long baseline seldom holds, and the one that it all but never does."""
        if len(self.baseline) < _LONG_BASELINE:
            return None
        lasting = np.sort(held(self.baseline, self._hold))
        return quantile(lasting, 0.98), quantile(lasting, 0.998)

    def likely_onsets(self) -> list[int]:
        times = self.series.times
        onsets = rise_onsets(times, self.levels, self._reach_ms)
        if len(self.levels) > self._hold:
            lasting = held(self.levels, self._hold)
            halfway = (quantile(np.sort(self.levels), 0.25) + lasting.max()) / 2
            starts = run_starts(lasting > halfway)
            onsets += times[np.concatenate((starts[:1], starts[1:][-2:]))].tolist()
        return onsets + ([int(times[0])] if len(self.baseline) else [])

    def starts_near(self, at_ms: int) -> list[int]:
        # A sample is stamped with the start of its period, so the one before may hold the onset.
        return [at_ms - lead for lead in (*LEADS_MS, self.series.step_ms)]

    def compare(self, starts: list[int]) -> Finding | None:
        splits = dict.fromkeys(np.searchsorted(self.series.times, starts).tolist())
        latest = max(starts) + self._reach_ms
        usable = [split for split in splits if split < len(self.levels) and self.series.times[split] <= latest]
        return strongest([self._compare_at(split) for split in usable])

    def _compare_at(self, split: int) -> Finding | None:
        times = self.series.times
        end = int(np.searchsorted(times, times[split] + self._reach_ms, side="right"))
        before, after = self.levels[:split], self.levels[split:end]
        normal = np.sort(self.baseline if len(self.baseline) > len(before) else before)
        if not len(normal):
            return None
        in_a_row = float(held(after, min(self._hold, len(after))).max())
        level = max(in_a_row, median(after))
        centre = quantile(normal, 0.5)
        # A level that the series already had just before the onset is no change, whatever the baseline says.
        change = level - max(centre, median(before) if len(before) and len(self.baseline) else centre)
        if change <= _LEAST_CHANGE:
            return None
        # Noise seldom stays high for long, so a level that lasts need not be as far out, nor as new.
        longer = self._hold * 3 // 2
        lasts = len(after) >= longer and bool(held(after, longer).max() >= level - change / 4)
        precedents = held(before, self._hold) if lasts and len(before) > self._hold else before
        certainty = self._certainty(normal, level, change, lasts=lasts) * _novelty(precedents, level - change / 4)
        if self.series.kind == "latency":
            # One slow request can make a quiet service's sample, but seldom two in a row.
            is_spike = len(after) < 2 or in_a_row < level - change / 2
            certainty = max(certainty * (0.5 if is_spike else 1), _FAINT)
        if len(after) < 2 or (not len(before) and self.series.starts_late):
            certainty /= 2
        weight = _WEIGHTS[self.series.kind] * (0.2 if self.series.is_shared else 1)
        strength = weight * certainty * min(change, _GREATEST_CHANGE + math.log1p(change) / 4)
        if strength <= 0:
            return None
        raised = split + np.flatnonzero(after >= level - change / 2)
        series = self.series
        usual, reached = median(series.values[:split] if split else series.baseline), median(series.values[raised])
        return Finding(
            series.service,
            series.family,
            strength * series.gravity(reached),
            int(times[raised[0]]),
            partial(self._describe, split, int(raised[0]), usual, reached),
            from_metric=True,
            fleeting=len(after) < 2 or bool(self.levels[-self._hold :].max() < level - change / 2),
            delay=series.delay(reached - usual),
        )

    def _certainty(self, normal: Values, level: float, change: float, *, lasts: bool) -> float:
        # The narrower half sets the spread, since the time before an incident often holds an earlier one.
        low, centre, high = (quantile(normal, share) for share in (0.16, 0.5, 0.75))
        spread = min(centre - low, (high - centre) / 0.67) + 0.05 + 1 / len(normal)
        certainty = ramp(change / spread, 1.5, 3.5) if lasts else ramp(change / spread, 3, 6)
        if self._healthy_ceilings is None:
            # Of a few hundred requests, two or three make the 99th percentile.
            is_far_tail = self.series.family == "latency" and (tail_of(self.series.metric) or 1) <= 0.01
            return certainty * (0.6 if is_far_tail else 1)
        seldom, never = self._healthy_ceilings
        return max(ramp(level - never, 0, 0.2), 0.75 * certainty * ramp(level - seldom, 0, 0.3))

    def _describe(self, split: int, first: int, before: float, after: float, language: Language) -> Evidence:
        series = self.series
        metric, unit = one_line(series.metric, 160), one_line(series.unit, 16)
        summary = say(
            language,
            "metric_rose" if after > before else "metric_fell",
            metric=metric,
            before=format_quantity(before, unit),
            after=format_quantity(after, unit),
        )
        onset = int(series.times[split])
        return Evidence(
            kind="metric",
            subject=metric,
            summary=summary,
            source=series.group.row(first)["source"],
            before=rounded(before),
            after=rounded(after),
            unit=unit,
            chart=series_chart(metric, unit, series.times, series.values, onset, series.step_ms),
        )


def _novelty(before: Values, level: float) -> float:
    """Low for a level that the series keeps reaching, as under a scheduled job or in heavy noise."""
    return 1 - 0.7 * ramp(len(run_starts(before >= level)), 1, 4)
