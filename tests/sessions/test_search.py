"""The text index and the reading of a list find the same sessions, on both databases."""

import random
from contextlib import closing

import pytest
from pydantic import SecretStr
from sqlalchemy import func, select, text

from midwatch.accounts.access import load_caller
from midwatch.accounts.provision import NewMember, provision
from midwatch.db.migrate import open_database
from midwatch.events.types import ModelMessage, Prose, Renamed
from midwatch.sessions import listing, search, state
from midwatch.sessions.models import Passage, SessionRow
from midwatch.sessions.schemas import ListSessionsRequest, NewSessionFields
from midwatch.sessions.service import create_session, delete_session
from midwatch.settings import Settings
from tests.support.crowd import COMMON_WORD, MISSING_WORD, RARE_WORD, TRACE_ID, Crowd

ALWAYS_LOOK_UP, ALWAYS_READ = 10**9, 1
AWKWARD = "ab 连接'\"\\%_:*&!()-/ß😀\x01\uffff\U0010ffff"


@pytest.fixture
def database(tmp_path, database_setting):
    url = SecretStr(database_setting.get("MIDWATCH_DATABASE_URL", ""))
    with closing(open_database(Settings.model_construct(data_dir=tmp_path, database_url=url))) as opened:
        yield opened


@pytest.fixture
def caller(database):
    with database.writing() as tx:
        owner = provision(tx, NewMember(account="a", email="owner@example.com", role="owner", team=[]), "")
        return load_caller(tx, owner.person_id)


def session_with(tx, caller, name, *replies, **fields):
    session = create_session(tx, caller, NewSessionFields(**fields))
    events = [Renamed(name=name, generated=False), *(ModelMessage(parts=(Prose(text=reply),)) for reply in replies)]
    state.append(tx, session, "inv_first", events)
    return session.id


def found(tx, caller, keyword, **fields):
    page = listing.list_sessions(tx, caller, ListSessionsRequest(app_name="ai-sre", keyword=keyword, **fields))
    return {each.session_id for each in page.sessions}


def test_the_index_finds_exactly_the_sessions_that_hold_any_piece_of_text(database, caller):
    chance = random.Random(3)

    def words(most):
        return "".join(chance.choices(AWKWARD, k=chance.randint(1, most)))

    with database.writing() as tx:
        for _ in range(30):
            session_with(tx, caller, "n" + words(8), words(3), words(60))
        passages = [(owner, folded.strip()) for owner, folded in tx.execute(select(Passage.session_id, Passage.folded))]
    pieces = [folded[at : at + length] for _, folded in passages for at, length in ((0, 1), (1, 2), (2, 4), (0, 50))]
    endings = [folded[-length:] for _, folded in passages for length in (1, 2, 3)]

    with database.reading() as tx:
        for term in sorted({each.strip() for each in (*pieces, *endings, *(words(3) for _ in range(60)))} - {""}):
            expected = {owner for owner, folded in passages if term in folded}
            assert set(tx.scalars(search.looked_up(tx, term))) == expected, term


@pytest.mark.parametrize("lookups_per_read", [ALWAYS_LOOK_UP, ALWAYS_READ])
def test_search_follows_renaming_and_deleting_and_reaches_the_end_of_a_long_reply(
    database, caller, monkeypatch, lookups_per_read
):
    monkeypatch.setattr(listing, "LOOKUPS_PER_SESSION_READ", lookups_per_read)
    chance = random.Random(4)
    varied = "".join(chr(chance.randrange(0x20000, 0x2A000)) for _ in range(100_000))
    with database.writing() as tx:
        assert found(tx, caller, "nothing yet") == set()
        renamed, doomed = (session_with(tx, caller, name, "Disk full") for name in ("First name", "Doomed"))
        quiet = session_with(tx, caller, "Quiet name", "Disk full", incognito=True)
        longest_indexed, long = (session_with(tx, caller, "Big", varied[-size:] + "end") for size in (79_995, 100_000))
    with database.writing() as tx:
        state.append(tx, tx.get_one(SessionRow, renamed), "", [Renamed(name="Second name", generated=False)])
        delete_session(tx, caller, doomed)
    with database.writing() as tx:
        later = session_with(tx, caller, "Later")

    with database.reading() as tx:
        assert found(tx, caller, "first") == found(tx, caller, "doomed") == found(tx, caller, "long") == set()
        assert found(tx, caller, "second disk") == found(tx, caller, "disk") == {renamed}
        assert (found(tx, caller, "name"), found(tx, caller, "later")) == ({renamed, quiet}, {later})
        for keyword in (varied[-2:], varied[-2:] + "end", *(varied[-at:][:5] for at in range(9, 79_995, 4000))):
            assert found(tx, caller, keyword) == {longest_indexed, long}
        assert found(tx, caller, varied[:4]) == {long}


@pytest.mark.servers
@pytest.mark.parametrize("database_setting", ["postgresql"], indirect=True)
def test_postgresql_reads_few_passages_for_a_rare_word_or_a_page_of_a_common_one(database):
    crowd = Crowd(database, originals=10)
    crowd.grow_to(600)
    with database.writing() as tx:
        tx.execute(text("ANALYZE"))
        caller, passages = load_caller(tx, crowd.reader.person_id), tx.scalar(select(func.count(Passage.id)))
    so_far = text("SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'passages'")

    for keyword, matches in {RARE_WORD: 1, MISSING_WORD: 0, TRACE_ID: 1, "zq": 0, COMMON_WORD: 1}.items():
        with database.reading() as tx:
            before = tx.scalar(so_far)
            assert len(found(tx, caller, keyword, status="all", exact_total=False, limit=1)) == matches
            assert search.SAMPLE / 2 < tx.scalar(so_far) - before < search.SAMPLE + 150 < passages / 10, keyword
