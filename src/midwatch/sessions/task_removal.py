"""What a rewind does to tasks."""

from collections.abc import Sequence

from sqlalchemy import delete

from midwatch.db.base import Transaction
from midwatch.db.signals import signal
from midwatch.events.live import LOG_CHANGED
from midwatch.events.types import TaskReport
from midwatch.sessions import task_reports
from midwatch.sessions.models import Envelope, SessionRow
from midwatch.sessions.task_lifecycle import end_task
from midwatch.sessions.task_listing import tasks_below
from midwatch.sessions.task_models import TaskRow


def remove_tasks(tx: Transaction, root: SessionRow, invocation_ids: Sequence[str]) -> tuple[str, ...]:
    """Stops what those turns started, at every level, and deletes it with its unread reports. Gives the ids."""
    tasks = tasks_below(tx, root, TaskRow.root_invocation_id.in_(invocation_ids))
    for task in tasks:
        end_task(tx, task, "interrupted", "", "never")
    ids, children = [task.id for task in tasks], [task.child_session_id for task in tasks if task.child_session_id]
    tx.execute(delete(Envelope).where(Envelope.session_id == root.id, Envelope.task_id.in_(ids)))
    tx.execute(delete(TaskRow).where(TaskRow.root_id == root.id, TaskRow.id.in_(ids)))
    tx.execute(delete(SessionRow).where(SessionRow.id.in_(children)))
    for child_id in children:
        signal(tx, LOG_CHANGED, child_id)
    return tuple(ids)


def report_again(tx: Transaction, root: SessionRow, wiped: Sequence[TaskReport]) -> None:
    """A task from before the rewind may have reported in a wiped turn. The agent must not miss that."""
    for task in tasks_below(tx, root, TaskRow.id.in_({report.task_id for report in wiped})):
        own = [report for report in wiped if report.task_id == task.id]
        task_reports.post(tx, root, task, own, wakes=False, older=True)
