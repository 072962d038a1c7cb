"""Finds the header and the separator of a CSV file, and reads the rows below."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from datetime import UTC

import polars as pl

from midwatch.triage.reading.clock import Clock
from midwatch.triage.reading.fields import find_roles
from midwatch.triage.reading.lines import first_lines
from midwatch.triage.reading.records import Records
from midwatch.triage.telemetry import MAX_SERIES
from midwatch.triage.wording import Problem

_SEPARATORS = ",;\t|"
_LINES_SEARCHED = 30
_MAX_SEPARATORS = 10 * MAX_SERIES
_MAX_CELLS = 30_000_000
_HOLDS_A_TIME = re.compile(r"(?<![\d.:])\d\d?:\d\d(?!\d)|^\d{10}")


@dataclass(frozen=True)
class _Header:
    line: int
    separator: str
    names: list[str]


def read_delimited(text: str) -> Records | None:
    """None if the text has no header that triage knows."""
    lines = first_lines(text, _LINES_SEARCHED)
    header = _find_named_header(lines) or _find_header_above_times(lines)
    if header is None:
        return None
    if len(header.names) > MAX_SERIES:
        raise Problem("too_many_series", limit=f"{MAX_SERIES:,}")
    if len(header.names) * text.count("\n") > _MAX_CELLS:
        raise Problem("too_many_lines", limit=f"{_MAX_CELLS // len(header.names):,}")
    body = text[sum(len(line) + 1 for line in lines[: header.line + 1]) :]
    cells = _read_rows(body, header)
    filled = pl.concat_str(pl.all(), ignore_nulls=True).str.contains(r"\S")
    return Records(cells.filter(filled), comma_may_be_decimal=header.separator != ",")


def _read_rows(body: str, header: _Header) -> pl.DataFrame:
    schema = dict.fromkeys(_distinct(header.names), pl.String)
    # The first row sets the width for Polars, so a full one goes in front of whatever the file starts with.
    full_row = header.separator.join("x" * len(schema)) + "\n"
    try:
        cells = pl.read_csv(
            io.BytesIO((full_row + body).encode()),
            separator=header.separator,
            infer_schema=False,
            truncate_ragged_lines=True,
        )
    except pl.exceptions.PolarsError:
        raise Problem("broken_table") from None
    cells.columns = list(schema)
    return cells


def _split(line: str, separator: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
    except csv.Error:
        return []


def _candidates(lines: list[str]) -> list[_Header]:
    headers = [
        _Header(number, separator, _split(line, separator))
        for number, line in enumerate(lines)
        for separator in _SEPARATORS
        if 0 < line.count(separator) < _MAX_SEPARATORS
    ]
    return [
        header
        for header in headers
        if any(header.names[1:]) and not any(_HOLDS_A_TIME.search(name) for name in header.names[:3])
    ]


def _find_named_header(lines: list[str]) -> _Header | None:
    known = []
    for header in _candidates(lines):
        roles = find_roles(header.names)
        if "time" in roles or "date" in roles or {"caller", "callee"} <= roles.keys():
            known.append(header)
    # A title block may have a line such as "Date,2025-03-14" above the real header, which is wider.
    return max(known, key=lambda header: (sum(map(bool, header.names)), -header.line), default=None)


def _find_header_above_times(lines: list[str]) -> _Header | None:
    """A first column of times with numbers beside it is a table, whatever that column is called."""
    for header in _candidates(lines):
        below = _split(lines[header.line + 1], header.separator) if header.line + 1 < len(lines) else []
        if len(below) != len(header.names) or not any(re.fullmatch(r"[-\d.,]+ ?\S{0,5}", cell) for cell in below[1:]):
            continue
        if Clock(UTC).read(pl.Series(below[:1])).count():
            return _Header(header.line, header.separator, ["time", *header.names[1:]])
    return None


def _distinct(names: list[str]) -> list[str]:
    """Grafana repeats a name when several series share a legend."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        unique = name
        while seen[unique]:
            seen[name] += 1
            unique = f"{name} #{seen[name]}"
        seen[unique] += 1
        distinct.append(unique)
    return distinct
