"""Gives each service one name, where files or rows spell it in several ways."""

import unicodedata
from collections import Counter

import polars as pl

from midwatch.triage.telemetry import Kind

_COLUMNS = ("service", "caller", "callee")


def with_one_spelling(frames: dict[Kind, pl.DataFrame]) -> dict[Kind, pl.DataFrame]:
    """The commonest spelling wins, so that a typed call graph joins the metrics that it describes."""
    uses: Counter[str] = Counter()
    for rows in frames.values():
        for column in rows.select(pl.selectors.by_name(_COLUMNS, require_all=False)):
            uses.update(dict(column.drop_nulls().value_counts().iter_rows()))
    chosen: dict[str, str] = {}
    changes = {}
    for name in sorted(uses, key=lambda name: (-uses[name], name)):
        spelling = chosen.setdefault(unicodedata.normalize("NFKC", name).casefold().strip(" ."), name)
        if spelling != name:
            changes[name] = spelling
    if not changes:
        return frames
    respelled = pl.selectors.by_name(_COLUMNS, require_all=False).replace(changes)
    return {kind: rows.with_columns(respelled) for kind, rows in frames.items()}
