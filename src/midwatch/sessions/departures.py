"""What ends when a member is removed."""

from sqlalchemy import select

from midwatch.db.base import Transaction
from midwatch.sessions.models import SessionRow
from midwatch.sessions.service import end_sharing
from midwatch.sessions.task_lifecycle import end_task
from midwatch.sessions.task_listing import LIVE, tasks_below
from midwatch.sessions.task_models import TaskRow
from midwatch.sessions.task_notes import Note


def member_left(tx: Transaction, person_id: int) -> None:
    """Nobody else could ever revoke the links to their personal sessions, or stop the tasks there."""
    has_tasks = SessionRow.id.in_(select(TaskRow.root_id).where(LIVE))
    personal = select(SessionRow).where(
        SessionRow.person_id == person_id, SessionRow.team_id == 0, (SessionRow.shared_at > 0) | has_tasks
    )
    for session in tx.scalars(personal.with_for_update()).all():
        end_sharing(tx, session)
        for task in tasks_below(tx, session, LIVE):
            end_task(tx, task, "killed", Note.CREATOR_REMOVED, "never")
