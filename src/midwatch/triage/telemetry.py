"""The tables that every source of evidence is turned into. Times are Unix milliseconds."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

import polars as pl

Kind = Literal["metrics", "logs", "spans", "calls", "changes"]

MAX_SERIES = 20_000


class Severity(IntEnum):
    INFO = 0
    WARNING = 1
    ERROR = 2
    FATAL = 3


_TEXT = pl.String()
_TRACED = {"time": pl.Int64(), "service": _TEXT, "trace_id": _TEXT, "span_id": _TEXT}
COLUMNS: dict[Kind, dict[str, pl.DataType]] = {
    "metrics": {"time": pl.Int64(), "service": _TEXT, "metric": _TEXT, "unit": _TEXT, "value": pl.Float64()},
    "logs": {**_TRACED, "severity": pl.Int8(), "message": _TEXT, "line": _TEXT},
    "spans": {**_TRACED, "parent_id": _TEXT, "operation": _TEXT, "duration_ms": pl.Float64(), "failed": pl.Boolean()},
    "calls": {"caller": _TEXT, "callee": _TEXT},
    "changes": {"time": pl.Int64(), "service": _TEXT, "change": _TEXT},
}


@dataclass(frozen=True)
class Table:
    """One file's rows, in the columns of its kind."""

    kind: Kind
    rows: pl.DataFrame
    left_out: int = 0
    not_numbers: tuple[int, str] | None = None
    """How many values of its series could not be read, and the first of them."""


@dataclass(frozen=True)
class Telemetry:
    """Each frame has the columns of its kind, plus `source` and `baseline`."""

    metrics: pl.DataFrame
    logs: pl.DataFrame
    spans: pl.DataFrame
    calls: pl.DataFrame
    changes: pl.DataFrame


def table_of(kind: Kind, rows: list[tuple[object, ...]]) -> Table:
    return Table(kind, pl.DataFrame(rows, schema=COLUMNS[kind], orient="row"))


def time_range(rows: pl.DataFrame) -> tuple[int, int] | None:
    start, end = rows.select(start=pl.col("time").min(), end=pl.col("time").max()).row(0)
    return None if start is None else (start, end)
