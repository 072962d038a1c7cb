"""Files that members attach to a session."""

import mimetypes
from collections.abc import Sequence

from sqlalchemy import select

from midwatch.accounts.access import Caller
from midwatch.db.base import Transaction
from midwatch.db.blobs import Blobs
from midwatch.db.database import Database
from midwatch.errors import ApiError, EntityTooLarge, InvalidParameter, ResourceNotFound
from midwatch.events.types import AttachedFile
from midwatch.ids import new_id
from midwatch.sessions.attachment_schemas import MAX_FILES_PER_MESSAGE, UploadedAttachment
from midwatch.sessions.models import Attachment, SessionRow
from midwatch.sessions.service import find_session
from midwatch.settings import MEGABYTE, Settings
from midwatch.tools.workspace import staging_path

MAX_FILES_PER_SESSION = 2000
MAX_NAME_BYTES = 255


def blob_prefix(session_id: str) -> str:
    return f"sessions/{session_id}"


def _plain_name(given: str) -> str:
    name = given.replace("\\", "/").rpartition("/")[2]
    name = "".join(character if character.isprintable() else " " for character in name).strip()
    if name in ("", ".", ".."):
        raise InvalidParameter("The file has no name.")
    if len(name.encode()) > MAX_NAME_BYTES:
        raise InvalidParameter(f"The file's name is longer than {MAX_NAME_BYTES} bytes.")
    return name


def _mime(filename: str) -> str:
    mime, encoding = mimetypes.guess_type(filename)
    if encoding == "gzip":
        return "application/gzip"
    return mime or ("text/plain" if filename.lower().endswith((".log", ".jsonl")) else "application/octet-stream")


async def attach(
    database: Database, blobs: Blobs, settings: Settings, caller: Caller, session_id: str, filename: str, content: bytes
) -> UploadedAttachment:
    await database.read(find_session, caller, session_id, "continue")
    filename = _plain_name(filename)
    if not content:
        raise InvalidParameter(f"{filename} is empty.")
    if len(content) > settings.max_file_mb * MEGABYTE:
        raise EntityTooLarge(f"{filename} is over the limit of {settings.max_file_mb} MB.")
    attachment_id = new_id("att")
    upload = UploadedAttachment(
        attachment_id=attachment_id,
        object_key=f"{blob_prefix(session_id)}/{attachment_id}",
        filename=filename,
        mime=_mime(filename),
        size=len(content),
    )
    await blobs.put(upload.object_key, content)
    try:
        await database.write(_record, caller, session_id, upload)
    except ApiError:
        await blobs.delete(upload.object_key)
        raise
    return upload


def _record(tx: Transaction, caller: Caller, session_id: str, upload: UploadedAttachment) -> None:
    session = find_session(tx, caller, session_id, "continue", lock=True)
    taken = set(tx.scalars(select(Attachment.path).where(Attachment.session_id == session_id)))
    if len(taken) >= MAX_FILES_PER_SESSION:
        raise InvalidParameter(f"A session holds at most {MAX_FILES_PER_SESSION} files.")
    tx.add(
        Attachment(
            id=upload.attachment_id,
            session_id=session_id,
            account_id=session.account_id,
            path=staging_path(upload.filename, taken),
            **upload.model_dump(exclude={"attachment_id"}),
        )
    )


def files_for_message(
    tx: Transaction, session: SessionRow, object_keys: Sequence[str], settings: Settings
) -> tuple[AttachedFile, ...]:
    """Names and sizes come from the upload, not from what the message claims."""
    keys = list(dict.fromkeys(object_keys))
    if len(keys) > MAX_FILES_PER_MESSAGE:
        raise InvalidParameter(f"A message can carry at most {MAX_FILES_PER_MESSAGE} attachments.")
    files = []
    for key in keys:
        row = tx.scalar(select(Attachment).where(Attachment.object_key == key, Attachment.session_id == session.id))
        if row is None:
            raise ResourceNotFound(f"This session has no upload with the object_key {key!r}.")
        files.append(AttachedFile.model_validate(row, from_attributes=True))
    if sum(file.size for file in files) > settings.max_message_mb * MEGABYTE:
        raise EntityTooLarge(f"A message's attachments can total at most {settings.max_message_mb} MB.")
    return tuple(files)
