"""A fork's own copies of the tasks that its history started. Nothing runs them there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from midwatch.agent.reports import all_reports
from midwatch.db.base import Transaction
from midwatch.events.history import presented_files
from midwatch.events.models import EventRow
from midwatch.events.store import Logged, read_events
from midwatch.events.types import Renamed, TurnEnded
from midwatch.sessions import state, task_reports
from midwatch.sessions.models import SessionRow
from midwatch.sessions.task_lifecycle import end_task, recipient_of
from midwatch.sessions.task_listing import tasks_below
from midwatch.sessions.task_models import TaskRow
from midwatch.sessions.task_notes import Note
from midwatch.sessions.tree import add_child


@dataclass(frozen=True)
class SourceTasks:
    rows: list[TaskRow]
    events: list[Logged]


def source_tasks(tx: Transaction, source: SessionRow, history: Sequence[Logged]) -> SourceTasks:
    rows = tasks_below(tx, source, TaskRow.root_invocation_id.in_({entry.invocation_id for entry in history}))
    return SourceTasks(rows, read_events(tx, source.id, EventRow.invocation_id.in_([row.id for row in rows])))


def copy_tasks(
    tx: Transaction,
    fork: SessionRow,
    tasks: SourceTasks,
    new_ids: Mapping[str, str],
    histories: Mapping[str, Sequence[Logged]],
) -> None:
    """`new_ids` gives each session's copy, and `histories` each copy's events."""
    if not tasks.rows:
        return
    state.adopt(tx, fork, tasks.events)
    copies = []
    for place, row in enumerate(tasks.rows, -len(tasks.rows)):
        task = TaskRow(**{column.key: getattr(row, column.key) for column in TaskRow.__table__.columns})
        task.root_id, task.session_id, task.seq, task.node_id = fork.id, new_ids[row.session_id], place, ""
        if row.child_session_id:
            task.child_session_id = new_ids[row.child_session_id]
            child = add_child(tx, tx.get_one(SessionRow, task.session_id), task.child_session_id, task.id)
            state.adopt(tx, child, histories[child.id])
            task.files = presented_files([entry.event for entry in histories[child.id]]) if row.files else []
            state.append(tx, child, "", [Renamed(name=state.as_name(task.description), generated=True)])
            if not row.ended_at:  # so that ending the task closes the turn that was open
                child.invocation_id = _open_turn(histories[child.id])
        tx.add(task)
        copies.append(task)

    # Whose news it is must be known before any of them is ended.
    reports = all_reports([entry.event for entry in histories[fork.id]])
    known = {report.task_id for report in reports if report.status != "running"}
    untold = [task for task in copies if task.id not in known and _is_for(tx, fork, task)]
    for task in copies:
        end_task(tx, task, "interrupted", Note.FORKED, "never")
    for task in untold:
        task_reports.post(tx, fork, task, [task_reports.report_of(task, task.result)], wakes=False)


def _is_for(tx: Transaction, fork: SessionRow, task: TaskRow) -> bool:
    return task.session_id == fork.id or (not task.ended_at and recipient_of(tx, task) is fork)


def _open_turn(history: Sequence[Logged]) -> str:
    last = history[-1]
    return "" if isinstance(last.event, TurnEnded) and last.event.outcome != "waiting" else last.invocation_id
