"""Starting again from an earlier message. The log keeps the wiped turns, but nothing shows them any more."""

from midwatch.accounts.access import Caller
from midwatch.agent.reports import all_reports
from midwatch.db.base import Transaction
from midwatch.errors import InvalidParameter, ResourceNotFound
from midwatch.events.history import of_kind
from midwatch.events.models import EventRow
from midwatch.events.store import kind_in, read_events, read_last
from midwatch.events.types import ModelMessage, Renamed, Rewound, UserMessage
from midwatch.sessions import binding, inbox, incident_binding, referring, state
from midwatch.sessions.closing import abandon_turn
from midwatch.sessions.referring import Secrets
from midwatch.sessions.schemas import Accepted, RewindRequest
from midwatch.sessions.service import find_session
from midwatch.sessions.task_removal import remove_tasks, report_again


def rewind(tx: Transaction, caller: Caller, request: RewindRequest, secrets: Secrets) -> Accepted:
    session = find_session(tx, caller, request.session_id, "continue", lock=True)
    if repeat := inbox.sent_before(tx, caller, session.id, request.client_msg_id):
        return repeat
    binding.require_use(tx, caller, session)
    target = read_last(tx, session.id, kind_in([UserMessage]), EventRow.invocation_id == request.invocation_id)
    if target is None or not isinstance(target.event, UserMessage):
        raise ResourceNotFound(f"This session has no turn with the id {request.invocation_id!r}.")
    if target.event.source != "person":
        raise InvalidParameter("A task's report began this turn. Rewind to a message that someone wrote.")
    text = target.event.text if request.query is None else request.query
    refs = referring.after_edit(tx, caller, session, target.event.refs, request.refs, secrets)
    if not text.strip() and not target.event.files and not refs:
        raise InvalidParameter("query: the message would be empty.")
    if session.turn_seq:
        if session.invocation_id == request.invocation_id and not request.stop_running:
            raise InvalidParameter("The rewind target invocation is still active. Stop it, or wait for it to end.")
        abandon_turn(tx, session)

    wiped = read_events(tx, session.id, EventRow.seq >= target.seq, kind_in([UserMessage, ModelMessage]))
    events, invocation_ids = [entry.event for entry in wiped], tuple(dict.fromkeys(e.invocation_id for e in wiped))
    rewound = Rewound(
        invocation_ids=invocation_ids,
        call_ids=tuple(call.call_id for reply in of_kind(events, ModelMessage) for call in reply.calls),
        task_ids=remove_tasks(tx, session, invocation_ids),
    )
    state.append(tx, session, "", [rewound])
    report_again(tx, session, all_reports(events))
    for envelope, _ in inbox.waiting_answers(tx, session.id):
        envelope.state = "removed"
    message = inbox.written_by(caller, text, request.client_msg_id, target.event.files, refs)
    if read_last(tx, session.id, kind_in([UserMessage])) is None and request.refs is not None:
        incident_binding.follow_first_message(caller, session, target.event.refs, refs)
    if _name_is_from_wiped_turns(tx, session.id):
        state.append(tx, session, "", [Renamed(name=state.placeholder_name(message), generated=True, placeholder=True)])
    envelope = inbox.enqueue(tx, session, message)
    inbox.begin_turn(tx, session, envelope)
    return inbox.accepted(envelope)


def _name_is_from_wiped_turns(tx: Transaction, session_id: str) -> bool:
    renamed = read_last(tx, session_id, kind_in([Renamed]))
    chosen = renamed is not None and isinstance(renamed.event, Renamed) and not renamed.event.generated
    return not chosen and read_last(tx, session_id, kind_in([UserMessage])) is None
