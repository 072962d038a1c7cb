"""Where the time of a request goes: into a service's own work, or into the way between two services."""

import math
from functools import partial

import numpy as np
import polars as pl

from midwatch.triage.report import Evidence, Language
from midwatch.triage.signals.charts import event_chart, rounded
from midwatch.triage.signals.grouping import Group, groups
from midwatch.triage.signals.interface import INCIDENT_MS, Delay, Finding, Signal, Times, strongest
from midwatch.triage.signals.statistics import median, quantile, ramp, rise_onsets, share_surprise
from midwatch.triage.wording import format_quantity, one_line, say

_FLOOR_MS = 15.0
"""Differences much smaller than this are scheduling noise."""
_LEAST_SPANS = 3
_LEAST_PEERS = 5
_DISTANT_MS = 100.0
"""A dependency in another region is this much further away every day."""


def timing_signals(linked: pl.DataFrame) -> list[Signal]:
    spans = linked.with_columns(own_ms=(pl.col("duration_ms") - pl.col("children_ms")).clip(0).round(3))
    is_client = pl.col("is_client")
    between = list(groups(spans.filter(is_client), ["callee", "service"], "own_ms", "trace_id"))
    inside = groups(spans.filter(~is_client), ["service", "name"], "own_ms", "trace_id")
    timings = [_Timing(group, between=True) for group in between] + [_Timing(group, between=False) for group in inside]
    if len(between) >= _LEAST_PEERS:
        usual = median(np.array([median(group.values) for group in between]))
        timings += [_TransitAmongPeers(group, usual) for group in between if len(group.baseline) < _LEAST_SPANS]
    return [timing for timing in timings if timing.can_matter]


class _Timing(Signal):
    def __init__(self, group: Group, *, between: bool) -> None:
        self.group = group
        self.between = between
        self.sentence = "slow_between" if between else "slow_inside"
        self.service, self.subject = group.key
        self.can_matter = int(np.count_nonzero(group.values > _FLOOR_MS)) >= _LEAST_SPANS - 1

    def likely_onsets(self) -> list[int]:
        onsets = rise_onsets(self.group.times, np.log(self.group.values + _FLOOR_MS), INCIDENT_MS)
        return onsets + ([int(self.group.times[0])] if len(self.group.baseline) else [])

    def compare(self, starts: list[int]) -> Finding | None:
        splits = dict.fromkeys(np.searchsorted(self.group.times, starts).tolist())
        end = int(np.searchsorted(self.group.times, max(starts) + INCIDENT_MS))
        return strongest([self._compare_at(split, end) for split in splits])

    def _compare_at(self, split: int, end: int) -> Finding | None:
        before = np.sort(np.concatenate((self.group.baseline, self.group.values[:split])))
        after = self.group.values[split:end]
        if len(before) < 2 or len(after) < 2:
            return None
        usual = quantile(before, 0.5)
        threshold = max(2 * usual + _FLOOR_MS, quantile(before, 0.75))
        slow = split + np.flatnonzero(after > threshold)
        slow_before = int(np.count_nonzero(before > threshold))
        if len(slow) / len(after) <= slow_before / len(before):
            return None
        surprise = share_surprise(slow_before, len(before), len(slow), len(after)) * self.group.independence
        certainty = ramp(surprise, 2.5, 7)
        certainty *= ramp(len(slow) / len(after), 0.1, 0.6)
        slowed = median(self.group.values[slow])
        strength = certainty * min(4.0, math.log((slowed + _FLOOR_MS) / (usual + _FLOOR_MS)))
        if strength <= 0:
            return None
        describe = partial(self._describe, slow, usual, slowed)
        start, delay = int(self.group.times[slow[0]]), Delay(slowed - usual, "ms")
        if self.between:
            return Finding(self.service, "transit", strength, start, describe, caller=self.subject, delay=delay)
        return Finding(self.service, "own_time", strength, start, describe, delay=delay)

    def _describe(self, slow: Times, before: float, after: float, language: Language) -> Evidence:
        typical = self.group.row(int(slow[np.argmin(np.abs(self.group.values[slow] - after))]))
        names = {"caller" if self.between else "operation": self.subject}
        place = "between" if self.between else "inside"
        label, onset = say(language, f"chart_{place}", **names), int(self.group.times[slow[0]])
        return Evidence(
            kind="call",
            subject=f"{self.subject} → {self.service}" if self.between else self.subject,
            summary=say(
                language,
                self.sentence,
                before=format_quantity(before, "ms"),
                after=format_quantity(after, "ms"),
                **names,
            ),
            source=typical["source"],
            before=rounded(before),
            after=rounded(after),
            unit="ms",
            sample=one_line(typical["trace_id"], 80),
            chart=event_chart(label, "ms", self.group.times, self.group.values, onset, median),
        )


class _TransitAmongPeers(_Timing):
    """A link that is slow from about its first call has no past to compare with, but the other links serve as one."""

    def __init__(self, group: Group, usual_ms: float) -> None:
        super().__init__(group, between=True)
        self.sentence = "slow_among_peers"
        self.usual_ms = usual_ms
        self.slow = np.flatnonzero(group.values > usual_ms + _DISTANT_MS)
        mostly_slow = len(self.slow) >= max(_LEAST_SPANS, 0.7 * len(group.values))
        self.can_matter = mostly_slow and int(self.slow[0]) < _LEAST_SPANS

    def likely_onsets(self) -> list[int]:
        return [int(self.group.times[self.slow[0]])]

    def compare(self, starts: list[int]) -> Finding | None:
        [start] = self.likely_onsets()
        slowed = median(self.group.values[self.slow])
        strength = 0.6 * min(4.0, math.log((slowed + _DISTANT_MS) / (self.usual_ms + _DISTANT_MS)))
        describe = partial(self._describe, self.slow, self.usual_ms, slowed)
        is_near = min(starts) <= start <= max(starts) + INCIDENT_MS
        return Finding(self.service, "transit", strength, start, describe, caller=self.subject) if is_near else None
