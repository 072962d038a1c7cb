"""What ten times the data costs, in steps of SQLite's virtual machine, which no other program can disturb."""

import asyncio
from contextlib import closing
from itertools import product

import pytest
from pydantic import SecretStr
from sqlalchemy import event, select, text, update

from midwatch.accounts.access import load_caller
from midwatch.accounts.auth import Credential
from midwatch.db.base import Base
from midwatch.db.blobs import Blobs
from midwatch.db.migrate import open_database
from midwatch.features import feature_modules
from midwatch.ids import token_digest
from midwatch.runtimes.models import EnvironmentRow
from midwatch.sessions import listing, schemas
from midwatch.sessions.export import export
from midwatch.sessions.fork import fork
from midwatch.sessions.listing import list_sessions
from midwatch.sessions.models import Mark, Passage, SessionRow
from midwatch.sessions.service import create_session, delete_session
from midwatch.sessions.snapshot import session_page
from midwatch.settings import Settings
from tests.support.crowd import CHINESE_WORD, COMMON_WORD, MISSING_WORD, RARE_WORD, Crowd
from tests.support.long_session import seed_turns


def request(**filters):
    return schemas.ListSessionsRequest(app_name="ai-sre", **filters)


class Meter:
    def __init__(self, folder):
        self.settings = Settings.model_construct(data_dir=folder)
        self.database = open_database(self.settings)
        self.crowd = Crowd(self.database, originals=10)
        with self.database.reading() as tx:
            self.reader = load_caller(tx, self.crowd.reader.person_id)
            self.newcomer = load_caller(tx, self.crowd.newcomer.person_id)
        self._steps = self.statements = 0

    def _step(self):
        self._steps += 1

    def _watch(self, _connection, cursor, statement, *_):
        self.statements += 1
        # An exact total has to pass each session that it counts.
        cursor.connection.set_progress_handler(None if "count(*)" in statement else self._step, 1)

    def steps(self, work):
        self._steps = self.statements = 0
        event.listen(self.database.engine, "before_cursor_execute", self._watch)
        work()
        event.remove(self.database.engine, "before_cursor_execute", self._watch)
        self.database.engine.dispose()
        return self._steps

    def listing(self, caller=None, **filters):
        return self.steps(
            lambda: asyncio.run(self.database.read(list_sessions, caller or self.reader, request(**filters)))
        )

    def session(self, events):
        database, caller, forks = self.database, self.reader, []
        with database.writing() as tx:
            session = create_session(tx, caller, schemas.NewSessionFields())
            seed_turns(tx, session, events)
        with database.writing() as tx:  # or a job may be the one that pays for a share of the index's merging
            tx.execute(text("INSERT INTO text_index (text_index) VALUES ('optimize')"))

        async def exporting():
            credential = Credential(token_digest(self.crowd.reader.app_key), is_key=True)
            chunks = [chunk async for chunk in export(database, credential, session, "", with_subagents=True)]
            assert b'"type": "error"' not in b"".join(chunks)

        async def forking():
            wish = schemas.ForkRequest(session_id=session.id, team_id=0, environment_kind="auto")
            forks.append(await fork(database, Blobs(self.settings), caller, wish))

        jobs = {
            "get": lambda: database.read(
                session_page, caller, schemas.GetSessionRequest(session_id=session.id, limit=20)
            ),
            "export": exporting,
            "fork": forking,
            "delete": lambda: database.write(delete_session, caller, forks[0]),
        }
        return {name: self.steps(lambda job=job: asyncio.run(job())) for name, job in jobs.items()}


@pytest.fixture
def meter(tmp_path):
    meter = Meter(tmp_path)
    with closing(meter.database):
        yield meter


def grown(before, after, most):
    return {name: (before[name], after[name]) for name in before if after[name] > before[name] * most}


@pytest.mark.servers
def test_more_sessions_make_no_page_and_no_other_session_dearer(meter):
    def costs(size):
        meter.crowd.grow_to(size)
        return {
            **{
                f"{orderby} {asc} {scope}": meter.listing(orderby=orderby, asc=asc, scope=scope, limit=1)
                for orderby, asc, scope in product(("created_at", "updated_at"), (True, False), ("all", "personal"))
            },
            "one team": meter.listing(team_ids=meter.crowd.reader.team_ids[:1], limit=2),
            "waiting": meter.listing(needs_input=True),
            "incident": meter.listing(incident_id="inc_1"),
            "rare word": meter.listing(keyword=RARE_WORD),
            "rare and common words": meter.listing(keyword=f"{COMMON_WORD} {RARE_WORD}"),
            "missing word": meter.listing(keyword=MISSING_WORD),
            "missing Chinese word": meter.listing(keyword="磁盘"),
            "common word": meter.listing(keyword=COMMON_WORD, exact_total=False, limit=2),
            "newcomer's common word": meter.listing(meter.newcomer, keyword=COMMON_WORD),
            "newcomer": meter.listing(meter.newcomer),
            "newcomer's search": meter.listing(meter.newcomer, keyword=MISSING_WORD),
            **meter.session(events=8),
        }

    assert grown(costs(150), costs(1500), most=1.5) == {}


@pytest.mark.servers
def test_more_events_make_a_page_no_dearer_and_a_copy_dearer_in_proportion(meter):
    short, long = meter.session(events=40), meter.session(events=400)

    assert grown(short, long, most=11) == {}
    assert long["get"] < short["get"] * 1.1


@pytest.mark.servers
def test_a_page_takes_no_query_for_each_row(meter):
    meter.crowd.grow_to(300)
    with meter.database.writing() as tx:
        owner = {"account_id": meter.reader.account_id, "team_id": 0, "created_by": meter.reader.person_id}
        tx.add(EnvironmentRow(id="env_1", name="bastion", kind="byoc", **owner))
        tx.execute(update(SessionRow).values(environment_kind="byoc", environment_id="env_1"))

    meter.listing(keyword=COMMON_WORD, include_subagent_sessions=True, limit=50)

    assert meter.statements <= 13


def test_every_key_that_points_at_a_session_has_an_index():
    feature_modules("models")
    keys = [key for table in Base.metadata.tables.values() for key in table.foreign_keys]
    tables = {SessionRow.__table__}
    while (
        more := {key.parent.table for key in keys if key.column.table in tables and key.ondelete == "CASCADE"} - tables
    ):
        tables |= more

    def is_indexed(key):
        table = key.parent.table
        lookups = [*table.indexes, *(table.constraints - table.foreign_key_constraints)]
        return any(each.columns.keys()[0] in key.constraint.column_keys for each in lookups if each.columns)

    assert [str(key.parent) for key in keys if key.column.table in tables and not is_indexed(key)] == []


def plainly_listed(sessions, texts, pins, caller, wish):
    def is_listed(row):
        own, asked_for = row.person_id == caller.person_id, row.team_id in wish.team_ids
        in_reach = own or row.team_id in caller.team_ids or (caller.is_admin and asked_for)
        return (
            (in_reach or (row.id in pins and row.team_id))
            and not row.unlisted
            and (own or not row.incognito)
            and (asked_for or not wish.team_ids)
            and wish.scope in ("all", "team" if row.team_id else "personal")
            and wish.status in ("all", "archived" if row.archived_at else "active")
            and (wish.include_subagent_sessions or not row.root_id)
            and (row.waiting_since or not wish.needs_input)
            and wish.incident_id in ("", row.incident_id)
            and all(word in texts[row.id] for word in wish.keyword.split())
        )

    rows = sorted(
        filter(is_listed, sessions), key=lambda row: (getattr(row, wish.orderby), row.id), reverse=not wish.asc
    )
    return [row.id for row in sorted(rows, key=lambda row: row.id not in pins)]


@pytest.mark.servers
def test_pages_and_totals_are_those_of_a_plain_filter_and_sort(tmp_path, database_setting, monkeypatch):
    url = SecretStr(database_setting.get("MIDWATCH_DATABASE_URL", ""))
    with closing(open_database(Settings.model_construct(data_dir=tmp_path, database_url=url))) as database:
        crowd = Crowd(database, originals=10)
        crowd.grow_to(300)
        with database.writing() as tx:
            caller = load_caller(tx, crowd.reader.person_id)
            sessions = tx.scalars(select(SessionRow).order_by(SessionRow.created_at)).all()
            for n, row in enumerate(sessions):
                row.unlisted, row.incognito, row.waiting_since = n % 13 == 0, n % 11 == 0, int(n % 3 == 0)
                row.incident_id, row.updated_at = f"inc_{n % 2}", 1 + n % 7
                if n % 17 == 0:
                    tx.merge(
                        Mark(session_id=row.id, person_id=caller.person_id, account_id=row.account_id, pinned_at=1)
                    )
            pins = set(tx.scalars(select(Mark.session_id).where(Mark.pinned_at > 0)))
            texts = {row.id: "" for row in sessions}
            for session_id, folded in tx.execute(select(Passage.session_id, Passage.folded)):
                texts[session_id] += f"\n{folded}"
        teams = sorted({row.team_id for row in sessions} - {0})
        keywords = (COMMON_WORD, RARE_WORD, MISSING_WORD, CHINESE_WORD, f"cart {COMMON_WORD}")
        for filters in (
            {},
            {"orderby": "created_at", "asc": True},
            {"scope": "personal", "status": "all"},
            {"scope": "team", "include_subagent_sessions": True},
            {"status": "archived"},
            {"team_ids": teams[1:3]},
            {"team_ids": teams, "scope": "personal"},
            {"needs_input": True},
            {"needs_input": True, "incident_id": "inc_1"},
            *({"keyword": keyword} for keyword in keywords),
            {"keyword": "cart", "orderby": "created_at", "asc": True, "team_ids": teams[1:3]},
            {"keyword": "cart", "needs_input": True, "include_subagent_sessions": True},
        ):
            expected = plainly_listed(sessions, texts, pins, caller, request(**filters))
            # Teams apart and together, and a search by reading the list and by the index.
            for p, exact, (teams_apart, lookups) in product((1, 2, 5), (True, False), ((12, 1), (0, 10**9))):
                monkeypatch.setattr(listing, "TEAMS_APART", teams_apart)
                monkeypatch.setattr(listing, "LOOKUPS_PER_SESSION_READ", lookups)
                with database.reading() as tx:
                    page = list_sessions(tx, caller, request(p=p, limit=8, exact_total=exact, **filters))
                ids, total = [each.session_id for each in page.sessions], len(expected[: None if exact else p * 8 + 1])
                assert (ids, page.total) == (expected[p * 8 - 8 : p * 8], total), (filters, p, exact, lookups)
