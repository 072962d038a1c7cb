"""Evidence in the form that triage reads."""

import csv
import io
from collections.abc import Iterable, Sequence

from midwatch.datasources.times import iso


def iso_time(time_ms: int) -> str:
    return iso(time_ms, precision="milliseconds")


def as_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    return text.getvalue().encode()
