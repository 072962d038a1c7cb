"""The only writer of the log. An event and the status that it implies commit together.

Every function here takes a session row that its transaction has locked.
"""

from collections.abc import Sequence
from typing import get_args

from sqlalchemy import update

from midwatch.accounts.budget import count_use
from midwatch.db.base import Transaction
from midwatch.db.signals import signal
from midwatch.events import types, waiting
from midwatch.events.live import LOG_CHANGED
from midwatch.events.models import EventRow
from midwatch.events.store import Logged, insert_events, kind_in, read_events, read_last
from midwatch.ids import now_ms
from midwatch.sessions import search
from midwatch.sessions.models import SessionRow
from midwatch.sessions.task_models import NEEDS_A_PERSON
from midwatch.sessions.tree import up_from
from midwatch.text import shorten

BESIDE_TURNS = (types.QueueChanged, types.Renamed, waiting.Decided, *types.TASK_EVENTS)
"""These may be written while a worker holds the turn."""


def append(tx: Transaction, session: SessionRow, invocation_id: str, events: Sequence[types.Event]) -> None:
    now = now_ms()
    entries = [Logged(seq, invocation_id, now, event) for seq, event in enumerate(events, session.last_seq + 1)]
    _store(tx, session, entries)
    for entry in entries:
        _apply(tx, session, entry)
    signal(tx, LOG_CHANGED, session.id)


def adopt(tx: Transaction, session: SessionRow, copied: Sequence[Logged]) -> None:
    """Takes in another session's finished turns. Their tokens were spent there, and aren't counted again."""
    entries = [
        Logged(seq, entry.invocation_id, entry.created_at, entry.event)
        for seq, entry in enumerate(copied, session.last_seq + 1)
    ]
    _store(tx, session, entries)
    for entry in entries:
        if isinstance(entry.event, types.ModelBound):
            _apply(tx, session, entry)
    session.last_seq = entries[-1].seq
    _measure_context(tx, session)


def _store(tx: Transaction, session: SessionRow, entries: Sequence[Logged]) -> None:
    insert_events(tx, session.account_id, session.id, entries)
    search.index(tx, session, entries)


def _apply(tx: Transaction, session: SessionRow, entry: Logged) -> None:
    event = entry.event
    session.last_seq = entry.seq
    if not isinstance(event, BESIDE_TURNS):
        session.turn_last_seq = entry.seq
    if isinstance(event, types.ModelMessage | types.Compacted | types.Renamed) and event.usage:
        count_use(tx, session.account_id, event.usage.input_tokens + event.usage.output_tokens)
        for payer in up_from(tx, session):
            _count_tokens(payer, event.usage)
    if isinstance(event, types.ModelMessage | waiting.Asked | types.Failure):
        session.reply_seq = entry.seq
    match event:
        case types.UserMessage():
            _leave_turn(session)
            session.turn_seq, session.invocation_id = entry.seq, entry.invocation_id
            session.turn_started_at = session.updated_at = entry.created_at
            session.archived_at = 0
            if not session.name:
                _name(tx, session, placeholder_name(event))
        case waiting.Resumed():
            session.turn_wait_ms += max(0, entry.created_at - session.waiting_since)
            session.turn_seq, session.waiting_since, session.archived_at = entry.seq, 0, 0
        case types.ModelBound():
            session.model_name, session.context_window = event.name, event.context_window
        case types.ModelMessage(usage=usage) if usage:
            session.turn_tokens += usage.input_tokens + usage.output_tokens
            _note_context(session, event)
        case types.Compacted():
            _measure_context(tx, session)
        case types.Renamed():
            _name(tx, session, event.name)
            session.name_is_placeholder = event.placeholder
        case types.Rewound():
            _hide(tx, session, [*event.invocation_ids, *event.task_ids])
        case types.TaskChanged() if event.status in NEEDS_A_PERSON:
            session.reply_seq, session.archived_at = entry.seq, 0
        case types.TurnEnded(outcome="waiting"):
            session.turn_seq, session.waiting_since, session.updated_at = 0, entry.created_at, entry.created_at
        case types.TurnEnded():
            _leave_turn(session)
            session.updated_at = entry.created_at


def _leave_turn(session: SessionRow) -> None:
    session.turn_seq = session.turn_started_at = session.turn_tokens = 0
    session.invocation_id, session.waiting_since, session.turn_wait_ms = "", 0, 0


def _count_tokens(session: SessionRow, usage: types.Usage) -> None:
    session.input_tokens += usage.input_tokens
    session.cached_tokens += usage.cached_tokens
    session.output_tokens += usage.output_tokens
    session.reasoning_tokens += usage.reasoning_tokens


def placeholder_name(message: types.UserMessage) -> str:
    carried = [each.title for each in message.refs] or [file.filename for file in message.files]
    return as_name(message.text.strip() or ", ".join(carried))


def as_name(text: str) -> str:
    return shorten(text, types.MAX_NAME_CHARACTERS)


def _name(tx: Transaction, session: SessionRow, name: str) -> None:
    search.rename(tx, session, name)
    session.name = name


def _hide(tx: Transaction, session: SessionRow, invocation_ids: Sequence[str]) -> None:
    wiped = (EventRow.session_id == session.id) & EventRow.invocation_id.in_(invocation_ids)
    search.forget(tx, session, wiped)
    # The session keeps its model.
    tx.connection().execute(update(EventRow).where(wiped, ~kind_in([types.ModelBound])).values(rewound=True))
    _leave_turn(session)
    _measure_context(tx, session)


def _measure_context(tx: Transaction, session: SessionRow) -> None:
    session.compacted_seq = session.context_tokens = 0
    compaction = read_last(tx, session.id, kind_in([types.Compacted]))
    if compaction and isinstance(compaction.event, types.Compacted):
        spoken = kind_in(get_args(types.Spoken))
        (last_folded,) = read_events(tx, session.id, spoken, offset=compaction.event.folded - 1, limit=1)
        session.compacted_seq, session.context_tokens = last_folded.seq, compaction.event.tokens_after
    since = EventRow.seq > (compaction.seq if compaction else 0)
    for entry in read_events(tx, session.id, since, kind_in([types.ModelMessage])):
        _note_context(session, entry.event)


def _note_context(session: SessionRow, event: types.Event) -> None:
    """A message that no model wrote may carry the cost of other requests, such as those of /insight."""
    if isinstance(event, types.ModelMessage) and event.model and event.usage:
        session.context_tokens = event.usage.input_tokens + event.usage.output_tokens
