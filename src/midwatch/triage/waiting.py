"""Without spans, a slow link shows only in its callers: they wait longer, and nothing below them is slow itself."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from midwatch.triage.explaining import add_up, explained, size_fit, strongest_by_service
from midwatch.triage.report import Evidence, Language
from midwatch.triage.setting import Setting
from midwatch.triage.signals.interface import Delay, Finding
from midwatch.triage.signals.statistics import ramp
from midwatch.triage.wording import say

_TAIL_OF_A_MEAN = 0.02
"""About this share of slow calls is enough to move a mean."""
_WEIGHT = 0.9


@dataclass(frozen=True)
class _Wait:
    seen: Finding
    unexplained: float
    delays: dict[float | None, float]
    """For each tail."""


def infer_slow_links(findings: list[Finding], setting: Setting) -> Iterator[Finding]:
    """The suspect is the callee whose callers are the ones that wait, each in the tail that its calls would fill."""
    waits = _find_waits(findings, setting)
    shares = _call_shares(setting)
    for callee in sorted({callee for caller in waits for callee in shares.get(caller, {})}):
        expected = {
            caller: {tail: _fills(shares[caller].get(callee, 0.0), tail) for tail in setting.calls_timed[caller]}
            for caller in sorted(setting.graph.callers[callee] & setting.calls_timed.keys())
        }
        support = {
            caller: waits[caller].unexplained * max(fills.values())
            for caller, fills in expected.items()
            if caller in waits
        }
        seen = waits[max(support, key=support.__getitem__)].seen
        if seen.delay and any(support.values()):
            misfit = math.fsum(_misfit(fills, waits.get(caller), seen.delay) for caller, fills in expected.items())
            strength = _WEIGHT * add_up(support.values()) * math.exp(-2 * misfit)
            describe = partial(_describe_from_caller, seen)
            yield Finding(callee, "transit", strength, seen.start_ms, describe, fleeting=seen.fleeting)


def _misfit(expected: dict[float | None, float], wait: _Wait | None, delay: Delay) -> float:
    """From 0 to 1. A slow link costs each of its callers about the same delay."""
    delays = wait.delays if wait else {}
    gaps = (abs(fills - ramp(delays.get(tail, 0) / delay.amount, 0.1, 0.5)) for tail, fills in expected.items())
    return math.fsum(ramp(gap, 0.35, 1) for gap in gaps) / len(expected)


def _find_waits(findings: list[Finding], setting: Setting) -> dict[str, _Wait]:
    outbound = strongest_by_service(findings, ("outbound",))
    saturated, slow = strongest_by_service(findings, ("saturation",)), strongest_by_service(findings, ("latency",))
    delays: defaultdict[str, dict[float | None, float]] = defaultdict(dict)
    for finding in findings:
        if finding.family == "outbound" and finding.delay:
            own = delays[finding.service]
            own[finding.delay.tail] = max(own.get(finding.delay.tail, 0.0), finding.delay.amount)
    waits = {}
    for caller, by_tail in delays.items():
        seen, below = outbound[caller], setting.graph.below(caller)
        causes = [saturated[service].strength for service in (below | {caller}) & saturated.keys()]
        # A dependency that only waits in its turn accounts for nothing.
        causes += [
            slow[service].strength * size_fit(seen, slow[service], setting)
            for service in below & slow.keys()
            if service not in outbound or outbound[service].strength < slow[service].strength / 2
        ]
        waits[caller] = _Wait(seen, seen.strength * (1 - explained(seen.strength, max(causes, default=0.0))), by_tail)
    return waits


def _call_shares(setting: Setting) -> dict[str, dict[str, float]]:
    """A guess at how each caller's calls divide among its callees, from the requests that each service gets."""
    graph = setting.graph
    traffic = setting.traffic or dict.fromkeys(graph.services, 1.0)
    demand = {callee: math.fsum(traffic.get(each, 0) for each in graph.callers[callee]) for callee in graph.services}
    shares = {}
    for caller in setting.calls_timed:
        # The part of a callee's requests that come from this caller. If it is small, their number tells little.
        parts = {
            callee: traffic.get(caller, 0) / demand[callee] if demand[callee] else 1 / len(graph.callers[callee])
            for callee in graph.callees[caller]
            if traffic.get(callee)
        }
        total = math.fsum(part * traffic[callee] for callee, part in parts.items()) or 1
        shares[caller] = {
            callee: part * (part * traffic[callee] / total) + (1 - part) / len(parts) for callee, part in parts.items()
        }
    return shares


def _fills(share: float, tail: float | None) -> float:
    """How surely a percentile rises when this share of the calls is slow."""
    return ramp(math.log2(share / (tail or _TAIL_OF_A_MEAN)), -1, 1) if share else 0.0


def _describe_from_caller(seen: Finding, language: Language) -> Evidence:
    evidence = seen.describe(language)
    summary = say(language, "in_caller", caller=seen.service, summary=evidence.summary)
    return evidence.model_copy(update={"summary": summary})
