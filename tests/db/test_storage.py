"""The schema and the log, on both databases."""

from unittest.mock import Mock

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.operations import Operations
from pydantic import SecretStr
from sqlalchemy import Text, delete, select, update
from sqlalchemy.exc import IntegrityError

from midwatch.accounts.access import load_caller
from midwatch.accounts.models import Account, Team
from midwatch.accounts.provision import NewMember, provision
from midwatch.db import text_index
from midwatch.db.base import Base
from midwatch.db.migrate import changing_schema, open_database
from midwatch.db.remembering import remembered
from midwatch.errors import MidwatchError
from midwatch.events.journal import JournalClosed
from midwatch.events.store import read_events
from midwatch.events.types import ModelMessage, Prose, ToolResult
from midwatch.features import feature_modules
from midwatch.sessions import claims, inbox, state
from midwatch.sessions.models import SessionRow
from midwatch.sessions.schemas import MessageRequest
from midwatch.settings import Settings
from tests.support.turns import running_turn

RESULT = ToolResult(call_id="call_1", name="bash", status="ok", output="done")


@pytest.fixture
def settings(tmp_path, database_setting):
    url = SecretStr(database_setting.get("MIDWATCH_DATABASE_URL", ""))
    return Settings.model_construct(data_dir=tmp_path / "a folder? 100%", database_url=url)


@pytest.fixture
def database(settings):
    opened = open_database(settings)
    yield opened
    opened.close()


@pytest.fixture
def claim(database, settings):
    with database.writing() as tx:
        owner = provision(tx, NewMember(account="a", email="owner@example.com", role="owner", team=[]), "")
        sent = inbox.send(tx, load_caller(tx, owner.person_id), MessageRequest(query="Go"), settings, lambda *_: [])
        return claims.claim_turn(tx, running_turn(tx, sent.session_id))


def stored(database, claim):
    with database.reading() as tx:
        return [entry for entry in read_events(tx, claim.turn.session_id) if entry.seq > claim.turn_last_seq]


def test_the_migrations_build_exactly_the_tables_in_the_code(database):
    feature_modules("models")
    with database.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": text_index.is_apart})
        assert compare_metadata(context, Base.metadata) == []


def test_every_row_belongs_to_an_account():
    feature_modules("models")
    loose = {name for name, table in Base.metadata.tables.items() if "account_id" not in table.c}

    assert loose == {"accounts", "nodes", "key_check", "node_addresses", "revision", "setup_links", "password_attempts"}


def test_a_database_from_a_newer_release_is_refused(database, settings):
    with database.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")

    with pytest.raises(MidwatchError, match="newer Midwatch"):
        open_database(settings)


def test_the_database_itself_refuses_a_second_result_for_a_call(database, claim):
    with database.writing() as tx:
        last_seq = claims.append_to_turn(tx, claim, claim.turn_last_seq, [RESULT])

    with pytest.raises(IntegrityError), database.writing() as tx:
        claims.append_to_turn(tx, claim, last_seq, [RESULT])

    with database.reading() as tx:
        assert tx.get_one(SessionRow, claim.turn.session_id).last_seq == last_seq


def test_a_worker_that_lost_its_turn_can_neither_append_nor_end_it(database, claim):
    with database.writing() as tx:
        claims.claim_turn(tx, claim.turn)

    with pytest.raises(JournalClosed), database.writing() as tx:
        claims.append_to_turn(tx, claim, claim.turn_last_seq, [RESULT])
    with database.writing() as tx:
        claims.end_turn(tx, claim.turn, claim.epoch)

    assert stored(database, claim) == []


def test_an_append_repeated_after_a_lost_commit_is_stored_once(database, claim):
    for _ in range(2):
        with database.writing() as tx:
            claims.append_to_turn(tx, claim, claim.turn_last_seq, [ModelMessage(parts=(Prose(text="Once."),))])

    assert len(stored(database, claim)) == 1


def test_order_comes_from_the_integer_and_not_the_clock(database, claim, monkeypatch):
    last_seq = claim.turn_last_seq
    for text, clock in (("first", 500), ("second", 500), ("third", 100)):
        monkeypatch.setattr(state, "now_ms", lambda clock=clock: clock)
        with database.writing() as tx:
            last_seq = claims.append_to_turn(tx, claim, last_seq, [ModelMessage(parts=(Prose(text=text),))])

    assert [entry.event.text for entry in stored(database, claim)] == ["first", "second", "third"]


def test_what_is_remembered_follows_each_kind_of_change_from_another_process(database, settings, claim):
    def team_names(tx):
        queries.append(tx)
        return list(tx.scalars(select(Team.name)))

    other, account, queries = open_database(settings), claim.account_id, []
    changes = [
        (lambda tx: tx.add(Team(account_id=account, name="a")), ["a"]),
        (lambda tx: tx.execute(update(Team).values(name="b")), ["b"]),
        (lambda tx: tx.execute(delete(Account)), []),  # by its foreign key
    ]
    for number, (change, expected) in enumerate(changes):
        with other.writing() as tx:
            change(tx)
        for _ in range(2):
            with database.reading() as tx:
                assert remembered(tx, team_names) == expected
            with other.writing() as tx:
                tx.execute(update(SessionRow).values(name=f"busy {number}"))
        assert len(queries) == number + 1
    other.close()


@pytest.mark.anyio
async def test_a_recalled_answer_follows_another_process_and_on_sqlite_needs_no_transaction(
    database, settings, claim, monkeypatch
):
    def team_names(tx, account_id):
        return list(tx.scalars(select(Team.name).filter_by(account_id=account_id).order_by(Team.name)))

    other, names, reading = open_database(settings), [], Mock(wraps=database.reading)
    monkeypatch.setattr(database, "reading", reading)
    for name in "ab":
        with other.writing() as tx:
            tx.add(Team(account_id=claim.account_id, name=name))
        names.append(name)
        for _ in range(3):
            assert await database.recall(team_names, claim.account_id) == names
    assert await database.recall(team_names, claim.account_id + 1) == []
    assert reading.call_count == (3 if database.is_sqlite else 7)
    other.close()


def test_a_table_that_changes_unnoticed_is_never_remembered(database):
    with database.reading() as tx, pytest.raises(TypeError, match="from sessions can't be remembered"):
        remembered(tx, lambda tx: tx.scalar(select(SessionRow.id)))
    with database.reading() as tx:
        assert tx.scalar(select(SessionRow.id)) is None


def test_a_migration_that_makes_a_table_anew_keeps_what_hangs_on_it(database, claim):
    with changing_schema(database) as connection:
        operations = Operations(MigrationContext.configure(connection))
        with operations.batch_alter_table("sessions") as sessions:
            sessions.alter_column("name", existing_type=Text, nullable=True)

    with database.writing() as tx:
        assert read_events(tx, claim.turn.session_id)
        tx.execute(delete(SessionRow))
        assert read_events(tx, claim.turn.session_id) == []
