"""Closing a turn, by its worker or over its head."""

from midwatch.agent.citations import with_citations
from midwatch.agent.ending import closing_events
from midwatch.db.base import Transaction
from midwatch.db.signals import signal
from midwatch.events.live import Draft
from midwatch.events.store import kind_in, read_events
from midwatch.events.types import Failure, ModelMessage, ToolResult, UserMessage
from midwatch.sessions import state
from midwatch.sessions.inbox import turn_events
from midwatch.sessions.models import SessionRow

STOP_REQUESTED = "stop"


def close_turn(tx: Transaction, session: SessionRow, draft: Draft | None, failure: Failure | None) -> None:
    unfinished = draft.joined() if draft and draft.after_seq == session.turn_last_seq else []
    closing = closing_events(turn_events(tx, session), unfinished, failure)
    if any("[[" in text for _, text in unfinished):
        sources = [entry.event for entry in read_events(tx, session.id, kind_in([ToolResult, UserMessage]))]
        closing = [with_citations(event, sources) if isinstance(event, ModelMessage) else event for event in closing]
    state.append(tx, session, session.invocation_id, closing)
    session.epoch, session.claims, session.stop_requested = session.epoch + 1, 0, False


def abandon_turn(tx: Transaction, session: SessionRow) -> None:
    """Ends the turn that runs or waits, with its questions. Its worker can write no more."""
    if session.turn_seq:
        signal(tx, STOP_REQUESTED, [session.id, session.turn_seq])
    if session.invocation_id:
        state.append(tx, session, session.invocation_id, closing_events(turn_events(tx, session), may_wait=False))
        session.epoch, session.claims, session.stop_requested = session.epoch + 1, 0, False
