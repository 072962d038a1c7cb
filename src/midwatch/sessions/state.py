"""The only writer of the log. An event and the status that it implies commit together.

Every function here takes a session row that its transaction has locked.
"""

from collections.abc import Sequence

from midwatch.db.base import Transaction
from midwatch.db.signals import signal
from midwatch.events.live import LOG_CHANGED
from midwatch.events.store import Logged, insert_events
from midwatch.events.types import Event, ModelBound, ModelMessage, QueueChanged, TurnEnded, UserMessage
from midwatch.ids import now_ms
from midwatch.sessions.models import SessionRow
from midwatch.text import shorten

MAX_NAME_CHARACTERS = 60


def append(tx: Transaction, session: SessionRow, invocation_id: str, events: Sequence[Event]) -> None:
    now = now_ms()
    entries = [Logged(seq, invocation_id, now, event) for seq, event in enumerate(events, session.last_seq + 1)]
    insert_events(tx, session.account_id, session.id, entries)
    for entry in entries:
        _apply(session, entry)
    signal(tx, LOG_CHANGED, session.id)


def _apply(session: SessionRow, entry: Logged) -> None:
    event = entry.event
    session.last_seq = entry.seq
    if isinstance(event, QueueChanged):
        return
    session.turn_last_seq = entry.seq
    match event:
        case UserMessage():
            session.turn_seq, session.invocation_id = entry.seq, entry.invocation_id
            session.turn_started_at = session.updated_at = entry.created_at
            if not session.name:
                _name(session, event.text.strip() or ", ".join(file.filename for file in event.files))
        case ModelBound():
            session.model_name, session.context_window = event.name, event.context_window
        case ModelMessage(usage=usage) if usage:
            session.input_tokens += usage.input_tokens
            session.cached_tokens += usage.cached_tokens
            session.output_tokens += usage.output_tokens
            session.reasoning_tokens += usage.reasoning_tokens
            session.context_tokens = usage.input_tokens + usage.output_tokens
            session.turn_tokens += session.context_tokens
        case TurnEnded():
            session.turn_seq = session.turn_started_at = session.turn_tokens = 0
            session.invocation_id, session.updated_at = "", entry.created_at


def _name(session: SessionRow, text: str) -> None:
    session.name = shorten(text, MAX_NAME_CHARACTERS)
    session.folded_name = session.name.casefold()
