"""Routes that bring files into a session."""

from typing import Annotated

from fastapi import Form, UploadFile

from midwatch import sample
from midwatch.accounts.auth import TheCaller
from midwatch.sessions import attachments, schemas, service
from midwatch.sessions.attachment_schemas import UploadedAttachment
from midwatch.sessions.routes import TheBlobs, TheTurns, send_message
from midwatch.shapes import Identifier
from midwatch.web.envelope import Ok, api_router
from midwatch.web.services import TheDatabase, TheSettings

router = api_router("Attachments")


@router.post("/attachment/upload")
async def upload_attachment(
    session_id: Annotated[Identifier, Form()],
    file: UploadFile,
    caller: TheCaller,
    database: TheDatabase,
    blobs: TheBlobs,
    settings: TheSettings,
) -> Ok[UploadedAttachment]:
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
