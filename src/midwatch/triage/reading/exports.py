"""Recognises the nested JSON of OTLP, Jaeger and Prometheus, and hands it to the reader of each."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from polars.exceptions import ComputeError

from midwatch.triage.reading.jaeger import read_jaeger
from midwatch.triage.reading.json_records import documents
from midwatch.triage.reading.otlp import read_otlp
from midwatch.triage.reading.prometheus import read_prometheus
from midwatch.triage.telemetry import Table
from midwatch.triage.wording import Problem

_OPENING_LENGTH = 4000
_WRONG_SHAPE = (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError, ComputeError)
_Reader = Callable[[Iterable[Any], str], list[Table]]
# A quote inside a string is escaped, so a log line that holds such JSON is no match.
_FORMATS: list[tuple[str, str, _Reader]] = [
    ("OTLP", r'"(?:resource_?(?:spans|logs|metrics)|batches)"\s*:\s*\[\s*(?:\]|\{\s*"(?:resource|scope))', read_otlp),
    ("Jaeger", r'"(?:spans"\s*:\s*\[\s*\{[^{}]*"spanID|processes"\s*:\s*\{\s*"p\d+)"', read_jaeger),
    (
        "Prometheus",
        r'"resultType"\s*:\s*"(?:matrix|vector)"|"result"\s*:\s*\[\s*\{\s*"(?:metric|values?)"\s*:',
        read_prometheus,
    ),
]


def read_export(text: str, title: str) -> list[Table] | None:
    """None if the text is in none of these formats."""
    opening = text[:_OPENING_LENGTH]
    if not re.match(r'[\s\[]*\{\s*"', opening):
        return None
    for name, signature, read in _FORMATS:
        if re.search(signature, opening, re.IGNORECASE):
            parts = (part for whole in documents(text) for part in (whole if isinstance(whole, list) else [whole]))
            try:
                tables = [table for table in read(parts, title) if not table.rows.is_empty()]
            except _WRONG_SHAPE:
                raise Problem("broken_export", format=name) from None
            if not tables:
                raise Problem("empty_export", format=name)
            return tables
    return None
