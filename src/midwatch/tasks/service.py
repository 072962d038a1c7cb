"""Reading and stopping tasks."""

from sqlalchemy import select

from midwatch.accounts.access import Caller
from midwatch.db.base import Transaction
from midwatch.db.database import count_rows
from midwatch.events.models import EventRow
from midwatch.events.store import kind_in, read_events
from midwatch.events.types import TaskProgressed
from midwatch.sessions.claims import Claim, claimed_session
from midwatch.sessions.schemas import TaskRequest
from midwatch.sessions.service import find_session
from midwatch.sessions.task_lifecycle import end_task, recipient_of, stop_by_user
from midwatch.sessions.task_listing import describe_task, describe_tasks, find_task, tasks_below
from midwatch.sessions.task_models import TaskRow
from midwatch.sessions.task_notes import Note
from midwatch.sessions.task_schemas import TaskDetail, TaskList, TimelineEntry
from midwatch.tools.spec import ToolError

TIMELINE_ENTRIES = 200


def list_tasks(tx: Transaction, caller: Caller, session_id: str) -> TaskList:
    return TaskList(tasks=describe_tasks(tasks_below(tx, find_session(tx, caller, session_id, "view"))))


def task_detail(tx: Transaction, caller: Caller, request: TaskRequest) -> TaskDetail:
    task = find_task(tx, find_session(tx, caller, request.session_id, "view"), request.task_id)
    its_progress = (EventRow.invocation_id == task.id) & kind_in([TaskProgressed])
    newest = read_events(tx, task.root_id, its_progress, newest_first=True, limit=TIMELINE_ENTRIES)
    timeline = [TimelineEntry(at=task.started_at, kind="started", text="")]
    for entry in reversed(newest):
        if isinstance(entry.event, TaskProgressed):
            timeline.append(TimelineEntry(at=entry.created_at, kind="output", text=entry.event.text))
    if task.ended_at:
        timeline.append(TimelineEntry(at=task.ended_at, kind="ended", text=task.note))
    total = count_rows(tx, select(EventRow.seq).where(EventRow.session_id == task.root_id, its_progress))
    return TaskDetail(
        task=describe_task(task),
        command=task.command,
        output_file=task.output_file,
        output_bytes=task.output_bytes,
        probed_at=task.probed_at,
        timeline=timeline,
        omitted=total - len(newest),
    )


def stop_task(tx: Transaction, caller: Caller, request: TaskRequest) -> None:
    session = find_session(tx, caller, request.session_id, "continue", lock=True, or_child=True)
    stop_by_user(tx, find_task(tx, session, request.task_id))


def stop_own_task(tx: Transaction, claim: Claim, task_id: str) -> TaskRow:
    """An agent may stop only what reports to it, or another would wait for ever."""
    session = claimed_session(tx, claim)
    for task in tasks_below(tx, session, TaskRow.id == task_id):
        if recipient_of(tx, task) is session:
            end_task(tx, task, "interrupted", Note.STOPPED_BY_AGENT, "never")
            return task
    raise ToolError(f"You have no task with the id {task_id!r}.")
