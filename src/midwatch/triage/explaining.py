"""How findings add up, and how far one accounts for another."""

from collections.abc import Iterable

from midwatch.triage.setting import Setting
from midwatch.triage.signals.interface import Family, Finding
from midwatch.triage.signals.statistics import ramp

_MOST_EXPLAINED = 0.8
_CORROBORATION = 0.5


def add_up(parts: Iterable[float]) -> float:
    """The largest in full and each next one for less, so that many small changes don't beat one clear one."""
    return sum(part * _CORROBORATION**place for place, part in enumerate(sorted(parts, reverse=True)))


def explained(symptom: float, cause: float) -> float:
    return _MOST_EXPLAINED * ramp(cause / symptom, 0.2, 0.6)


def size_fit(symptom: Finding, cause: Finding, setting: Setting) -> float:
    """A dependency that lost a few milliseconds, or that is seldom called, can't have cost its caller seconds."""
    if not symptom.delay or not cause.delay or symptom.delay.unit != cause.delay.unit:
        return 1.0
    above, below = setting.traffic.get(symptom.service), setting.traffic.get(cause.service)
    called = min(1.0, below / above) if above and below else 1.0
    # The bounds are low, since repeated calls, retries and queues multiply a delay on its way up.
    return ramp(called * cause.delay.amount / symptom.delay.amount, 0.01, 0.08)


def strongest_by_service(findings: list[Finding], families: Iterable[Family]) -> dict[str, Finding]:
    wanted = [finding for finding in findings if finding.family in families]
    return {finding.service: finding for finding in sorted(wanted, key=lambda finding: finding.strength)}
