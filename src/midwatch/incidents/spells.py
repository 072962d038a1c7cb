"""What one signal does to one alert. Senders repeat themselves, and a retry can arrive after what followed it."""

from typing import Literal

from midwatch.incidents.models import Alert
from midwatch.incidents.senders.signal import Signal
from midwatch.sessions.search import fold

ECHO_MS = 2 * 60_000
"""For this long after a resolution, a firing with the same start is a late copy. Later, the resolution was wrong:
Alertmanager resolves whatever Prometheus hasn't mentioned for a while, and gives the old start when it is back."""
MAX_SEARCHED_CHARACTERS = 4000

Effect = Literal["begins", "goes_on", "ends", "resumes", "stale"]


def effect_of(signal: Signal, alert: Alert | None, now: int) -> Effect:
    """`alert` is the latest spell of the signal's fingerprint."""
    if alert is None:
        return "begins"
    is_later = signal.started_at > alert.last_started_at
    if signal.status == "resolved":
        if alert.status == "resolved":
            return "begins" if is_later and signal.started_at >= alert.ended_at else "stale"
        outdated = signal.ended_at and max(signal.started_at, signal.ended_at) < alert.last_started_at
        return "stale" if outdated else "ends"
    if alert.status == "firing":
        return "stale" if 0 < signal.started_at < alert.last_started_at else "goes_on"
    if is_later or not signal.started_at:
        return "begins"
    same_start = signal.started_at == alert.last_started_at
    return "resumes" if alert.status == "resolved" and same_start and now - alert.changed_at > ECHO_MS else "stale"


def describe(alert: Alert, signal: Signal) -> None:
    """Takes over what may change from one repeat to the next. A terse repeat erases nothing."""
    alert.severity = signal.severity
    alert.summary = signal.summary or alert.summary or ""
    alert.labels = signal.labels or alert.labels or {}
    alert.annotations = signal.annotations or alert.annotations or {}
    words = [alert.id, alert.rule, alert.summary, alert.service, alert.host]
    words += [f"{name}={value}" for name, value in alert.labels.items()]
    alert.folded_words = fold(" ".join(words)[:MAX_SEARCHED_CHARACTERS])


def end(alert: Alert, signal: Signal, now: int) -> None:
    alert.status, alert.changed_at = "resolved", now
    alert.ended_at = max(alert.started_at, min(signal.ended_at or now, now))
