"""Clears deleted rows out of SQLite's files. Everything here blocks."""

import logging
import sqlite3
from contextlib import closing
from pathlib import Path

from midwatch.db import text_index
from midwatch.db.base import Transaction
from midwatch.units import MEGABYTE

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 0.25
"""Writers wait while a checkpoint waits, and a reader such as a backup may take minutes."""
REWRITTEN_UP_TO = 64 * MEGABYTE
MERGE_PAGES = 50
USUAL_AUTOMERGE = 4
WORN_BYTES = 2400

_INDEX = text_index.NAME
_COMMAND = f"INSERT INTO {_INDEX} ({_INDEX}, rank) VALUES (?, ?)"
# In SQLite 3.40, but not 3.42, each merge of the whole index adds a level, and over 2,000 read as corruption.
# The record with id 10 lists them, in at least two bytes each.
_IS_WORN = f"SELECT length(block) > {WORN_BYTES} FROM {_INDEX}_data WHERE id = 10"


def merge_index(tx: Transaction, is_first_step: bool) -> bool:
    """The text index keeps a deleted row's trigrams until it is merged. One short step; True if more follow."""
    execute = tx.connection().exec_driver_sql
    before = execute("SELECT total_changes()").scalar_one()
    if is_first_step and execute(_IS_WORN).scalar():
        log.warning("The search index keeps traces of deleted sessions until `midwatch vacuum` is run.")
    else:
        execute(_COMMAND, ("merge", -MERGE_PAGES if is_first_step else MERGE_PAGES))
    more: bool = execute("SELECT total_changes()").scalar_one() - before >= MERGE_PAGES
    # Meanwhile, or some other write would be held up to do a large share of the merge.
    execute(_COMMAND, ("automerge", 0 if more else USUAL_AUTOMERGE))
    return more


def empty_log(path: Path, patience_seconds: float = PATIENCE_SECONDS) -> bool:
    """The write-ahead log keeps earlier versions of each page. False if it is in use."""
    try:
        with closing(sqlite3.connect(path, timeout=patience_seconds)) as connection:
            busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    except sqlite3.Error as error:
        log.warning("The write-ahead log was not emptied: %s", error)
        return False
    return not busy


def rewrite(path: Path, patience_seconds: float) -> bool:
    """`secure_delete` zeroes a row, but not the copy that was left when it once moved within its table."""
    with closing(sqlite3.connect(path, timeout=patience_seconds)) as connection:
        if connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [_INDEX]).fetchone():  # once migrated
            (is_worn,) = connection.execute(_IS_WORN).fetchone()
            connection.execute(_COMMAND, ("rebuild" if is_worn else "optimize", None))
            connection.commit()
        connection.execute("VACUUM")
    return empty_log(path, patience_seconds)


def scrub(path: Path) -> bool:
    """As much as a serving database can afford. False if it should be tried again."""
    return empty_log(path) and (path.stat().st_size > REWRITTEN_UP_TO or rewrite(path, PATIENCE_SECONDS))
