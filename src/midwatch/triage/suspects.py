"""Chooses which suspects and which evidence a report shows."""

from collections import Counter

from midwatch.triage.ranking import Ranked
from midwatch.triage.report import Evidence, Language, Suspect
from midwatch.triage.signals.interface import Finding

_EVIDENCE_BY_RANK = (4, 3, 2, 1, 1)
_LEAST_SHARE_OF_TOP = 0.08
_LEAST_SHARE_OF_BEST = 0.2


def present_suspects(ranked: list[Ranked], language: Language) -> list[Suspect]:
    return [
        Suspect(service=entry.service, score=round(entry.score, 2), evidence=_evidence(entry.findings, count, language))
        for entry, count in zip(ranked, _EVIDENCE_BY_RANK, strict=False)
        if entry.score >= _LEAST_SHARE_OF_TOP * ranked[0].score
    ]


def _evidence(findings: list[Finding], count: int, language: Language) -> list[Evidence]:
    """One of each family comes before a second of any: p90, p95 and p99 all say the same."""
    seen: Counter[str] = Counter()
    turns = []
    for finding in findings:
        if finding.strength >= _LEAST_SHARE_OF_BEST * findings[0].strength and seen[finding.family] < 2:
            turns.append((seen[finding.family], finding))
            seen[finding.family] += 1
    chosen: dict[tuple[str, str], Evidence] = {}
    for _, finding in sorted(turns, key=lambda turn: turn[0]):
        if len(chosen) < count:
            evidence = finding.describe(language)
            chosen.setdefault((evidence.kind, evidence.subject), evidence)
    return list(chosen.values())
