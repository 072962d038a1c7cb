"""The one lifecycle of subagents, background commands and monitors.

A change of state, its report and the turn that the report begins commit together, so each task reports exactly once.
Every function here needs the root session's lock.
"""

from collections.abc import Sequence
from typing import Literal

from midwatch.db.base import Transaction
from midwatch.db.signals import signal
from midwatch.events.history import latest, of_kind, presented_files
from midwatch.events.models import EventRow
from midwatch.events.store import kind_in, read_events, read_last
from midwatch.events.team_context import RemoteStatus
from midwatch.events.types import (
    Event,
    Failure,
    ModelMessage,
    TaskChanged,
    TaskProgressed,
    TaskReport,
    TaskStatus,
    UserMessage,
)
from midwatch.ids import now_ms
from midwatch.sessions import inbox, state, task_reports
from midwatch.sessions.closing import abandon_turn
from midwatch.sessions.models import SessionRow
from midwatch.sessions.task_listing import LIVE, task_of, tasks_below
from midwatch.sessions.task_models import TaskRow
from midwatch.sessions.task_notes import Note
from midwatch.sessions.tree import up_from
from midwatch.text import shorten

TASK_ENDED = "task ended"
RESULT_CHARACTERS = 30_000
ACTIVITY_CHARACTERS = 120
NOTE_CHARACTERS = 500

Telling = Literal["now", "later", "never"]
"""When the agent hears that a task has ended. Later is with its next turn."""


def announce(tx: Transaction, task: TaskRow, event: TaskChanged | TaskProgressed | None = None) -> None:
    state.append(tx, tx.get_one(SessionRow, task.root_id), task.id, [event or TaskChanged(status=task.status)])


def recipient_of(tx: Transaction, task: TaskRow) -> SessionRow:
    """Whoever started it. A finished subagent leaves its commands and monitors to the agent above."""
    above = up_from(tx, tx.get_one(SessionRow, task.session_id))
    return next(session for session in above if not session.task_id or not task_of(tx, session).ended_at)


def report(tx: Transaction, task: TaskRow, reports: Sequence[TaskReport], *, wakes: bool = True) -> None:
    session = recipient_of(tx, task)
    task_reports.post(tx, session, task, reports, wakes=wakes)
    if wakes:
        carry_on(tx, session)


def carry_on(tx: Transaction, session: SessionRow) -> None:
    """Begins the next turn of an idle session, if it has one. A subagent's task follows what its session does."""
    if not session.turn_seq:
        inbox.begin_next_turn(tx, session)
    if session.task_id:
        follow(tx, session)


def follow(tx: Transaction, child: SessionRow) -> None:
    task = task_of(tx, child)
    if not child.invocation_id and not tasks_below(tx, child, LIVE, TaskRow.kind == "agent"):
        _conclude(tx, child, task)
        return
    asked = next(iter(inbox.open_questions(tx, child)), None)
    question = asked.model_dump(mode="json") if asked else None
    awaited: TaskStatus = "awaiting_authorization" if asked and asked.needs_decision else "awaiting_input"
    status: TaskStatus = awaited if asked else "running"
    if (task.status, task.working, task.question) != (status, bool(child.turn_seq), question):
        task.status, task.working, task.question = status, bool(child.turn_seq), question
        task.asked_at = child.waiting_since
        announce(tx, task)


def note_progress(tx: Transaction, child: SessionRow, events: Sequence[Event]) -> None:
    for status in of_kind(events, RemoteStatus):
        task = task_of(tx, child)
        task.activity = shorten(
            status.text if status.state == "working" else "Unreachable. Trying again.", ACTIVITY_CHARACTERS
        )
        announce(tx, task, TaskProgressed(text=task.activity))
    for message in of_kind(events, ModelMessage):
        if message.calls:
            task = task_of(tx, child)
            task.tool_calls += len(message.calls)
            task.tokens = child.input_tokens + child.output_tokens
            task.activity = shorten(message.text, ACTIVITY_CHARACTERS) or task.activity
            announce(tx, task, TaskProgressed(text=task.activity))


def _conclude(tx: Transaction, child: SessionRow, task: TaskRow) -> None:
    start = read_last(tx, child.id, kind_in([UserMessage]))
    turn = [entry.event for entry in read_events(tx, child.id, EventRow.seq >= (start.seq if start else 0))]
    answer, failure = latest(turn, ModelMessage), latest(turn, Failure)
    task.files = presented_files(turn)
    if failure or answer is None or answer.command_reply or not answer.is_answer:
        end_task(tx, task, "failed", failure.message if failure else answer.text if answer else "")
        return
    task.result = answer.text[:RESULT_CHARACTERS]
    task.citations = [
        citation.model_dump() | {"task_id": citation.task_id or task.id}
        for citation in answer.citations
        if citation.text_end <= RESULT_CHARACTERS
    ]
    cut = answer.cut_off or task.result != answer.text
    end_task(tx, task, "completed", Note.ANSWER_CUT if cut else "")


def end_task(
    tx: Transaction,
    task: TaskRow,
    status: TaskStatus,
    note: Note | str,
    telling: Telling = "now",
    last_batch: Sequence[TaskReport] = (),
) -> None:
    """A subagent that doesn't complete takes all that it started with it."""
    if task.ended_at:
        return
    if task.child_session_id:
        child = tx.get_one(SessionRow, task.child_session_id)
        abandon_turn(tx, child)
        task.tokens = max(task.tokens, child.input_tokens + child.output_tokens)  # a fork's copy has spent none
        for below in tasks_below(tx, child, LIVE) if status != "completed" else ():
            fate: TaskStatus = "interrupted" if status == "interrupted" else "killed"
            end_task(tx, below, fate, Note.PARENT_ENDED, "never")
    if isinstance(note, Note):
        note = note.worded(tx.get_one(SessionRow, task.root_id).language)
    task.status, task.note, task.ended_at = status, shorten(note, NOTE_CHARACTERS), now_ms()
    task.working, task.question, task.activity = False, None, ""
    announce(tx, task)
    signal(tx, TASK_ENDED, [task.root_id, task.id])
    if telling != "never":
        report(tx, task, [*last_batch, task_reports.final_report(task)], wakes=telling == "now")


def stop_subagents(tx: Transaction, session: SessionRow) -> None:
    for task in tasks_below(tx, session, LIVE, TaskRow.kind == "agent"):
        end_task(tx, task, "interrupted", Note.SESSION_STOPPED, "later")


def stop_by_user(tx: Transaction, task: TaskRow) -> None:
    end_task(tx, task, "interrupted", Note.STOPPED_BY_USER)
