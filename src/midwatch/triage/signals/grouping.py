"""Cuts a frame into one bundle of arrays per signal, without a query for each."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from midwatch.triage.signals.interface import Times


@dataclass(frozen=True)
class Group:
    key: tuple[str, ...]
    times: Times
    """Of the incident's rows, in order."""
    values: NDArray[Any]
    baseline: NDArray[Any]
    """The values of the baseline's rows, in order of time."""
    independence: float
    """The share of rows that are separate observations. Those of one request rise and fall together."""
    _rows: pl.DataFrame
    _positions: NDArray[np.uint32]

    def row(self, index: int) -> dict[str, Any]:
        return self._rows.row(int(self._positions[index]), named=True)


def groups(rows: pl.DataFrame, keys: list[str], value: str, tie_breaker: str | None = None) -> Iterator[Group]:
    """Only groups that have rows in the incident. The order of the input makes no difference."""
    request = pl.col("trace_id" if "trace_id" in rows.columns else "time")
    # Only numbers are sorted: with whole lines, that would take several times as long.
    numbers = rows.select(
        "baseline",
        "time",
        pl.col(value).alias("value"),
        group=pl.struct(keys).hash(),
        tie=pl.col(tie_breaker or value).hash(),
        request=pl.when(request.is_not_null()).then(request.hash()),
    )
    numbers = numbers.with_row_index("position").sort("group", "baseline", "time", "value", "tie")
    sizes = (
        numbers.with_row_index("start")
        .group_by("group")
        .agg(
            pl.col("start", "position").first(),
            all=pl.len(),
            own=(~pl.col("baseline")).sum(),
            requests=pl.col("request").drop_nulls().n_unique() + pl.col("request").null_count(),
        )
    )
    sizes = rows.select(keys)[sizes["position"]].hstack(sizes.select("start", "all", "own", "requests")).sort(keys)
    times, values, positions = (numbers[name].to_numpy() for name in ("time", "value", "position"))
    for *key, start, total, own, requests in sizes.iter_rows():
        if own:
            incident, baseline = slice(start, start + own), slice(start + own, start + total)
            independence = requests / total
            yield Group(
                tuple(key), times[incident], values[incident], values[baseline], independence, rows, positions[incident]
            )
