"""A fork's own copies of the files that its history presents."""

from collections.abc import Sequence

from sqlalchemy import select

from midwatch.artifacts.models import SessionFile
from midwatch.artifacts.presenting import new_file
from midwatch.db.base import Base
from midwatch.db.blobs import Blobs
from midwatch.db.database import Database
from midwatch.errors import ResourceNotFound
from midwatch.events.types import Event, ToolResult


async def copy_files(
    database: Database, blobs: Blobs, source_id: str, copy_id: str, fork_id: str, events: Sequence[Event]
) -> tuple[list[Event], list[Base]]:
    """Gives the events as they refer to the copies, and the rows to add with the fork."""
    query = select(SessionFile).where(SessionFile.session_id == source_id)
    originals = await database.read(lambda tx: {file.id: file for file in tx.scalars(query)})
    rows: list[Base] = []

    async def copy_of(file_id: str) -> str:
        original = originals.get(file_id)
        if original is None:
            raise ResourceNotFound("The session was deleted while it was being forked.")
        copy = new_file(copy_id, fork_id, original.account_id, original.call_id, **original.description())
        await blobs.put(copy.object_key, await blobs.get(original.object_key))
        rows.append(copy)
        return copy.id

    copied = []
    for event in events:
        if isinstance(event, ToolResult) and "files" in event.display:
            files = [{**file, "file_id": await copy_of(file["file_id"])} for file in event.display["files"]]
            event = event.model_copy(update={"display": {**event.display, "files": files}})
        copied.append(event)
    return copied, rows
