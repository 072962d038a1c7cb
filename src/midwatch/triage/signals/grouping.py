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
    _rows: pl.DataFrame
    _offset: int

    def row(self, index: int) -> dict[str, Any]:
        return self._rows.row(self._offset + index, named=True)


def groups(rows: pl.DataFrame, keys: list[str], value: str, tie_breaker: str | None = None) -> Iterator[Group]:
    """Only groups that have rows in the incident. The order of the input makes no difference."""
    order = dict.fromkeys([*keys, "baseline", "time", value, tie_breaker or value])
    rows = rows.sort(list(order))
    sizes = rows.group_by(keys, maintain_order=True).agg(all=pl.len(), own=(~pl.col("baseline")).sum())
    times, values = rows["time"].to_numpy().astype(np.int64), rows[value].to_numpy()
    start = 0
    for *key, total, own in sizes.iter_rows():
        if own:
            middle, end = start + own, start + total
            yield Group(tuple(key), times[start:middle], values[start:middle], values[middle:end], rows, start)
        start += total
