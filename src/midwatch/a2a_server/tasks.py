"""Finding, listing and canceling a member's inbound tasks."""

import re
from dataclasses import dataclass
from typing import Any

from a2a.utils.errors import InvalidParamsError, TaskNotCancelableError, TaskNotFoundError
from sqlalchemy import ColumnElement, select, tuple_, update

from midwatch.a2a_server import wording
from midwatch.a2a_server.models import TERMINAL, InboundMessage, InboundTask
from midwatch.a2a_server.standing import Standing, Status, standing_of, steps_after
from midwatch.a2a_server.work import work_of
from midwatch.accounts.access import Caller
from midwatch.db.base import Transaction
from midwatch.db.database import count_rows
from midwatch.db.signals import signal
from midwatch.events.live import LOG_CHANGED
from midwatch.ids import now_ms
from midwatch.sessions import inbox
from midwatch.sessions.closing import abandon_turn
from midwatch.sessions.models import SessionRow
from midwatch.sessions.schemas import QueuedMessageRequest
from midwatch.sessions.task_lifecycle import carry_on, end_task
from midwatch.sessions.task_notes import Note
from midwatch.sessions.tree import lock_session
from midwatch.text import shorten

_PAGE_TOKEN = re.compile(r"([0-9]{1,15})-(\w+)")


@dataclass(frozen=True)
class Seen:
    """A task at one point of its session's log."""

    task: InboundTask
    seq: int
    standing: Standing
    steps: list[Status]


def find_task(tx: Transaction, caller: Caller, task_id: str, *, lock: bool = False) -> InboundTask:
    """Another member's looks like one that doesn't exist, whoever may open its session."""
    own = select(InboundTask).where(InboundTask.id == task_id, InboundTask.person_id == caller.person_id)
    task = tx.scalar(own)
    if task and lock:
        lock_session(tx, task.session_id)
        task = tx.scalar(own.with_for_update().execution_options(populate_existing=True))
    if task is None:
        raise TaskNotFoundError(f"There is no task with the id {shorten(task_id, 100)!r}.")
    return task


def see(tx: Transaction, caller: Caller, task_id: str, after_seq: int | None = None) -> Seen:
    task = find_task(tx, caller, task_id)
    work = work_of(tx, task)
    steps = [] if after_seq is None else steps_after(tx, work, after_seq)
    return Seen(task, work.session.last_seq, standing_of(tx, task, work), steps)


def record(tx: Transaction, task_id: str, seq: int, standing: Standing) -> Standing:
    """Nobody is told of an ending before it is recorded, and the first one holds."""
    status, this = standing.status, InboundTask.id == task_id
    change = update(InboundTask).where(this, InboundTask.state.not_in(TERMINAL))
    if status.state not in TERMINAL:
        change = change.where(InboundTask.seen_seq < seq)
    tx.execute(
        change.values(seen_seq=seq, state=status.state, status_at=status.at, standing=standing.model_dump_json())
    )
    kept = tx.scalar(select(InboundTask.standing).where(this))
    return Standing.model_validate_json(kept) if kept else standing


def history_of(tx: Transaction, task_id: str) -> list[dict[str, Any]]:
    query = select(InboundMessage.history).where(InboundMessage.task_id == task_id).order_by(InboundMessage.number)
    return [message for messages in tx.scalars(query) for message in messages]


def outdated(tx: Transaction, caller: Caller) -> list[Seen]:
    """The tasks whose rows are behind their logs."""
    behind = InboundTask.state.not_in(TERMINAL) & (InboundTask.seen_seq < SessionRow.last_seq)
    query = select(InboundTask.id).join(SessionRow).where(InboundTask.person_id == caller.person_id, behind)
    return [see(tx, caller, task_id) for task_id in tx.scalars(query).all()]


def page_of(
    tx: Transaction, caller: Caller, filters: list[ColumnElement[bool]], size: int, token: str
) -> tuple[list[Seen], int, str]:
    """Also gives the total and the next page's token."""
    query = select(InboundTask).where(InboundTask.person_id == caller.person_id, *filters)
    total = count_rows(tx, query)
    if token:
        if not (place := _PAGE_TOKEN.fullmatch(token)):
            raise InvalidParamsError("pageToken: give the nextPageToken of an earlier page.")
        query = query.where(tuple_(InboundTask.status_at, InboundTask.id) < (int(place[1]), place[2]))
    rows = tx.scalars(query.order_by(InboundTask.status_at.desc(), InboundTask.id.desc()).limit(size + 1)).all()
    page = [Seen(task, task.seen_seq, Standing.model_validate_json(task.standing), []) for task in rows[:size]]
    return page, total, f"{rows[size - 1].status_at}-{rows[size - 1].id}" if len(rows) > size else ""


def cancel(tx: Transaction, caller: Caller, task_id: str) -> None:
    """Unlike Stop, it leaves the context's other tasks alone, and also ends a turn that waits for a person."""
    task = find_task(tx, caller, task_id, lock=True)
    work = work_of(tx, task)
    session, standing = work.session, standing_of(tx, task, work)
    if standing.status.state in TERMINAL:
        raise TaskNotCancelableError(f"This task has ended already: it is {standing.status.state}.")
    for envelope in work.messages:
        inbox.withdraw(tx, caller, QueuedMessageRequest(session_id=session.id, invocation_id=envelope.invocation_id))
    for report in work.unread:
        report.state = "held"
    for agent in work.live_agents:
        end_task(tx, agent, "interrupted", Note.SESSION_STOPPED, "later")
    if work.has_the_turn:
        abandon_turn(tx, session)
    canceled = Status(state="canceled", at=now_ms(), text=wording.CANCELED)
    record(tx, task.id, session.last_seq, Standing(status=canceled, files=standing.files))
    signal(tx, LOG_CHANGED, session.id)
    carry_on(tx, session)
