"""Routes that bring files into a session."""

from typing import Annotated

from fastapi import Depends, Form, UploadFile

from midwatch import sample
from midwatch.accounts.auth import TheCaller, UploadsNeedAKeyFirst
from midwatch.sessions import schemas, service
from midwatch.sessions.attachment_names import path_in_folder, plain_name
from midwatch.sessions.attachment_schemas import UploadedAttachment
from midwatch.sessions.attachments import Uploads
from midwatch.sessions.routes import TheAgents, TheBlobs, send_message
from midwatch.shapes import Identifier, Text
from midwatch.web.envelope import Ok, api_router
from midwatch.web.services import TheDatabase, TheSettings

router = api_router("Attachments", UploadsNeedAKeyFirst)


async def _uploads(database: TheDatabase, blobs: TheBlobs, settings: TheSettings, agents: TheAgents) -> Uploads:
    return Uploads(database, blobs, settings, agents.secrets)


TheUploads = Annotated[Uploads, Depends(_uploads)]


@router.post("/attachment/upload")
async def upload_attachment(
    session_id: Annotated[Identifier, Form()],
    file: UploadFile,
    caller: TheCaller,
    uploads: TheUploads,
    relative_path: Annotated[Text, Form(description="For a file in a folder: its path, from the folder's name.")] = "",
) -> Ok[UploadedAttachment]:
    filename = path_in_folder(relative_path) if relative_path else plain_name(file.filename or "")
    return Ok(data=await uploads.attach(caller, session_id, filename, await file.read(), inline=not relative_path))


@router.post("/session/sample", status_code=202)
async def start_sample(
    body: schemas.SampleRequest,
    caller: TheCaller,
    database: TheDatabase,
    uploads: TheUploads,
    settings: TheSettings,
    agents: TheAgents,
) -> Ok[schemas.Accepted]:
    fields = schemas.NewSessionFields(team_id=body.team_id, language=body.language)
    session = await database.write(service.create_session, caller, fields)
    parts: list[schemas.MessagePart] = []
    for name, content in sample.sample_files():
        # Not inlined: together they would fill a small model's context before its first step.
        upload = await uploads.attach(caller, session.id, name, content, inline=False)
        parts.append(schemas.FilePart(type="file", file=schemas.FileReference(object_key=upload.object_key)))
    message = schemas.MessageRequest(
        session_id=session.id, query=sample.sample_question(session.language), parts=parts, environment_kind="cloud"
    )
    return await send_message(message, caller, database, settings, agents)
