"""What ends when a member is removed."""

from sqlalchemy import select

from midwatch.db.base import Transaction
from midwatch.sessions.models import SessionRow
from midwatch.sessions.service import end_sharing


def member_left(tx: Transaction, person_id: int) -> None:
    """Nobody else could ever revoke the links to their personal sessions."""
    shared = select(SessionRow).where(
        SessionRow.person_id == person_id, SessionRow.team_id == 0, SessionRow.shared_at > 0
    )
    for session in tx.scalars(shared.with_for_update()):
        end_sharing(tx, session)
