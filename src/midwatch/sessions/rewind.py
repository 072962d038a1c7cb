"""Starting again from an earlier message. The log keeps the wiped turns, but nothing shows them any more."""

from midwatch.accounts.access import Caller
from midwatch.db.base import Transaction
from midwatch.db.signals import signal
from midwatch.errors import InvalidParameter, ResourceNotFound
from midwatch.events.history import of_kind
from midwatch.events.models import EventRow
from midwatch.events.store import kind_in, read_events, read_last
from midwatch.events.types import ModelMessage, Renamed, Rewound, UserMessage
from midwatch.sessions import inbox, state
from midwatch.sessions.claims import STOP_REQUESTED, close_turn
from midwatch.sessions.inbox import TurnKey
from midwatch.sessions.schemas import Accepted, RewindRequest
from midwatch.sessions.service import find_session


def rewind(tx: Transaction, caller: Caller, request: RewindRequest) -> tuple[Accepted, TurnKey | None]:
    session = find_session(tx, caller, request.session_id, "continue", lock=True)
    if repeat := inbox.sent_before(tx, caller, session.id, request.client_msg_id):
        return repeat, None
    target = read_last(tx, session.id, kind_in([UserMessage]), EventRow.invocation_id == request.invocation_id)
    if target is None or not isinstance(target.event, UserMessage):
        raise ResourceNotFound(f"This session has no turn with the id {request.invocation_id!r}.")
    text = target.event.text if request.query is None else request.query
    if not text.strip() and not target.event.files:
        raise InvalidParameter("query: the message would be empty.")
    if session.turn_seq:
        if session.invocation_id == request.invocation_id and not request.stop_running:
            raise InvalidParameter("The rewind target invocation is still active. Stop it, or wait for it to end.")
        signal(tx, STOP_REQUESTED, [session.id, session.turn_seq])
        close_turn(tx, session, None, None)

    wiped = read_events(tx, session.id, EventRow.seq >= target.seq, kind_in([UserMessage, ModelMessage]))
    replies = of_kind([entry.event for entry in wiped], ModelMessage)
    rewound = Rewound(
        invocation_ids=tuple(dict.fromkeys(entry.invocation_id for entry in wiped)),
        call_ids=tuple(call.call_id for reply in replies for call in reply.calls),
    )
    state.append(tx, session, "", [rewound])
    for envelope, _ in inbox.waiting_answers(tx, session.id):
        envelope.state = "removed"
    message = inbox.written_by(caller, text, request.client_msg_id, target.event.files)
    if _name_is_from_wiped_turns(tx, session.id):
        state.append(tx, session, "", [Renamed(name=state.placeholder_name(message), generated=True, placeholder=True)])
    envelope = inbox.enqueue(tx, session, message)
    return inbox.accepted(envelope), inbox.begin_turn(tx, session, envelope)


def _name_is_from_wiped_turns(tx: Transaction, session_id: str) -> bool:
    renamed = read_last(tx, session_id, kind_in([Renamed]))
    chosen = renamed is not None and isinstance(renamed.event, Renamed) and not renamed.event.generated
    return not chosen and read_last(tx, session_id, kind_in([UserMessage])) is None
