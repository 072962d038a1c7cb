"""An Excel workbook's sheets as CSV, for triage and attachments alike."""

import csv
import io
import warnings
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any

import openpyxl


def sheets(content: bytes) -> Iterator[tuple[str, Iterator[str]]]:
    """Each sheet's name and its lines, with the values that Excel last worked out in place of formulas."""
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions that it drops
        workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
    for sheet in workbook.worksheets:
        sheet.reset_dimensions()  # many programs write wrong ones
        yield sheet.title, _lines(sheet.iter_rows(values_only=True))


def _lines(rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    for row in rows:
        cells = [_spelled(value) for value in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            line = io.StringIO()
            csv.writer(line, lineterminator="\n").writerow(cells)
            yield line.getvalue()


def _spelled(value: Any) -> str:
    if isinstance(value, datetime):
        # Excel keeps a date as its midnight, and a column of dates may stand beside one of times.
        return value.isoformat(" ", "milliseconds").removesuffix(".000").removesuffix(" 00:00:00")
    return "" if value is None else str(value)
