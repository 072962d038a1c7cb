"""Finding and describing a session's tasks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, select

from midwatch.db.base import Transaction
from midwatch.errors import InvalidParameter, ResourceNotFound
from midwatch.sessions.models import SessionRow
from midwatch.sessions.task_models import TaskRow
from midwatch.sessions.task_schemas import TaskInfo
from midwatch.sessions.tree import root_of

SUMMARY_CHARACTERS = 200

LIVE = TaskRow.ended_at == 0


def _is_below(task: TaskRow, session: SessionRow) -> bool:
    return task.root_id == session.id or (task.root_id == session.root_id and session.task_id in task.lineage)


def tasks_below(tx: Transaction, session: SessionRow, *conditions: ColumnElement[bool]) -> list[TaskRow]:
    """What it and its subagents started, oldest first."""
    query = select(TaskRow).where(TaskRow.root_id == (session.root_id or session.id), *conditions)
    return [task for task in tx.scalars(query.order_by(TaskRow.seq)) if _is_below(task, session)]


def find_task(tx: Transaction, session: SessionRow, task_id: str) -> TaskRow:
    for task in tasks_below(tx, session, TaskRow.id == task_id):
        return task
    raise ResourceNotFound(f"This session has no task with the id {task_id!r}.")


def session_of_task(tx: Transaction, session: SessionRow, task_id: str) -> SessionRow:
    task = find_task(tx, root_of(tx, session), task_id)
    if not task.child_session_id:
        raise InvalidParameter("task_id: this task is not a subagent.")
    return tx.get_one(SessionRow, task.child_session_id)


def task_of(tx: Transaction, child: SessionRow) -> TaskRow:
    return tx.get_one(TaskRow, (child.root_id, child.task_id))


@dataclass(frozen=True)
class Activity:
    """Of a session and all that is below it."""

    running: bool
    asked_at: int
    standing_tasks: int


def activities(tx: Transaction, sessions: Sequence[SessionRow]) -> list[Activity]:
    root_ids = {session.root_id or session.id for session in sessions}
    live = tx.scalars(select(TaskRow).where(LIVE, TaskRow.root_id.in_(root_ids))).all()
    return [_activity(session, [task for task in live if _is_below(task, session)]) for session in sessions]


def _activity(session: SessionRow, live: Sequence[TaskRow]) -> Activity:
    return Activity(
        running=bool(session.turn_seq) or any(task.working for task in live),
        asked_at=max([session.waiting_since, *(task.asked_at for task in live)]),
        standing_tasks=sum(task.kind != "agent" for task in live),
    )


def describe_task(task: TaskRow) -> TaskInfo:
    summary = task.result[:SUMMARY_CHARACTERS] if task.kind == "agent" else task.result.strip().rpartition("\n")[2]
    derived = {
        "task_id": task.id,
        "parent_task_id": task.lineage[-1] if task.lineage else "",
        "summary": summary[-SUMMARY_CHARACTERS:] if task.ended_at else "",
    }
    return TaskInfo(**{field: getattr(task, field) for field in TaskInfo.model_fields.keys() - derived}, **derived)


def describe_tasks(tasks: Iterable[TaskRow]) -> list[TaskInfo]:
    return [describe_task(task) for task in tasks]
