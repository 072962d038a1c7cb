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
    _offset: int

    def row(self, index: int) -> dict[str, Any]:
        return self._rows.row(self._offset + index, named=True)


def groups(rows: pl.DataFrame, keys: list[str], value: str, tie_breaker: str | None = None) -> Iterator[Group]:
    """Only groups that have rows in the incident. The order of the input makes no difference."""
    order = dict.fromkeys([*keys, "baseline", "time", value, tie_breaker or value])
    rows = rows.sort(list(order))
    request = pl.col("trace_id") if "trace_id" in rows.columns else pl.col("time")
    sizes = rows.group_by(keys, maintain_order=True).agg(
        all=pl.len(), own=(~pl.col("baseline")).sum(), requests=request.drop_nulls().n_unique() + request.null_count()
    )
    times, values = rows["time"].to_numpy().astype(np.int64), rows[value].to_numpy()
    start = 0
    for *key, total, own, requests in sizes.iter_rows():
        if own:
            middle, end = start + own, start + total
            incident, baseline = values[start:middle], values[middle:end]
            yield Group(tuple(key), times[start:middle], incident, baseline, requests / total, rows, start)
        start += total
