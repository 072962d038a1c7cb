"""Turns findings into ranked services: symptoms count against whatever lies below them in the call graph."""

from collections import defaultdict
from dataclasses import dataclass, replace

from midwatch.triage.graph import CallGraph
from midwatch.triage.metric_kinds import kind_of
from midwatch.triage.signals.interface import Family, Finding

STANDS_OUT = 1.0
"""The score from which a service is worth waking someone for."""

_WEIGHTS: dict[Family, float] = {
    "saturation": 1.5,
    "transit": 1.3,
    "own_time": 1.0,
    "errors": 1.0,
    "steps": 1.0,
    "latency": 0.8,
    "outbound": 0.5,
    "other": 1.0,
}
_SLOW: tuple[Family, ...] = ("latency", "own_time", "transit", "saturation")
_BROKEN: tuple[Family, ...] = ("errors", "steps")
# For each symptom, what in a dependency would account for it.
_EXPLAINED_BY: dict[Family, tuple[Family, ...]] = {
    "latency": _SLOW,
    "outbound": _SLOW,
    "errors": _BROKEN + _SLOW,
    "steps": _BROKEN,
}
_MOST_EXPLAINED = 0.8
_INHERITED = 0.3
_CORROBORATION = 0.5
_OUTSIDE_ALERT = 0.5
_SERVICES_WEIGHED = 200


@dataclass(frozen=True)
class Alert:
    service: str | None = None
    metric: str | None = None


@dataclass(frozen=True)
class Ranked:
    service: str
    score: float
    findings: list[Finding]
    """Most telling first."""


_Strengths = dict[str, dict[Family, float]]


def rank(findings: list[Finding], graph: CallGraph, alert: Alert) -> list[Ranked]:
    findings = _discount_transit_from_slow_callers(findings)
    by_service: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in sorted(findings, key=lambda finding: -finding.strength):
        if finding.service in by_service or len(by_service) < _SERVICES_WEIGHED:
            by_service[finding.service].append(finding)
    strengths = {
        service: {finding.family: finding.strength for finding in reversed(found)}
        for service, found in by_service.items()
    }
    kept, inherited = _pass_blame_down(strengths, graph)
    in_reach = (
        graph.below(alert.service) | {alert.service} if alert.service in graph.services and alert.service else None
    )
    ranked = []
    for service, found in by_service.items():
        weights = {family: _weight(family, alert) * share for family, share in kept[service].items()}
        parts = sorted((strengths[service][family] * weight for family, weight in weights.items()), reverse=True)
        score = sum(part * _CORROBORATION**place for place, part in enumerate(parts)) + inherited[service]
        if in_reach is not None and service not in in_reach:
            score *= _OUTSIDE_ALERT
        ranked.append(Ranked(service, score, sorted(found, key=lambda item: -item.strength * weights[item.family])))
    return sorted(ranked, key=lambda entry: (-round(entry.score, 6), entry.findings[0].start_ms, entry.service))


def _weight(family: Family, alert: Alert) -> float:
    """An alert about errors makes slowness less telling, and the other way round."""
    kind = kind_of(alert.metric or "")
    beside_the_point = (kind == "latency" and family in _BROKEN) or (
        kind in ("errors", "success") and family == "latency"
    )
    return _WEIGHTS[family] * (0.6 if beside_the_point else 1)


def _discount_transit_from_slow_callers(findings: list[Finding]) -> list[Finding]:
    """A service with a slow network is slow both to reach and to call out from, which is no fault of its callees."""
    slow_to_reach: defaultdict[str, float] = defaultdict(float)
    for finding in findings:
        if finding.family in ("transit", "saturation"):
            slow_to_reach[finding.service] = max(slow_to_reach[finding.service], finding.strength)
    return [
        replace(finding, strength=finding.strength * (1 - _explained(finding.strength, slow_to_reach[finding.caller])))
        if finding.family == "transit"
        else finding
        for finding in findings
    ]


def _explained(symptom: float, cause: float) -> float:
    return _MOST_EXPLAINED * min(1.0, cause / (0.6 * symptom))


def _pass_blame_down(strengths: _Strengths, graph: CallGraph) -> tuple[_Strengths, defaultdict[str, float]]:
    """The share of each symptom that a service keeps, and what each service takes on from those above it."""
    kept: _Strengths = {}
    passed: defaultdict[str, list[float]] = defaultdict(list)
    for service, families in strengths.items():
        kept[service] = dict.fromkeys(families, 1.0)
        dependencies = graph.below(service) & strengths.keys()
        for family in families.keys() & _EXPLAINED_BY.keys():
            causes = {
                dependency: max(strengths[dependency].get(cause, 0.0) for cause in _EXPLAINED_BY[family])
                for dependency in dependencies
            }
            best = max(causes.values(), default=0.0)
            share = _explained(families[family], best)
            kept[service][family] = 1 - share
            for dependency, cause in causes.items():
                if cause:
                    passed[dependency].append(_INHERITED * share * min(families[family], cause) * (cause / best))
    inherited = {
        service: sum(part * _CORROBORATION**place for place, part in enumerate(sorted(parts, reverse=True)))
        for service, parts in passed.items()
    }
    return kept, defaultdict(float, inherited)
