"""Requests and replies of the knowledge routes."""

import base64
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from midwatch.accounts.scope import ScopedInfo
from midwatch.shapes import Identifier, Number, Reply, Request


def _from_base64(written: Any) -> bytes:
    """As `base64` prints it, in lines, or in the URL-safe alphabet with no padding."""
    try:
        letters = "".join(written.split()).rstrip("=")
        return base64.b64decode(letters + "=" * (-len(letters) % 4), altchars=b"-_", validate=True)
    except (AttributeError, ValueError):
        raise ValueError("this is not base64") from None


class EnsurePackRequest(Request):
    scope: Literal["team", "account"]
    scope_id: Number = 0
    """The team's id. The account's may be omitted."""


class PackRequest(Request):
    pack_id: Identifier


class MovePackRequest(PackRequest):
    team_id: Number


class FilesRequest(Request):
    pack_id: Identifier = ""
    """Omitted: the account's."""


class KnowledgeFileRequest(FilesRequest):
    rel_path: str


class ChangeRequest(KnowledgeFileRequest):
    expected_version: Annotated[int, Field(ge=0)] | None = None
    """The file's or the pack's, when it was read. 0: the file must be new."""


class PutFileRequest(ChangeRequest):
    content_b64: Annotated[bytes, BeforeValidator(_from_base64, json_schema_input_type=str)]


class DeleteFileRequest(ChangeRequest):
    force: bool = False
    """Even if other files refer to it. It doesn't override a conflict."""


class RenameFileRequest(DeleteFileRequest):
    new_rel_path: str


class PackInfo(ScopedInfo):
    pack_id: str
    name: str
    scope: Literal["account", "team"]
    scope_id: int
    file_count: int
    total_bytes: int
    version: int


class PackList(Reply):
    packs: list[PackInfo]
    total: int


class KnowledgeFileInfo(Reply):
    rel_path: str
    size_bytes: int
    checksum: str
    """SHA-256, in hex."""
    version: int
    updated_by: int
    updated_by_name: str
    updated_at: int
    references: list[str]


class ReferenceWarning(Reply):
    code: Literal["unresolved_reference"] = "unresolved_reference"
    ref: str
    referenced_by: list[str]


class KnowledgeFileList(Reply):
    files: list[KnowledgeFileInfo]
    total: int
    version: int
    """The pack's."""
    warnings: list[ReferenceWarning]


class KnowledgeFileContent(Reply):
    file: KnowledgeFileInfo
    content_b64: str
    """As it was given."""
    content: str


class FileChange(Reply):
    status: Literal["ok", "conflict"]
    version: int
    """The pack's."""
    file: KnowledgeFileInfo | None
    """As it is now. Null if there is none."""
    warnings: list[ReferenceWarning] = Field(default=[])
    content_b64: str = ""
    content: str = ""
    """In a conflict, that of `file`."""
