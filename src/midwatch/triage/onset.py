"""Settles when the incident began, and what changed then."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from midwatch.triage.ranking import STANDS_OUT, Ranked
from midwatch.triage.signals.interface import LEADS_MS, LONGEST_LEAD_MS, Finding, Signal

_ONSETS_TRIED = 12
_SAME_ONSET_MS = 20_000
_NOTABLE = 0.3
_OUTSIDE_FOCUS = 0.25
_FLEETING = 0.5
_RIVAL_SCORE = 0.6
_BAR_IN_KNOWN_TROUBLE = 0.35


@dataclass(frozen=True)
class Verdict:
    onset_ms: int
    ranked: list[Ranked]
    rival: "Verdict | None" = None
    """A clear change at another time."""
    bar: float = STANDS_OUT

    @property
    def top_score(self) -> float:
        return self.ranked[0].score if self.ranked else 0.0

    @property
    def anomalous(self) -> bool:
        return self.top_score >= self.bar


Ranker = Callable[[list[Finding]], list[Ranked]]


def judge(
    signals: list[Signal], rank: Ranker, at_ms: int | None, focus: tuple[int, int], *, known_trouble: bool
) -> Verdict:
    """Where trouble is known, the question is no longer whether but where, and less evidence will do."""
    if at_ms is None:
        return _find_onset(signals, rank, focus)
    findings = [finding for signal in signals if (finding := signal.compare(signal.starts_near(at_ms)))]
    verdict = Verdict(at_ms, rank(findings), bar=_BAR_IN_KNOWN_TROUBLE if known_trouble else STANDS_OUT)
    if verdict.anomalous:
        return verdict
    found = _find_onset(signals, rank, focus)
    if not found.anomalous:
        return verdict
    # An alert waits some minutes before it fires.
    if 0 < at_ms - found.onset_ms <= LONGEST_LEAD_MS and not found.ranked[0].findings[0].fleeting:
        return Verdict(at_ms, found.ranked)
    # The given time may simply be wrong, or in another zone.
    return replace(verdict, rival=found)


def _find_onset(signals: list[Signal], rank: Ranker, focus: tuple[int, int]) -> Verdict:
    """Tries the times at which single signals change most, and keeps the one that gives the clearest suspect.

    `focus` is the period that all the evidence covers. People export the minutes that matter, so a change
    outside it, or one that is already over, is more likely an earlier incident.
    """

    def relevance(finding: Finding) -> float:
        in_focus = focus[0] <= finding.start_ms <= focus[1] + LEADS_MS[-1]
        return (1 if in_focus else _OUTSIDE_FOCUS) * (_FLEETING if finding.fleeting else 1)

    changes = [
        (signal, finding)
        for signal in signals
        for onset in dict.fromkeys(signal.likely_onsets())
        if (finding := signal.compare([onset])) and finding.strength >= _NOTABLE
    ]
    changes.sort(key=lambda change: (-change[1].strength * relevance(change[1]), change[1].start_ms))
    onsets: list[int] = []
    for _, finding in changes:
        if len(onsets) < _ONSETS_TRIED and all(abs(finding.start_ms - other) > _SAME_ONSET_MS for other in onsets):
            onsets.append(finding.start_ms)
    verdicts = [_judge_near(onset, changes, rank) for onset in onsets]
    clear = [verdict for verdict in verdicts if verdict.anomalous]
    if not clear:
        return Verdict((focus[0] + focus[1]) // 2, [])
    best, *others = sorted(clear, key=lambda verdict: -verdict.top_score * relevance(verdict.ranked[0].findings[0]))
    rivals = [
        other
        for other in others
        if other.ranked[0].service != best.ranked[0].service
        and abs(other.onset_ms - best.onset_ms) > LEADS_MS[-1]
        and other.top_score >= _RIVAL_SCORE * best.top_score
    ]
    return replace(best, rival=rivals[0] if rivals else None)


def _judge_near(onset_ms: int, changes: list[tuple[Signal, Finding]], rank: Ranker) -> Verdict:
    """Each signal is judged from its own onset, if that is near this one."""
    near: dict[Signal, Finding] = {}
    for signal, finding in changes:
        if abs(finding.start_ms - onset_ms) <= LEADS_MS[-1]:
            near.setdefault(signal, finding)
    ranked = rank(list(near.values()))
    telling = ranked[0].findings
    start = min(finding.start_ms for finding in telling if finding.strength >= telling[0].strength * _RIVAL_SCORE)
    # A caller's log often shows the first moments more sharply than the cause's own sparse samples.
    echoes = [entry.findings[0].start_ms for entry in ranked if entry.score >= STANDS_OUT]
    return Verdict(min([start, *(echo for echo in echoes if echo >= start - _SAME_ONSET_MS)]), ranked)
