"""Finding a stored file for a member: one that was presented, attached or published."""

from dataclasses import dataclass

from sqlalchemy import select

from midwatch.accounts import access
from midwatch.accounts.access import Caller
from midwatch.artifacts.links import Link
from midwatch.artifacts.models import Artifact, SessionFile
from midwatch.db.base import Transaction
from midwatch.errors import ResourceNotFound
from midwatch.events.models import EventRow
from midwatch.events.store import kind_in, read_last
from midwatch.events.types import ToolResult
from midwatch.sessions.models import Attachment
from midwatch.sessions.service import find_session


@dataclass(frozen=True)
class FoundFile:
    name: str
    size: int
    content_type: str
    object_key: str
    presented: SessionFile | None = None


def find_file(tx: Transaction, caller: Caller, file_id: str) -> FoundFile:
    published = select(Artifact).where(Artifact.file_id == file_id, Artifact.account_id == caller.account_id)
    if artifact := tx.scalar(published):
        access.require_artifact(caller, artifact, "view")
        return FoundFile(artifact.name, artifact.size, artifact.content_type, artifact.object_key)
    if tx.get(Attachment, file_id):
        attachment = access.find_in_account(tx, caller, Attachment, file_id, "file")
        find_session(tx, caller, attachment.session_id, "view")
        name = attachment.filename.rpartition("/")[2]
        return FoundFile(name, attachment.size, attachment.mime, attachment.object_key)
    file = access.find_in_account(tx, caller, SessionFile, file_id, "file")
    find_session(tx, caller, file.session_id, "view")
    if read_last(tx, file.session_id, kind_in([ToolResult]), EventRow.call_id == file.call_id) is None:
        raise ResourceNotFound(f"There is no file with the id {file_id!r}: its turn was rewound.")
    return FoundFile(file.name, file.size, file.content_type, file.object_key, presented=file)


def find_linked_file(tx: Transaction, link: Link) -> FoundFile:
    return find_file(tx, link.credential.identify(tx).holding(link.share_token), link.file_id)
