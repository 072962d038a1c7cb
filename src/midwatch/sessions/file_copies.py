"""A fork's own copies of the files that its history refers to."""

from collections.abc import Sequence

from midwatch.db.base import Base
from midwatch.db.blobs import Blobs
from midwatch.db.database import Database
from midwatch.events.types import AttachedFile, Event, ToolResult, UserMessage, copy_key
from midwatch.ids import new_id
from midwatch.sessions.attachments import blob_prefix
from midwatch.sessions.models import Attachment, SessionRow

_FILE_FIELDS = {UserMessage: "files", ToolResult: "images"}


def _files_of(event: Event) -> tuple[AttachedFile, ...]:
    files: tuple[AttachedFile, ...] = getattr(event, _FILE_FIELDS[type(event)])
    return files


async def copy_files(
    database: Database, blobs: Blobs, source_id: str, copy_id: str, fork_id: str, events: Sequence[Event]
) -> tuple[list[Event], list[Base]]:
    """Gives the events as they refer to the copies, and the rows to add with the fork.

    The source and its copy may be subagents' sessions. Their files are stored with the fork's.
    """
    account_id = await database.read(lambda tx: tx.get_one(SessionRow, source_id).account_id)
    copies: dict[str, AttachedFile] = {}
    rows: list[Base] = []
    for file in (file for event in events if type(event) in _FILE_FIELDS for file in _files_of(event)):
        if file.object_key not in copies:
            attachment_id = new_id("att")
            copy = file.model_copy(update={"object_key": f"{blob_prefix(fork_id)}/{attachment_id}"})
            await blobs.put(copy.object_key, await blobs.get(file.object_key))
            if file.reading.copy_mime:
                await blobs.put(copy_key(copy.object_key), await blobs.get(copy_key(file.object_key)))
            rows.append(Attachment(id=attachment_id, session_id=copy_id, account_id=account_id, **copy.model_dump()))
            copies[file.object_key] = copy
    return [
        event.model_copy(update={_FILE_FIELDS[type(event)]: tuple(copies[f.object_key] for f in _files_of(event))})
        if type(event) in _FILE_FIELDS
        else event
        for event in events
    ], rows
