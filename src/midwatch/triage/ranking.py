"""Turns findings into ranked services: symptoms count against whatever lies below them in the call graph."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

from midwatch.triage.graph import CallGraph
from midwatch.triage.metric_kinds import kind_of
from midwatch.triage.report import Evidence, Language
from midwatch.triage.signals.interface import Family, Finding
from midwatch.triage.signals.statistics import ramp
from midwatch.triage.wording import say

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
# Spans say where the time goes, which leaves little for latency metrics to add.
_WHERE_TRACED: dict[Family, float] = {"latency": 0.4, "outbound": 0.15}
_SLOW: dict[Family, float] = {"latency": 1, "own_time": 1, "transit": 1, "saturation": 1}
_BROKEN: dict[Family, float] = {"errors": 1, "steps": 1}
# For each symptom, how well each finding in a dependency would account for it.
_EXPLAINED_BY: dict[Family, dict[Family, float]] = {
    "latency": _SLOW,
    "outbound": _SLOW,
    "errors": {**_SLOW, "latency": 0.6, **_BROKEN},
    "steps": {**_BROKEN, "steps": 0.4},
}
_MOST_EXPLAINED = 0.8
_INHERITED = 0.3
_CORROBORATION = 0.5
_BESIDE_THE_ALERT = 0.6
_SERVICES_WEIGHED = 200


@dataclass(frozen=True)
class Alert:
    service: str | None = None
    metric: str | None = None


@dataclass(frozen=True)
class Setting:
    """What is known of the system, apart from what changed."""

    graph: CallGraph
    alert: Alert
    traffic: dict[str, float]
    traced: bool


@dataclass(frozen=True)
class Ranked:
    service: str
    score: float
    findings: list[Finding]
    """Most telling first."""


_ByFamily = dict[str, dict[Family, float]]


def rank(findings: list[Finding], setting: Setting) -> list[Ranked]:
    findings = [_in_proportion(finding, setting) for finding in findings]
    findings = (
        _spare_callees_of_slow_services(findings) if setting.traced else findings + _infer_transit(findings, setting)
    )
    by_service: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in sorted(findings, key=lambda finding: -finding.strength):
        if finding.service in by_service or len(by_service) < _SERVICES_WEIGHED:
            by_service[finding.service].append(finding)
    strengths = {
        service: {finding.family: finding.strength for finding in reversed(found)}
        for service, found in by_service.items()
    }
    kept, passed = _pass_blame_down(strengths, setting)
    alerted = setting.alert.service or ""
    in_reach = setting.graph.below(alerted) | {alerted} if alerted in setting.graph.services else by_service.keys()
    ranked = []
    for service, found in by_service.items():
        weights = {family: _weight(family, setting.alert) * share for family, share in kept[service].items()}
        score = _add_up(strengths[service][family] * weight for family, weight in weights.items())
        score = (score + _add_up(passed[service])) * (1 if service in in_reach else _BESIDE_THE_ALERT)
        ranked.append(Ranked(service, score, sorted(found, key=lambda item: -item.strength * weights[item.family])))
    return sorted(ranked, key=lambda entry: (-round(entry.score, 6), entry.findings[0].start_ms, entry.service))


def _add_up(parts: Iterable[float]) -> float:
    """The largest in full and each next one for less, so that many small changes don't beat one clear one."""
    return sum(part * _CORROBORATION**place for place, part in enumerate(sorted(parts, reverse=True)))


def _in_proportion(finding: Finding, setting: Setting) -> Finding:
    """The latency and error rate of a service with little traffic are noisy, and touch few requests."""
    factor = _WHERE_TRACED.get(finding.family, 1.0) if setting.traced else 1.0
    if finding.family in ("latency", "outbound", "errors") and finding.from_metric:
        factor *= max(0.4, setting.traffic.get(finding.service, 1.0) ** 0.15)
    return replace(finding, strength=finding.strength * factor)


def _weight(family: Family, alert: Alert) -> float:
    """An alert about errors makes slowness less telling, and the other way round."""
    kind = kind_of(alert.metric or "")
    beside = (kind == "latency" and family in _BROKEN) or (kind in ("errors", "success") and family == "latency")
    return _WEIGHTS[family] * (_BESIDE_THE_ALERT if beside else 1)


def _strongest(findings: list[Finding], families: Iterable[Family]) -> dict[str, Finding]:
    wanted = [finding for finding in findings if finding.family in families]
    return {finding.service: finding for finding in sorted(wanted, key=lambda finding: finding.strength)}


def _spare_callees_of_slow_services(findings: list[Finding]) -> list[Finding]:
    """A service with a slow network is slow both to reach and to call out from, which is no fault of its callees."""
    slow = _strongest(findings, ("transit", "saturation"))
    return [
        replace(finding, strength=finding.strength * (1 - _explained(finding.strength, slow[finding.caller].strength)))
        if finding.caller in slow
        else finding
        for finding in findings
    ]


def _infer_transit(findings: list[Finding], setting: Setting) -> list[Finding]:
    """Without spans, a slow network shows only in a service's callers: all wait longer, and nothing below is slow."""
    slow, saturated = _strongest(findings, ("latency", "saturation")), _strongest(findings, ("saturation",))
    waiting = {
        caller: finding
        for caller, finding in _strongest(findings, ("outbound",)).items()
        if caller not in saturated
        and all(slow[other].strength < finding.strength for other in setting.graph.below(caller) & slow.keys())
    }
    inferred = []
    for callee, share in setting.traffic.items():
        callers = setting.graph.callers[callee]
        if share > 0 and callers and callers <= waiting.keys():
            seen = max((waiting[caller] for caller in callers), key=lambda finding: finding.strength)
            strength = (
                math.sqrt(share)
                * min(waiting[caller].strength for caller in callers)
                * math.log2(1 + len(callers))
                * 0.9
            )
            inferred.append(Finding(callee, "transit", strength, seen.start_ms, partial(_describe_from_caller, seen)))
    return inferred


def _describe_from_caller(seen: Finding, language: Language) -> Evidence:
    evidence = seen.describe(language)
    summary = say(language, "in_caller", caller=seen.service, summary=evidence.summary)
    return evidence.model_copy(update={"summary": summary})


def _explained(symptom: float, cause: float) -> float:
    return _MOST_EXPLAINED * ramp(cause / symptom, 0.2, 0.6)


def _pass_blame_down(strengths: _ByFamily, setting: Setting) -> tuple[_ByFamily, defaultdict[str, list[float]]]:
    """The share of each symptom that a service keeps, and what each service takes on from those above it."""
    kept: _ByFamily = {}
    passed: defaultdict[str, list[float]] = defaultdict(list)
    for service, families in strengths.items():
        kept[service] = dict.fromkeys(families, 1.0)
        dependencies = setting.graph.below(service) & strengths.keys()
        for family in families.keys() & _EXPLAINED_BY.keys():
            causes = {
                dependency: max(
                    strengths[dependency].get(cause, 0) * fit for cause, fit in _EXPLAINED_BY[family].items()
                )
                for dependency in dependencies
            }
            best = max(causes.values(), default=0.0)
            share = _explained(families[family], best)
            kept[service][family] = 1 - share
            for dependency, cause in causes.items():
                if share:
                    passed[dependency].append(_INHERITED * share * min(families[family], cause) * (cause / best))
    return kept, passed
