"""Puts series on one grid of times, for a chart."""

import math
from collections.abc import Mapping
from itertools import pairwise
from statistics import median_low

from midwatch.datasources.times import Period
from midwatch.events.charts import Line, SeriesChart

MAX_LINES = 8
MAX_POINTS = 400

Samples = list[tuple[int, float]]


def chart_of(
    title: str, lines: list[tuple[str, Samples]], total: int, period: Period, step_ms: int
) -> SeriesChart | None:
    """With a step, the chart covers the whole period, so a series that stops is seen to. Without, just the samples."""
    lines = lines[:MAX_LINES]
    times = [time for _, samples in lines for time, _ in samples]
    spacings = [later[0] - earlier[0] for _, samples in lines for earlier, later in pairwise(samples)]
    if not (spacings or (step_ms and times)):
        return None
    first, last = min(times), max(times)
    if step_ms:
        first -= max(0, first - period.start_ms) // step_ms * step_ms
        last = max(last, period.end_ms)
    step_ms = step_ms or max(1, median_low(spacings))
    merged = math.ceil(((last - first) // step_ms + 1) / MAX_POINTS)
    grid = range(first, last + 1, step_ms * merged)
    drawn = [Line(label=label, values=_on_grid(samples, grid, merged)) for label, samples in lines]
    return SeriesChart(title=title, times_ms=list(grid), lines=drawn, total_series=total)


def _on_grid(samples: Samples, grid: range, merged: int) -> list[float | None]:
    """Of samples that share a point, the furthest from zero is kept, so no spike is lost."""
    values: list[float | None] = [None] * len(grid)
    for time, value in samples:
        at = min(round((time - grid.start) * merged / grid.step) // merged, len(grid) - 1)
        if math.isfinite(value) and abs(value) >= abs(values[at] or 0):
            values[at] = value
    return values


def label_text(labels: Mapping[str, str]) -> str:
    pairs = ", ".join(f'{name}="{value}"' for name, value in labels.items() if name != "__name__")
    name = labels.get("__name__", "")
    return f"{name}{{{pairs}}}" if name and pairs else name or pairs
