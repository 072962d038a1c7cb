"""Log lines from any source, and how the model is told of them."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import Field

from midwatch.datasources.interface import Answer, Asking

MAX_LINES = 5000
"""Loki's default limit."""
LINES_SHOWN = 40
LINE_LENGTH = 400
PATTERNS_SHOWN = 8

LineLimit = Annotated[int, Field(ge=1, le=MAX_LINES, description="Of lines, the newest first")]

_VARIES = re.compile(r"\w*\d\w*")
_NESTING_READ = 6


@dataclass(frozen=True)
class LogLine:
    time_ms: float
    service: str
    level: str
    message: str
    trace_id: str = ""
    span_id: str = ""
    fields: Mapping[str, Any] = field(default_factory=dict)
    """Its labels, or the rest of its document."""


def flattened(document: Mapping[str, Any], prefix: str = "", depth: int = _NESTING_READ) -> dict[str, Any]:
    """With dots in its keys in place of nesting."""
    flat: dict[str, Any] = {}
    for key, value in document.items():
        if isinstance(value, dict) and depth:
            flat |= flattened(value, f"{prefix}{key}.", depth - 1)
        else:
            flat[prefix + key] = value
    return flat


def first_of(fields: Mapping[str, Any], names: Sequence[str]) -> str:
    values = (fields.get(name) for name in names)
    found = next((value for value in values if value not in (None, "", [])), "")
    return str(found[0] if isinstance(found, list) else found)


def log_answer(lines: Sequence[LogLine], asking: Asking, notes: Sequence[str]) -> Answer:
    lines = sorted(lines, key=lambda line: -line.time_ms)
    text = [f"{len(lines):,} lines {asking.span}.", *(asking.brief(note, 800) for note in notes)]
    if len(lines) > LINES_SHOWN:
        text += ["The commonest, with # for what varies:", *_patterns(lines, asking), f"The newest {LINES_SHOWN}:"]
    shown = [" ".join(filter(None, [line.service, line.level, line.message])) for line in lines[:LINES_SHOWN]]
    text += [
        f"{asking.time(line.time_ms, 'milliseconds')} {asking.brief(words, LINE_LENGTH)}"
        + (f" trace_id={asking.brief(line.trace_id, 40)}" if line.trace_id not in words[:LINE_LENGTH] else "")
        for line, words in zip(lines, shown, strict=False)
    ]
    is_cut = len(lines) > LINES_SHOWN or any(len(words) > LINE_LENGTH for words in shown)
    return Answer("\n".join(text), "".join(_as_json(line, asking) for line in lines) if is_cut else "", "jsonl")


def _patterns(lines: Sequence[LogLine], asking: Asking) -> list[str]:
    counts = Counter((line.service, _VARIES.sub("#", asking.brief(line.message, 160))) for line in lines)
    return [
        f"{count:,} × {asking.brief(service, 100)} {pattern}"
        for (service, pattern), count in counts.most_common(PATTERNS_SHOWN)
    ]


def _as_json(line: LogLine, asking: Asking) -> str:
    record = {"time": asking.time(line.time_ms, "milliseconds"), "service": line.service, "level": line.level}
    return json.dumps(record | {"message": line.message, "fields": line.fields}, ensure_ascii=False) + "\n"
