"""Turns findings into ranked services: symptoms count against whatever lies below them in the call graph."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace

from midwatch.triage.alert import Alert
from midwatch.triage.explaining import add_up, explained, size_fit, strongest_by_service
from midwatch.triage.metric_kinds import kind_of
from midwatch.triage.setting import Setting
from midwatch.triage.signals.interface import Family, Finding
from midwatch.triage.signals.statistics import ramp
from midwatch.triage.waiting import infer_slow_links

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
_INHERITED = 0.3
_UNFELT = 0.15
_LEAST_TRAFFIC_WEIGHT = 0.25
_BESIDE_THE_ALERT = 0.6
_SERVICES_WEIGHED = 200


@dataclass(frozen=True)
class Ranked:
    service: str
    score: float
    findings: list[Finding]
    """Most telling first."""


_ByFamily = dict[str, dict[Family, float]]


def rank(findings: list[Finding], setting: Setting) -> list[Ranked]:
    findings = _discount_background_calls(findings, setting)
    links = [] if setting.traced else list(infer_slow_links(findings, setting))
    findings = _spare_callees_of_slow_services([_in_proportion(finding, setting) for finding in findings]) + links
    by_service: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in sorted(findings, key=lambda finding: -finding.strength):
        if finding.service in by_service or len(by_service) < _SERVICES_WEIGHED:
            by_service[finding.service].append(finding)
    best = {service: {finding.family: finding for finding in reversed(found)} for service, found in by_service.items()}
    kept, passed = _pass_blame_down(best, setting)
    alerted = setting.alert.service or ""
    in_reach = setting.graph.below(alerted) | {alerted} if alerted in setting.graph.services else by_service.keys()
    ranked = []
    for service, found in by_service.items():
        weights = {family: _weight(family, setting.alert) * share for family, share in kept[service].items()}
        score = add_up(best[service][family].strength * weight for family, weight in weights.items())
        score = (score + add_up(passed[service])) * (1 if service in in_reach else _BESIDE_THE_ALERT)
        ranked.append(Ranked(service, score, sorted(found, key=lambda item: -item.strength * weights[item.family])))
    return sorted(ranked, key=lambda entry: (-round(entry.score, 6), entry.findings[0].start_ms, entry.service))


def _discount_background_calls(findings: list[Finding], setting: Setting) -> list[Finding]:
    """Calls that take far longer than a service's answers are long polls, exports and the like."""
    slow = strongest_by_service(findings, ("latency",))

    def felt(calls: Finding) -> float:
        if not calls.delay or (usual := setting.usual_answers.get((calls.service, calls.delay.unit))) is None:
            return 1.0
        added = slow[calls.service].delay if calls.service in slow else None
        return max(_UNFELT, ramp((usual + (added.amount if added else 0)) / calls.delay.amount, 0.1, 0.8))

    return [
        replace(each, strength=each.strength * felt(each)) if each.family == "outbound" else each for each in findings
    ]


def _in_proportion(finding: Finding, setting: Setting) -> Finding:
    """The latency and error rate of a service with little traffic are noisy, and touch few requests."""
    factor = _WHERE_TRACED.get(finding.family, 1.0) if setting.traced else 1.0
    if finding.family in ("latency", "outbound", "errors") and finding.from_metric:
        busy = ramp(math.log10(setting.traffic.get(finding.service, 1.0) + 1e-9), -2.3, 0)
        factor *= _LEAST_TRAFFIC_WEIGHT + (1 - _LEAST_TRAFFIC_WEIGHT) * busy
    return replace(finding, strength=finding.strength * factor)


def _weight(family: Family, alert: Alert) -> float:
    """An alert about errors makes slowness less telling, and the other way round."""
    kind = kind_of(alert.metric or "")
    beside = (kind == "latency" and family in _BROKEN) or (kind in ("errors", "success") and family == "latency")
    return _WEIGHTS[family] * (_BESIDE_THE_ALERT if beside else 1)


def _spare_callees_of_slow_services(findings: list[Finding]) -> list[Finding]:
    """A service with a slow network is slow both to reach and to call out from, which is no fault of its callees."""
    slow = strongest_by_service(findings, ("transit", "saturation"))
    return [
        replace(finding, strength=finding.strength * (1 - explained(finding.strength, slow[finding.caller].strength)))
        if finding.caller in slow
        else finding
        for finding in findings
    ]


def _pass_blame_down(
    best: dict[str, dict[Family, Finding]], setting: Setting
) -> tuple[_ByFamily, defaultdict[str, list[float]]]:
    """The share of each symptom that a service keeps, and what each service takes on from those above it."""
    kept: _ByFamily = {}
    passed: defaultdict[str, list[float]] = defaultdict(list)
    for service, families in best.items():
        kept[service] = dict.fromkeys(families, 1.0)
        dependencies = setting.graph.below(service) & best.keys()
        for family in families.keys() & _EXPLAINED_BY.keys():
            symptom, fits = families[family], _EXPLAINED_BY[family]
            causes = {
                dependency: max(
                    cause.strength * fits.get(cause.family, 0) * size_fit(symptom, cause, setting)
                    for cause in best[dependency].values()
                )
                for dependency in dependencies
            }
            strongest = max(causes.values(), default=0.0)
            share = explained(symptom.strength, strongest)
            kept[service][family] = 1 - share
            for dependency, cause in causes.items():
                if share:
                    passed[dependency].append(_INHERITED * share * min(symptom.strength, cause) * (cause / strongest))
    return kept, passed
