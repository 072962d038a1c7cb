"""Deleting by age, and what is left of a deleted session."""

from contextlib import closing
from unittest.mock import AsyncMock, Mock

import psycopg
import pytest
from sqlalchemy import select, text

from midwatch.accounts.access import load_caller
from midwatch.db import scrubbing
from midwatch.db.blobs import Blobs
from midwatch.db.migrate import open_database
from midwatch.events.types import ModelMessage, Prose
from midwatch.ids import DAY_MS, now_ms
from midwatch.sessions import state
from midwatch.sessions.erasure import Eraser
from midwatch.sessions.erasure_models import Erasure
from midwatch.sessions.models import SessionRow
from midwatch.sessions.schemas import NewSessionFields
from midwatch.sessions.service import create_session, delete_session
from midwatch.settings import Settings
from tests.support.alerts import alert, deliver, kinds
from tests.support.api import answers
from tests.support.automations import new_rule, run_now, runs_of
from tests.support.crowd import Crowd
from tests.support.files import download, present, publish
from tests.support.furnished import all_rows
from tests.support.script import Hold, say
from tests.support.server import run_midwatch
from tests.support.tasks import await_reports, await_tasks, cast, dispatch
from tests.support.waiting import eventually

CANARY = "canary7f3a9c"


def traces(server):
    """Every table and file that holds the canary."""
    found = [name for name, rows in all_rows(server).items() if CANARY in rows]
    if url := server.environment.get("MIDWATCH_DATABASE_URL"):
        with psycopg.connect(url) as connection:
            tables = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'dbos'").fetchall()
            found += [t for (t,) in tables if CANARY in repr(connection.execute(f"TABLE dbos.{t}").fetchall())]
    for path in server.data_dir.rglob("*"):
        try:
            found += [path.name] * (CANARY in path.name or CANARY.encode() in path.read_bytes())
        except OSError:  # a folder, or just deleted
            continue
    return found


def marked_session(api, model):
    """An automation's, with the canary in its answer, a message, files, its workspace, feedback and a subagent."""
    model.script(say(f"It is {CANARY}."))
    session_id = run_now(api, new_rule(api)["rule_id"])["session_id"]
    api.ask(f"About {CANARY}", {f"{CANARY}.log": CANARY * 2000}, session_id)
    present(api, model, {"report.md": CANARY}, session_id)
    api.call("feedback/create", session_id=session_id, rating="dislike", comment=CANARY)
    model.script(dispatch(CANARY))
    api.send(session_id, "delegate")
    await_reports(api, session_id, 1)
    return session_id


@pytest.mark.servers
def test_a_deleted_session_leaves_no_trace_even_if_the_server_dies_at_the_commit(start_server, model, database_setting):
    server = start_server(**database_setting, **model.environment)
    api = server.member()
    kept, files = present(api, model, {"kept.md": "Kept"})
    session_id = marked_session(api, model)
    assert {"events", "automation_runs", "tasks", "report.md"} <= set(traces(server))

    api.call("session/delete", session_id=session_id)
    assert [each for each in traces(server) if each != "midwatch.sqlite3"] == []

    session_id = marked_session(api, model)
    server.kill()
    with server.database() as database, database.writing() as tx:
        delete_session(tx, load_caller(tx, api.member.person_id), session_id)
        tx.flush()
        tx.execute(text("UPDATE erasures SET created_at = 1"))
    assert "report.md" in traces(server)
    # As if another node had deleted it while this one was away.
    (orphan := server.workspace(f"s_{'0' * 24}")).mkdir(parents=True)
    (orphan / "left").write_text(CANARY)
    server.start()

    def finished():
        with server.database() as database, database.reading() as tx:
            return not tx.scalar(select(Erasure.id)) and not orphan.exists()

    eventually(finished, "the erasure to be finished")
    assert traces(server) == []
    assert (download(api, files["kept.md"]["file_id"]), server.workspace(kept).exists()) == (b"Kept", True)


@pytest.mark.servers
def test_vacuum_works_beside_a_server_and_names_a_missing_database(start_server, tmp_path):
    server = start_server()
    api = server.member()

    assert "The database now takes" in run_midwatch("vacuum", **server.environment).stdout
    assert api.new_session()
    assert "There is no database" in run_midwatch("vacuum", MIDWATCH_DATA_DIR=tmp_path / "none").stderr


@pytest.mark.servers
def test_only_what_is_old_and_over_is_deleted_and_only_once_it_is_set(start_server, model, database_setting):
    server, hold = start_server(**database_setting, **model.environment), Hold()
    api = server.member()
    old, files = present(api, model, {"report.md": "Published"})
    artifact = publish(api, files["report.md"])
    many = [api.new_session() for _ in range(12)]
    rule_id = new_rule(api)["rule_id"]
    run_now(api, rule_id)
    resolved = deliver(api, alert(alertname="Over"))
    bound = api.new_session(incident_id=resolved)
    deliver(api, alert(alertname="Over", end=1))
    still_open = deliver(api, alert("a"), alert("b"))
    deliver(api, alert("a", end=1), alert("b"))
    change_id = api.call("change/create", title="Deploy")["change_id"]
    api.call("incident/link-change", incident_id=still_open, change_id=change_id)
    held = say("Late.", holds={0: hold})
    cast(model, running=[held], parent=[dispatch("child")], child=[held])
    running, parent = api.new_session(), api.new_session()
    api.send(running, "running")
    api.send(parent, "parent")
    await_tasks(api, parent, "running")
    eventually(lambda: not api.get(parent)["session"]["current_turn_started_at"], "the parent's own turn to end")
    aged = {"sessions": "updated_at", "incidents": "resolved_at", "alerts": "changed_at", "changes": "at"}
    with server.database() as database, database.writing() as tx:
        for table, column in (aged | {"automation_runs": "ended_at", "audit": "created_at"}).items():
            tx.execute(text(f"UPDATE {table} SET {column} = {column} - {31 * DAY_MS} WHERE {column} > 0"))
        tx.execute(text(f"UPDATE sessions SET updated_at = {now_ms() - 29 * DAY_MS} WHERE id = '{bound}'"))
    recent_run = run_now(api, rule_id)
    recent = deliver(api, alert(alertname="Recent", end=1), alert("c", alertname="Recent"))
    server.kill()
    assert api.through(server.start()).settle(old)

    server.kill()
    server.environment |= {f"MIDWATCH_KEEP_{x}_DAYS": 30 for x in ("SESSIONS", "INCIDENTS", "ALERTS", "RUNS", "AUDIT")}
    api = api.through(server.start())

    def listed(noun, items, key, **fields):
        return {each[key] for each in api.call(f"{noun}/list", **fields)[items]}

    eventually(lambda: min(listed("audit", "entries", "created_at"), default=now_ms()) > now_ms() - DAY_MS, "pruning")
    eventually(lambda: not (server.data_dir / "files/sessions" / old).exists(), "the files to go")
    assert all(api.get(each) for each in (bound, running, parent, recent_run["session_id"]))
    assert {api.error("session/get", session_id=each)[0] for each in (old, *many)} == {"ResourceNotFound"}
    assert listed("incident", "incidents", "incident_id") == {still_open, recent}
    assert len(listed("alert", "alerts", "alert_id", incident_id=still_open)) == 1
    assert (api.call("incident/get", incident_id=still_open)["changes"], len(kinds(api, still_open)) > 1) == ([], True)
    assert [run["run_id"] for run in runs_of(api, rule_id)] == [recent_run["run_id"]]
    assert download(api, artifact["file_id"]) == b"Published"
    assert answers(api.ask("Its incident is gone", session_id=bound)) == ["Noted."]


@pytest.mark.anyio
async def test_a_database_too_large_to_rewrite_has_its_index_merged_between_other_writes(tmp_path, monkeypatch):
    settings, steps, merge_index = Settings.model_construct(data_dir=tmp_path), [], scrubbing.merge_index

    def say_in(tx, session_id, words):
        state.append(tx, tx.get_one(SessionRow, session_id), "inv_first", [ModelMessage(parts=(Prose(text=words),))])

    def merge_after_a_write(tx, is_first_step):
        steps.append(is_first_step)
        say_in(tx, kept, "Meanwhile")
        return merge_index(tx, is_first_step)

    monkeypatch.setattr(scrubbing, "REWRITTEN_UP_TO", 0)
    monkeypatch.setattr(scrubbing, "MERGE_PAGES", 20)
    monkeypatch.setattr(scrubbing, "merge_index", merge_after_a_write)
    with closing(open_database(settings)) as database:
        crowd = Crowd(database, originals=2)
        crowd.grow_to(150)
        with database.writing() as tx:
            caller = load_caller(tx, crowd.reader.person_id)
            kept, doomed = (create_session(tx, caller, NewSessionFields()).id for _ in range(2))
            say_in(tx, doomed, "😀🙃😉")
        with database.writing() as tx:
            delete_session(tx, caller, doomed)
            tx.flush()
            tx.execute(text("UPDATE erasures SET created_at = 1"))

        eraser = Eraser(Mock(database=database, settings=settings, blobs=Blobs(settings)), AsyncMock())
        with database.reading() as backup:
            assert backup.scalar(select(Erasure.id))
            await eraser.sweep()
            assert steps == []
        await eraser.sweep()

        with database.reading() as tx:
            blocks = b"".join(tx.scalars(text("SELECT block FROM text_index_data")))
            assert (len(steps) > 2, "🙃😉".encode() in blocks, tx.scalar(select(Erasure.id))) == (True, False, None)
            assert tx.scalar(text("SELECT v FROM text_index_config WHERE k = 'automerge'")) == 4
