"""Clearing deleted rows out of SQLite's files."""

import random
import re
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import delete, insert, select

from midwatch.db import scrubbing
from midwatch.db.migrate import open_database
from midwatch.sessions import search
from midwatch.sessions.models import Passage
from midwatch.settings import Settings
from tests.support.crowd import COMMON_WORD, Crowd


@pytest.fixture
def settings(tmp_path):
    return Settings.model_construct(data_dir=tmp_path)


@pytest.fixture
def database(settings):
    with closing(open_database(settings)) as opened:
        yield opened


def test_scrubbing_clears_the_copies_that_moved_rows_leave_and_never_waits_out_a_reader(tmp_path):
    path, chance = tmp_path / "rows.sqlite3", random.Random(2)
    writers = [number // 20 + chance.randrange(5) for number in range(4000)]
    rows = [(owner, f"<{owner}>" + "y" * chance.choice([20, 100, 300, 900, 3000])) for owner in writers]
    gone = chance.sample(range(200), 150)

    def owners():
        return {int(each) for file in tmp_path.iterdir() for each in re.findall(rb"<(\d+)>y", file.read_bytes())}

    with closing(sqlite3.connect(path)) as writer, closing(sqlite3.connect(path)) as reader:
        writer.executescript("PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON; CREATE TABLE rows (owner, words)")
        writer.executemany("INSERT INTO rows VALUES (?, ?)", rows)
        writer.commit()
        reader.execute("BEGIN").execute("SELECT count(*) FROM rows").fetchall()
        writer.executemany("DELETE FROM rows WHERE owner = ?", [(owner,) for owner in gone])
        writer.commit()
        assert not scrubbing.empty_log(path, patience_seconds=0)
        reader.rollback()
        assert scrubbing.empty_log(path)
        assert owners() > set(writers) - set(gone)

        assert scrubbing.scrub(path)
        assert owners() == set(writers) - set(gone)


def add_passage(tx, seq, folded):
    session_id, account_id = tx.execute(select(Passage.session_id, Passage.account_id).limit(1)).one()
    tx.execute(insert(Passage).values(session_id=session_id, account_id=account_id, seq=seq, folded=folded))


def test_a_rewrite_clears_the_index_and_leaves_it_whole(database, settings):
    Crowd(database, originals=2)
    with database.writing() as tx:
        add_passage(tx, 99, "😀🙃😉")
    with database.writing() as tx:
        tx.execute(delete(Passage).where(Passage.seq == 99))
    assert scrubbing.empty_log(settings.sqlite_path)
    assert "🙃😉".encode() in settings.sqlite_path.read_bytes()

    assert scrubbing.scrub(settings.sqlite_path)

    assert "🙃😉".encode() not in settings.sqlite_path.read_bytes()
    with database.reading() as tx:
        assert len(set(tx.scalars(search.looked_up(tx, COMMON_WORD)))) == 2


def test_the_index_outlasts_more_merges_than_an_older_sqlite_has_levels_for(database, settings, caplog):
    Crowd(database, originals=1)

    with database.writing() as tx:
        for seq in range(100, 1700):
            add_passage(tx, seq, f"word {seq}")
            scrubbing.merge_index(tx, is_first_step=True)
    assert "midwatch vacuum" in caplog.text or sqlite3.sqlite_version_info >= (3, 41)
    caplog.clear()

    assert scrubbing.rewrite(settings.sqlite_path, patience_seconds=5)
    with database.writing() as tx:
        scrubbing.merge_index(tx, is_first_step=True)
        assert (len(tx.scalars(search.looked_up(tx, "word 1")).all()), caplog.text) == (800, "")
