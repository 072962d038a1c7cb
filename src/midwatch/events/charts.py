"""The chart that a query's result is shown as."""

from midwatch.shapes import Reply


class Line(Reply):
    label: str
    values: list[float | None]
    """One per time. A gap, NaN or infinity is null."""


class SeriesChart(Reply):
    title: str
    times_ms: list[int]
    lines: list[Line]
    total_series: int
    """How many the query gave, which may be more than are drawn."""
