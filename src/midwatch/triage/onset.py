"""Settles when the incident began, and what changed then."""

from collections.abc import Callable
from dataclasses import dataclass

from midwatch.triage.ranking import Ranked
from midwatch.triage.signals.interface import Finding, Signal

_LEADS_MS = (0, 30_000, 60_000, 90_000)
"""Trouble starts a little before anyone notes the time, and reaches each signal at its own pace."""
_ONSETS_TRIED = 12
_SAME_ONSET_MS = 20_000
_NOTABLE = 0.3
_OUTSIDE_FOCUS = 0.25


@dataclass(frozen=True)
class Verdict:
    onset_ms: int
    ranked: list[Ranked]

    @property
    def top_score(self) -> float:
        return self.ranked[0].score if self.ranked else 0.0


Ranker = Callable[[list[Finding]], list[Ranked]]


def judge_at(onset_ms: int, signals: list[Signal], rank: Ranker) -> Verdict:
    starts = [onset_ms - lead for lead in _LEADS_MS]
    return Verdict(onset_ms, rank([finding for signal in signals if (finding := signal.compare(starts))]))


def find_onset(signals: list[Signal], rank: Ranker, focus: tuple[int, int]) -> Verdict:
    """Tries the times at which single signals change most, and keeps the one that gives the clearest suspect.

    `focus` is the period that all the evidence covers. People export the minutes that matter, so a change
    outside it is more likely an earlier incident.
    """

    def relevance(time_ms: int) -> float:
        return 1.0 if focus[0] <= time_ms <= focus[1] else _OUTSIDE_FOCUS

    changes = [
        (signal, finding)
        for signal in signals
        for onset in dict.fromkeys(signal.likely_onsets())
        if (finding := signal.compare([onset])) and finding.strength >= _NOTABLE
    ]
    changes.sort(key=lambda change: (-change[1].strength * relevance(change[1].start_ms), change[1].start_ms))
    onsets: list[int] = []
    for _, finding in changes:
        if len(onsets) < _ONSETS_TRIED and all(abs(finding.start_ms - other) > _SAME_ONSET_MS for other in onsets):
            onsets.append(finding.start_ms)
    changed = list(dict.fromkeys(signal for signal, _ in changes))
    verdicts = [_judge_near(onset, changes, changed, rank) for onset in onsets]
    nothing = Verdict((focus[0] + focus[1]) // 2, [])
    return max(verdicts, key=lambda verdict: verdict.top_score * relevance(verdict.onset_ms), default=nothing)


def _judge_near(onset_ms: int, changes: list[tuple[Signal, Finding]], changed: list[Signal], rank: Ranker) -> Verdict:
    """Each signal is judged from its own onset, if that is near this one."""
    near: dict[Signal, Finding] = {}
    for signal, finding in changes:
        if abs(finding.start_ms - onset_ms) <= _LEADS_MS[-1]:
            near.setdefault(signal, finding)
    ranked = rank(list(near.values()))
    return Verdict(ranked[0].findings[0].start_ms, ranked)
