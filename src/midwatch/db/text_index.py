"""Which passages hold each trigram. The database keeps it up by itself: FTS5 in SQLite, and GIN in PostgreSQL."""

from sqlalchemy import ColumnElement, cast, column, func, select, table
from sqlalchemy.dialects.postgresql import TSQUERY
from sqlalchemy.orm import InstrumentedAttribute

from midwatch.db.base import Transaction

NAME = "text_index"
GRAM = 3
PADDING = " " * (GRAM - 1)
"""Ends each passage, so that its last characters begin trigrams too."""
MOST_GRAMS = 32

_INDEX = table(NAME, column("rowid"), column(NAME))
_ENTRIES = table(f"{NAME}_entries", column("term"), column("doc"))


def is_apart(name: str | None, *_: object) -> bool:
    """From the index, whose tables are in no model and no backup."""
    return not (name or "").startswith(NAME)


def grams_of(term: str) -> list[str]:
    """Some from all over it, since each more costs as much and rules out less. A shorter term stands for itself."""
    grams = list(dict.fromkeys(term[at : at + GRAM] for at in range(len(term) - GRAM + 1)))
    if len(grams) > MOST_GRAMS:
        return [grams[place * (len(grams) - 1) // (MOST_GRAMS - 1)] for place in range(MOST_GRAMS)]
    return grams or [term]


def may_hold(
    tx: Transaction, key: InstrumentedAttribute[int], text: InstrumentedAttribute[str], term: str
) -> ColumnElement[bool]:
    """True of each passage that holds the term, and of some that only hold its trigrams."""
    is_short = len(term) < GRAM
    if tx.get_bind().dialect.name == "postgresql":
        lexemes = ("'" + gram.replace("\\", "\\\\").replace("'", "''") + "'" for gram in grams_of(term))
        query = " & ".join(lexemes) + (":*" if is_short else "") + " | long"
        return func.trigrams(text).bool_op("@@")(cast(query, TSQUERY))
    if is_short:
        # As SQLite's tokenizer reads them.
        start = term.replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")
        return key.in_(select(_ENTRIES.c.doc).where(_ENTRIES.c.term.between(start, start + "\U0010ffff" * GRAM)))
    query = " AND ".join('"' + gram.replace('"', '""') + '"' for gram in grams_of(term))
    return key.in_(select(_INDEX.c.rowid).where(_INDEX.c[NAME].match(query)))
