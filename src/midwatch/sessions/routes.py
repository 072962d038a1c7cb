"""Routes of sessions, their messages and their attachments."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Form, UploadFile
from sqlalchemy.exc import OperationalError
from sse_starlette import EventSourceResponse, ServerSentEvent

from midwatch import sample
from midwatch.accounts.auth import TheCaller, TheCredential
from midwatch.db.blobs import Blobs
from midwatch.errors import InvalidParameter
from midwatch.events.live import Live
from midwatch.sessions import attachments, inbox, schemas, service
from midwatch.sessions.projection import seq_of
from midwatch.sessions.snapshot import session_page
from midwatch.sessions.stream import frames
from midwatch.sessions.turns import Turns
from midwatch.sessions.wire import Frame
from midwatch.shapes import Identifier
from midwatch.web.envelope import Ok, api_router
from midwatch.web.services import TheDatabase, TheSettings, provided

PING_SECONDS = 2
SLOW_READER_SECONDS = 60

router = api_router("Sessions")

TheTurns = Annotated[Turns, provided(Turns)]
TheBlobs = Annotated[Blobs, provided(Blobs)]


class EventStream(EventSourceResponse):
    media_type = "text/event-stream"


@router.post("/session/create")
async def create_session(
    body: schemas.CreateSessionRequest, caller: TheCaller, database: TheDatabase
) -> Ok[schemas.CreatedSession]:
    session = await database.write(service.create_session, caller, body)
    return Ok(data=schemas.CreatedSession(session_id=session.id, entry_kind=session.entry_kind))


@router.post("/session/message", status_code=202)
async def send_message(
    body: schemas.MessageRequest, caller: TheCaller, database: TheDatabase, settings: TheSettings, turns: TheTurns
) -> Ok[schemas.Accepted]:
    accepted, turn = await database.write(inbox.send, caller, body, settings)
    turns.start(turn)
    return Ok(data=accepted)


@router.post("/session/message/cancel")
async def withdraw_message(
    body: schemas.QueuedMessageRequest, caller: TheCaller, database: TheDatabase
) -> Ok[schemas.CancelResult]:
    return Ok(data=schemas.CancelResult(result=await database.write(inbox.withdraw, caller, body)))


@router.post("/session/message/edit")
async def edit_message(
    body: schemas.EditMessageRequest, caller: TheCaller, database: TheDatabase
) -> Ok[schemas.EditResult]:
    return Ok(data=schemas.EditResult(result=await database.write(inbox.edit, caller, body)))


@router.post("/session/message/clear")
async def clear_messages(
    body: schemas.SessionRequest, caller: TheCaller, database: TheDatabase
) -> Ok[schemas.ClearResult]:
    return Ok(data=schemas.ClearResult(removed=await database.write(inbox.clear, caller, body.session_id)))


@router.post("/session/get")
async def get_session(
    body: schemas.GetSessionRequest, caller: TheCaller, database: TheDatabase
) -> Ok[schemas.SessionPage]:
    return Ok(data=await database.read(session_page, caller, body))


@router.post("/session/list")
async def list_sessions(
    body: schemas.ListSessionsRequest, caller: TheCaller, database: TheDatabase
) -> Ok[schemas.SessionList]:
    return Ok(data=await database.read(service.list_sessions, caller, body))


@router.post(
    "/session/subscribe",
    response_class=EventStream,
    status_code=200,
    responses={200: {"model": Frame, "description": "Each `data:` line is a frame, until `[DONE]`."}},
)
async def subscribe(
    body: schemas.SubscribeRequest,
    caller: TheCaller,
    credential: TheCredential,
    database: TheDatabase,
    live: Annotated[Live, provided(Live)],
) -> EventStream:
    session = await database.read(service.find_session, caller, body.session_id, "view")
    cursor = seq_of(session.id, body.last_event_id, "last_event_id") if body.last_event_id else 0
    if cursor > session.last_seq:
        raise InvalidParameter("last_event_id: this session has no such event yet.")

    async def lines() -> AsyncIterator[bytes]:
        try:
            async for ready in frames(database, live, credential, session.id, cursor, follow=body.follow):
                yield "".join(f"data: {frame.as_line()}\n\n" for frame in ready).encode()
        except OperationalError:
            return  # with no [DONE], so the client resumes
        yield b"data: [DONE]\n\n"

    return EventStream(
        lines(),
        ping=PING_SECONDS,
        ping_message_factory=lambda: ServerSentEvent(comment="ping", sep="\n"),
        send_timeout=SLOW_READER_SECONDS,
    )


@router.post("/session/interrupt")
async def interrupt_session(body: schemas.InterruptRequest, caller: TheCaller, turns: TheTurns) -> Ok[None]:
    await turns.interrupt(caller, body)
    return Ok(data=None)


@router.post("/session/delete")
async def delete_session(
    body: schemas.SessionRequest, caller: TheCaller, database: TheDatabase, turns: TheTurns, blobs: TheBlobs
) -> Ok[None]:
    await database.write(service.delete_session, caller, body.session_id)
    await turns.forget(body.session_id)
    await blobs.delete_below(attachments.blob_prefix(body.session_id))
    return Ok(data=None)


@router.post("/attachment/upload")
async def upload_attachment(
    session_id: Annotated[Identifier, Form()],
    file: UploadFile,
    caller: TheCaller,
    database: TheDatabase,
    blobs: TheBlobs,
    settings: TheSettings,
) -> Ok[schemas.UploadedAttachment]:
    content = await file.read()
    return Ok(
        data=await attachments.attach(database, blobs, settings, caller, session_id, file.filename or "", content)
    )


@router.post("/session/sample", status_code=202)
async def start_sample(
    body: schemas.SampleRequest,
    caller: TheCaller,
    database: TheDatabase,
    blobs: TheBlobs,
    settings: TheSettings,
    turns: TheTurns,
) -> Ok[schemas.Accepted]:
    fields = schemas.NewSessionFields(team_id=body.team_id, language=body.language)
    session = await database.write(service.create_session, caller, fields)
    parts: list[schemas.MessagePart] = []
    for name, content in sample.sample_files():
        upload = await attachments.attach(database, blobs, settings, caller, session.id, name, content)
        parts.append(schemas.FilePart(type="file", file=schemas.FileReference(object_key=upload.object_key)))
    message = schemas.MessageRequest(session_id=session.id, query=sample.sample_question(session.language), parts=parts)
    return await send_message(message, caller, database, settings, turns)
