"""A member's own marks on a session: the pin, how far they have read, and their feedback."""

from midwatch.accounts.access import Caller, SessionAction
from midwatch.db.base import Transaction
from midwatch.ids import now_ms
from midwatch.sessions.models import Mark, SessionRow
from midwatch.sessions.schemas import Feedback, FeedbackRequest, PinRequest
from midwatch.sessions.service import find_session

UNMARKED = Mark(pinned_at=0, read_seq=0)


def _own_mark(tx: Transaction, caller: Caller, session_id: str, action: SessionAction) -> tuple[SessionRow, Mark]:
    session = find_session(tx, caller, session_id, action, lock=True)
    mark = tx.get(Mark, (session_id, caller.person_id))
    if mark is None:
        mark = Mark(session_id=session_id, person_id=caller.person_id, account_id=caller.account_id)
        tx.add(mark)
    return session, mark


def pin(tx: Transaction, caller: Caller, request: PinRequest) -> None:
    _, mark = _own_mark(tx, caller, request.session_id, "view")
    mark.pinned_at = (mark.pinned_at or now_ms()) if request.pinned else 0


def mark_read(tx: Transaction, caller: Caller, session_id: str, through_seq: int | None = None) -> None:
    session, mark = _own_mark(tx, caller, session_id, "view")
    mark.read_seq = max(mark.read_seq or 0, through_seq or session.last_seq)


def give_feedback(tx: Transaction, caller: Caller, request: FeedbackRequest) -> None:
    _, mark = _own_mark(tx, caller, request.session_id, "continue")
    mark.rating = request.rating
    mark.reasons, mark.comment = ([], "") if request.rating == "none" else (request.reasons, request.comment)


def feedback_of(tx: Transaction, caller: Caller, session_id: str) -> Feedback:
    mark = tx.get(Mark, (session_id, caller.person_id))
    return Feedback.model_validate(mark) if mark else Feedback()
