"""Taking a turn, writing to it and ending it, with the epoch that lets only one worker do so."""

from collections.abc import Sequence
from dataclasses import dataclass

from midwatch.accounts.access import Caller
from midwatch.agent.citations import with_citations
from midwatch.agent.ending import closing_events
from midwatch.db.base import Transaction
from midwatch.db.signals import signal
from midwatch.events.journal import JournalClosed
from midwatch.events.live import Draft
from midwatch.events.store import kind_in, read_events
from midwatch.events.types import Event, Failure, ModelMessage, ToolResult
from midwatch.sessions import state
from midwatch.sessions.inbox import TurnKey, begin_next_turn, turn_events
from midwatch.sessions.models import SessionRow
from midwatch.sessions.schemas import EntryKind, InterruptRequest
from midwatch.sessions.service import find_session
from midwatch.shapes import Language

STOP_REQUESTED = "stop"


@dataclass(frozen=True)
class Claim:
    turn: TurnKey
    epoch: int
    account_id: int
    invocation_id: str
    language: Language
    entry_kind: EntryKind
    needs_title: bool
    turn_last_seq: int
    stop_requested: bool
    claims_without_progress: int


def _running(tx: Transaction, turn: TurnKey, epoch: int | None = None) -> SessionRow | None:
    session = tx.get(SessionRow, turn.session_id, with_for_update=True)
    return session if session and session.turn_seq == turn.seq and epoch in (None, session.epoch) else None


def claim_turn(tx: Transaction, turn: TurnKey) -> Claim | None:
    """Takes the turn from whoever had it. None if it has ended."""
    session = _running(tx, turn)
    if session is None:
        return None
    session.epoch += 1
    session.claims += 1
    return Claim(
        turn=turn,
        epoch=session.epoch,
        account_id=session.account_id,
        invocation_id=session.invocation_id,
        language=session.language,
        entry_kind=session.entry_kind,
        needs_title=session.name_is_placeholder,
        turn_last_seq=session.turn_last_seq,
        stop_requested=session.stop_requested,
        claims_without_progress=session.claims,
    )


def append_to_turn(tx: Transaction, claim: Claim, after_seq: int, events: Sequence[Event]) -> int:
    """Returns the turn's last seq. Repeating it is safe, as after a commit whose answer was lost."""
    session = _running(tx, claim.turn, claim.epoch)
    if session is None:
        raise JournalClosed
    if session.turn_last_seq == after_seq:
        state.append(tx, session, claim.invocation_id, events)
        session.claims = 0
    return session.turn_last_seq


def end_turn(
    tx: Transaction, turn: TurnKey, epoch: int | None, draft: Draft | None = None, failure: Failure | None = None
) -> TurnKey | None:
    """Closes the turn and begins the next, if a message waits. With no epoch, it is taken from its worker."""
    session = _running(tx, turn, epoch)
    if session is None:
        return None
    close_turn(tx, session, draft, failure)
    return begin_next_turn(tx, session)


def close_turn(tx: Transaction, session: SessionRow, draft: Draft | None, failure: Failure | None) -> None:
    unfinished = draft.joined() if draft and draft.after_seq == session.turn_last_seq else []
    closing = closing_events(turn_events(tx, session), unfinished, failure)
    if any("[[" in text for _, text in unfinished):
        results = [entry.event for entry in read_events(tx, session.id, kind_in([ToolResult]))]
        closing = [with_citations(event, results) if isinstance(event, ModelMessage) else event for event in closing]
    state.append(tx, session, session.invocation_id, closing)
    session.epoch, session.claims, session.stop_requested = session.epoch + 1, 0, False


def request_stop(tx: Transaction, caller: Caller, request: InterruptRequest) -> TurnKey | None:
    session = find_session(tx, caller, request.session_id, "continue", lock=True)
    if not session.turn_seq or request.invocation_id not in ("", session.invocation_id):
        return None
    session.stop_requested = True
    signal(tx, STOP_REQUESTED, [session.id, session.turn_seq])
    return TurnKey(session.id, session.turn_seq)


def is_running(tx: Transaction, turn: TurnKey) -> bool:
    session = tx.get(SessionRow, turn.session_id)
    return session is not None and session.turn_seq == turn.seq
