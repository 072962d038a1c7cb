"""The small statistics that signals share."""

import math

import numpy as np

from midwatch.triage.signals.interface import Flags, Times, Values


def ramp(value: float, low: float, high: float) -> float:
    """0 up to `low`, 1 from `high`, and a line between: a threshold with no cliff."""
    return min(1.0, max(0.0, (value - low) / (high - low)))


def quantile(ordered: Values, share: float) -> float:
    """Of sorted values. On short arrays this is many times quicker than NumPy's."""
    position = share * (len(ordered) - 1)
    below, above = float(ordered[math.floor(position)]), float(ordered[math.ceil(position)])
    return below + (above - below) * (position % 1)


def median(values: Values) -> float:
    return quantile(np.sort(values), 0.5)


def held(values: Values, samples: int) -> Values:
    """The level that each run of so many samples stays at or above."""
    count = len(values) - samples + 1
    lowest = values[:count]
    for shift in range(1, samples):
        lowest = np.minimum(lowest, values[shift : shift + count])
    return lowest


def share_surprise(hits_before: float, before: float, hits_after: float, after: float) -> float:
    """The log-likelihood ratio of two shares against one. Chance seldom takes it past 5."""
    pooled = _fit(hits_before + hits_after, before + after)
    return _fit(hits_before, before) + _fit(hits_after, after) - pooled


def _fit(hits: float, total: float) -> float:
    return sum(count * math.log(count / total) for count in (hits, total - hits) if count > 0)


def rise_onsets(times: Times, values: Values, reach_ms: int) -> list[int]:
    """Where the mean of what follows most exceeds the mean of all that came before."""
    if len(values) < 2:
        return []
    sums = np.concatenate(([0.0], np.cumsum(values - values[0])))
    splits = np.arange(1, len(values))
    ends = np.searchsorted(times, times[1:] + reach_ms, side="right")
    rise = (sums[ends] - sums[splits]) / (ends - splits) - sums[splits] / splits
    weighted = rise / np.sqrt(1 / splits + 1 / (ends - splits))
    best = int(np.argmax(weighted))
    return [int(times[best + 1])] if weighted[best] > 0 else []


def run_starts(raised: Flags) -> Times:
    """The positions at which a run of true values begins, other than at the very start."""
    return np.flatnonzero(raised[1:] & ~raised[:-1]) + 1
