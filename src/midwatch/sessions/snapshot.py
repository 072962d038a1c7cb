"""A session as `get` gives it: one consistent page, and the cursor to subscribe from."""

from midwatch.accounts.access import Caller
from midwatch.db.base import Transaction
from midwatch.events.models import EventRow
from midwatch.events.store import kind_in, read_events
from midwatch.sessions.inbox import pending_messages
from midwatch.sessions.projection import LISTED_KINDS, event_id, listed_event, seq_of
from midwatch.sessions.schemas import GetSessionRequest, SessionPage
from midwatch.sessions.service import describe_sessions, find_session


def session_page(tx: Transaction, caller: Caller, request: GetSessionRequest) -> SessionPage:
    session = find_session(tx, caller, request.session_id, "view")
    conditions = [kind_in(LISTED_KINDS)]
    if request.search_after_ctx:
        conditions.append(EventRow.seq < seq_of(session.id, request.search_after_ctx, "search_after_ctx"))
    newest = read_events(tx, session.id, *conditions, newest_first=True, limit=request.limit + 1)
    events = [listed_event(session.id, entry) for entry in reversed(newest[: request.limit])]
    has_more_older = len(newest) > request.limit
    return SessionPage(
        session=describe_sessions(tx, caller, [session])[0],
        events=events,
        has_more_older=has_more_older,
        search_after_ctx=events[0].event_id if has_more_older else "",
        pending_messages=pending_messages(tx, session.id),
        last_event_id=event_id(session.id, session.last_seq),
    )
