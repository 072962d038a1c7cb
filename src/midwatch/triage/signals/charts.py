"""Charts small enough to store with every report."""

from collections.abc import Callable

import numpy as np

from midwatch.triage.report import Chart
from midwatch.triage.signals.interface import INCIDENT_MS, Times, Values
from midwatch.triage.wording import one_line

MAX_POINTS = 100
_EVENT_BUCKETS = 40
_BUCKET_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600)
_REACH_MS = 4 * INCIDENT_MS


def series_chart(label: str, unit: str, times: Times, values: Values, onset_ms: int, step_ms: int) -> Chart:
    reach = max(_REACH_MS, step_ms * MAX_POINTS // 2)
    near = np.abs(times - onset_ms) <= reach
    times, values = times[near], values[near]
    width = max(step_ms, int(times[-1] - times[0]) // (MAX_POINTS - 1) + 1)
    # Rounding keeps one sample to a bucket when scrapes jitter.
    buckets = (times - times[0] + width // 2) // width
    points = _reduce(buckets, values, int(buckets[-1]) + 1, np.mean, None)
    return _chart(label, unit, int(times[0]), width, points)


def event_chart(
    label: str, unit: str, times: Times, values: Values, onset_ms: int, reduce: Callable[[Values], float | np.floating]
) -> Chart:
    """One value per stretch of time, and a gap where nothing happened."""
    near = np.abs(times - onset_ms) <= _REACH_MS
    start, width, count = _buckets(int(times[near][0]), int(times[near][-1]), min(_EVENT_BUCKETS, int(near.sum()) // 3))
    return _chart(label, unit, start, width, _reduce((times[near] - start) // width, values[near], count, reduce, None))


def count_chart(label: str, times: Times, covered: tuple[int, int], onset_ms: int) -> Chart:
    first, last = max(covered[0], onset_ms - _REACH_MS), min(covered[1], onset_ms + _REACH_MS)
    start, width, count = _buckets(first, last, _EVENT_BUCKETS)
    near = times[(times >= first) & (times <= last)]
    points = _reduce((near - start) // width, np.ones(len(near)), count, np.sum, 0.0)
    return _chart(label, f"/{width // 1000}s", start, width, points)


def rounded(value: float) -> float:
    return float(f"{value:.4g}")


def _buckets(first: int, last: int, wanted: int) -> tuple[int, int, int]:
    fitting = (seconds for seconds in _BUCKET_SECONDS if (last - first) / (seconds * 1000) <= max(wanted, 12))
    width = next(fitting, _BUCKET_SECONDS[-1]) * 1000
    start = first // width * width
    return start, width, (last - start) // width + 1


def _reduce(
    buckets: Times, values: Values, count: int, reduce: Callable[[Values], float | np.floating], empty: float | None
) -> list[float | None]:
    groups = np.split(values, np.searchsorted(buckets, np.arange(1, count)))
    return [rounded(float(reduce(group))) if len(group) else empty for group in groups]


def _chart(label: str, unit: str, start: int, width: int, points: list[float | None]) -> Chart:
    times = [start + index * width for index in range(len(points))]
    return Chart(label=one_line(label, 160), unit=unit, times_ms=times, values=points)
