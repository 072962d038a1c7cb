"""Reads JSON lines, or one JSON document that holds a list of records."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Any

import polars as pl
from pydantic_core import from_json

from midwatch.triage.reading.fields import find_roles
from midwatch.triage.reading.lines import first_lines, line_batches
from midwatch.triage.reading.records import Records
from midwatch.triage.wording import Problem

_BATCH = 10_000
_LINES_SEARCHED = 50
_LINE_LENGTH_KEPT = 600
_NESTING_READ = 3
_MAX_FIELDS = 200

_Record = dict[str, Any]


def read_json(text: str) -> Records | None:
    """None if the text is not JSON."""
    head = [line for line in first_lines(text, _LINES_SEARCHED) if line.strip()]
    objects = sum(_parse_line(line) is not None for line in head)
    opening = "".join(text[:1000].split())
    if len(head) > 1 and objects * 3 >= len(head) and not opening.startswith("[{"):
        return _tabulate(line_batches(text))
    if opening.startswith(('{"', "[{")):
        lines = (json.dumps(record, ensure_ascii=False) for record in _document_records(text))
        whole = (line.encode(errors="replace").decode() for line in lines)
        return _tabulate(iter(lambda: list(islice(whole, _BATCH)), []))
    return None


def _parse_line(line: str) -> _Record | None:
    try:
        record = from_json(line.rstrip(","), cache_strings="keys")
    except ValueError:
        return None
    return record if isinstance(record, dict) else None


def documents(text: str) -> Iterator[Any]:
    """One document, or several in a row: a line each, or indented as jq prints them."""
    decoder = json.JSONDecoder()
    position = 0
    while position < len(text):
        if text[position].isspace():
            position += 1
            continue
        try:
            document, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            raise Problem("broken_json", line=getattr(error, "lineno", 1)) from None
        yield document


def _document_records(text: str) -> Iterator[_Record]:
    for whole in documents(text):
        document = whole
        if isinstance(document, dict) and "time" not in find_roles(document):
            document = next((value for value in document.values() if isinstance(value, list)), document)
        yield from (item for item in (document if isinstance(document, list) else [document]) if isinstance(item, dict))


def _tabulate(batches: Iterable[list[str]]) -> Records:
    frames = []
    names: set[str] = set()
    left_out = 0
    for batch in batches:
        lines = list(filter(None, map(str.strip, batch)))
        records = list(map(_parse_line, lines))
        kept = [line[:_LINE_LENGTH_KEPT] for line, record in zip(lines, records, strict=True) if record is not None]
        left_out += len(lines) - len(kept)
        columns = _known_fields([record for record in records if record is not None])
        names |= columns.keys()
        if len(names) > _MAX_FIELDS:
            raise Problem("unknown_fields")
        frames.append(pl.DataFrame({"": kept, **columns}, schema=dict.fromkeys(["", *columns], pl.String)))
    if not names:
        raise Problem("unknown_fields")
    cells = pl.concat(frames, how="diagonal")
    return Records(cells[sorted(names)], lines=cells[""], left_out=left_out)


def _known_fields(records: list[_Record]) -> dict[str, list[str | None]]:
    """Columns named by role, since one file may mix loggers that say "msg" and "message"."""
    if dict in set(map(type, chain.from_iterable(map(dict.values, records)))):
        records = [_flatten(record, "", _NESTING_READ) for record in records]
    by_keys: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
    for at, keys in enumerate(map(tuple, records)):
        by_keys[keys].append(at)
    columns: defaultdict[str, list[str | None]] = defaultdict(lambda: [None] * len(records))
    for keys, places in by_keys.items():
        for name, key in _keys_to_keep(keys)[: _MAX_FIELDS + 1]:
            column = columns[name]
            for at in places:
                if (value := records[at][key]) is not None:
                    column[at] = str(value)
        if len(columns) > _MAX_FIELDS:
            raise Problem("unknown_fields")
    return {name: column for name, column in columns.items() if any(each is not None for each in column)}


@lru_cache(maxsize=1024)
def _keys_to_keep(keys: tuple[str, ...]) -> list[tuple[str, str]]:
    by_last_part = {key.rpartition(".")[2]: key for key in reversed(keys) if not key.endswith((".id", ".name"))}
    roles = {role: by_last_part[part] for role, part in find_roles(by_last_part).items()} | find_roles(keys)
    if roles.keys().isdisjoint({"message", "value", "status", "trace_id", "span_id", "level", "error"}):
        # A row of metrics, each under its own name.
        return [(key, key) for key in keys if key]
    # The duration keeps its own name, which holds its unit.
    return [(key.rpartition(".")[2] if role == "duration" else role, key) for role, key in roles.items()]


def _flatten(record: _Record, prefix: str, depth: int) -> _Record:
    flat: _Record = {}
    for key, value in record.items():
        if not isinstance(value, dict):
            flat[prefix + key] = value
        elif depth:
            flat |= _flatten(value, f"{prefix}{key}.", depth - 1)
    return flat
