"""The one way into a session: an envelope in its inbox. One turn at a time drains it."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Select, select

from midwatch.accounts.access import Caller
from midwatch.accounts.models import Member
from midwatch.db.base import Transaction
from midwatch.db.database import count_rows
from midwatch.errors import AccessDenied, InvalidParameter, RequestTooFrequently, ResourceNotFound
from midwatch.events.types import QueueChanged, UserMessage
from midwatch.ids import new_id, now_ms
from midwatch.sessions import state
from midwatch.sessions.attachments import files_for_message
from midwatch.sessions.models import Envelope, SessionRow
from midwatch.sessions.schemas import (
    MAX_MESSAGE_CHARACTERS,
    Accepted,
    EditMessageRequest,
    FilePart,
    MessageRequest,
    PendingMessage,
    PendingPart,
    QueuedMessageRequest,
    TextPart,
)
from midwatch.sessions.service import create_session, find_session
from midwatch.sessions.wire import FileInfo
from midwatch.settings import Settings

MAX_WAITING = 100


@dataclass(frozen=True)
class TurnKey:
    session_id: str
    seq: int

    @property
    def workflow_id(self) -> str:
        return f"{self.session_id}:{self.seq}"


def _waiting(session_id: str) -> Select[Envelope]:
    return select(Envelope).where(Envelope.session_id == session_id, Envelope.state == "waiting").order_by(Envelope.seq)


def send(
    tx: Transaction, caller: Caller, request: MessageRequest, settings: Settings
) -> tuple[Accepted, TurnKey | None]:
    """Also gives the turn that this began, if the session was idle. The caller starts its workflow."""
    session = find_session(tx, caller, request.session_id, "continue", lock=True) if request.session_id else None
    if repeat := _sent_before(tx, caller, request):
        return Accepted(session_id=repeat.session_id, invocation_id=repeat.invocation_id), None
    if request.environment_kind == "byoc" or request.environment_id:
        raise ResourceNotFound(f"There is no environment with the id {request.environment_id!r}.")
    session = session or create_session(tx, caller, request)
    if session.turn_seq and count_rows(tx, _waiting(session.id)) >= MAX_WAITING:
        raise RequestTooFrequently(f"{MAX_WAITING} messages are waiting in this session already.", 10)
    envelope = Envelope(
        invocation_id=new_id("inv"),
        session_id=session.id,
        account_id=session.account_id,
        person_id=caller.person_id,
        client_msg_id=request.client_msg_id or None,
        seq=session.last_seq + 1,
        state="waiting",
        message=_message(tx, caller, session, request, settings).model_dump_json(),
    )
    tx.add(envelope)
    state.append(tx, session, envelope.invocation_id, [QueueChanged(change="enqueued")])
    turn = None if session.turn_seq else _begin_turn(tx, session, envelope)
    return Accepted(session_id=session.id, invocation_id=envelope.invocation_id), turn


def _sent_before(tx: Transaction, caller: Caller, request: MessageRequest) -> Envelope | None:
    if not request.client_msg_id:
        return None
    same = select(Envelope).where(
        Envelope.person_id == caller.person_id, Envelope.client_msg_id == request.client_msg_id
    )
    if request.session_id:
        return tx.scalar(same.where(Envelope.session_id == request.session_id))
    tx.get(Member, caller.person_id, with_for_update=True)  # there is no session to lock yet
    return tx.scalar(same.where(Envelope.seq == 1).limit(1))


def _message(
    tx: Transaction, caller: Caller, session: SessionRow, request: MessageRequest, settings: Settings
) -> UserMessage:
    texts = [part.text for part in request.parts if isinstance(part, TextPart)]
    # A pending message gives its words as both, and may be sent back as it is.
    if request.query and request.query != "\n".join(texts):
        texts.insert(0, request.query)
    text = "\n".join(texts)
    keys = [part.file.object_key for part in request.parts if isinstance(part, FilePart)]
    if not text.strip() and not keys:
        raise InvalidParameter("The message is empty: give a query, or parts with text or a file.")
    if len(text) > MAX_MESSAGE_CHARACTERS:
        raise InvalidParameter(f"The message is over {MAX_MESSAGE_CHARACTERS:,} characters. Attach it as a file.")
    return UserMessage(
        text=text,
        files=files_for_message(tx, session, keys, settings),
        person_id=caller.person_id,
        person_name=caller.name,
        client_msg_id=request.client_msg_id,
        sent_at=now_ms(),
        timezone=caller.timezone,
    )


def _begin_turn(tx: Transaction, session: SessionRow, envelope: Envelope) -> TurnKey:
    envelope.state = "consumed"
    state.append(tx, session, envelope.invocation_id, [UserMessage.model_validate_json(envelope.message)])
    return TurnKey(session.id, session.turn_seq)


def begin_next_turn(tx: Transaction, session: SessionRow) -> TurnKey | None:
    envelope = tx.scalar(_waiting(session.id).limit(1))
    return _begin_turn(tx, session, envelope) if envelope else None


def _own_envelope(tx: Transaction, caller: Caller, request: QueuedMessageRequest) -> tuple[SessionRow, Envelope]:
    session = find_session(tx, caller, request.session_id, "continue", lock=True)
    envelope = tx.get(Envelope, request.invocation_id)
    if envelope is None or envelope.session_id != session.id:
        raise ResourceNotFound(f"This session has no message with the id {request.invocation_id!r}.")
    if envelope.person_id != caller.person_id:
        raise AccessDenied("Only its author can change or withdraw a message.")
    return session, envelope


def _remove(tx: Transaction, session: SessionRow, envelope: Envelope) -> None:
    envelope.state, envelope.message = "removed", UserMessage(text="").model_dump_json()
    state.append(tx, session, envelope.invocation_id, [QueueChanged(change="cancelled")])


def withdraw(tx: Transaction, caller: Caller, request: QueuedMessageRequest) -> Literal["removed", "consumed"]:
    session, envelope = _own_envelope(tx, caller, request)
    if envelope.state == "waiting":
        _remove(tx, session, envelope)
    return "consumed" if envelope.state == "consumed" else "removed"


def edit(tx: Transaction, caller: Caller, request: EditMessageRequest) -> Literal["updated", "consumed", "removed"]:
    session, envelope = _own_envelope(tx, caller, request)
    if envelope.state != "waiting":
        return envelope.state
    message = UserMessage.model_validate_json(envelope.message)
    if not request.query.strip() and not message.files:
        raise InvalidParameter("The message would be empty. Withdraw it instead.")
    envelope.message = message.model_copy(update={"text": request.query}).model_dump_json()
    state.append(tx, session, envelope.invocation_id, [QueueChanged(change="edited")])
    return "updated"


def clear(tx: Transaction, caller: Caller, session_id: str) -> list[str]:
    session = find_session(tx, caller, session_id, "continue", lock=True)
    envelopes = tx.scalars(_waiting(session_id).where(Envelope.person_id == caller.person_id)).all()
    for envelope in envelopes:
        _remove(tx, session, envelope)
    return [envelope.invocation_id for envelope in envelopes]


def pending_messages(tx: Transaction, session_id: str) -> list[PendingMessage]:
    return [describe_envelope(envelope) for envelope in tx.scalars(_waiting(session_id))]


def describe_envelope(envelope: Envelope) -> PendingMessage:
    message = UserMessage.model_validate_json(envelope.message)
    text = [PendingPart(type="text", text=message.text)] if message.text else []
    return PendingMessage(
        invocation_id=envelope.invocation_id,
        person_id=envelope.person_id,
        query=message.text,
        client_msg_id=envelope.client_msg_id or "",
        parts=text + [PendingPart(type="file", file=FileInfo.model_validate(file)) for file in message.files],
    )
