"""What the artifact routes take and give."""

from typing import Annotated, Literal

from pydantic import AliasChoices, BeforeValidator, Field, StringConstraints

from midwatch.artifacts.formats import Kind
from midwatch.shapes import Identifier, Number, PageRequest, Reply, Request, Text
from midwatch.text import storable

MAX_TITLE_CHARACTERS = 200


def _one_line(value: object) -> object:
    return " ".join(storable(value).split()) if isinstance(value, str) else value


OptionalTitle = Annotated[str, StringConstraints(max_length=MAX_TITLE_CHARACTERS), BeforeValidator(_one_line)]
Title = Annotated[str, StringConstraints(min_length=1, max_length=MAX_TITLE_CHARACTERS), BeforeValidator(_one_line)]


class FileRequest(Request):
    file_id: Identifier
    """Of a presented file or a published artifact, or an attachment's id."""
    share_token: Identifier = ""


class SignedFile(Reply):
    download_url: str
    preview_url: str
    expires_in: int
    """Seconds."""
    name: str
    size: int
    content_type: str
    kind: Kind
    publication: Literal["unavailable", "unpublished", "published", "differs"]
    """Whether the caller can publish it. `differs`: the gallery has another version, which publishing replaces."""


class FileText(Reply):
    is_text: bool
    text: str
    truncated: bool


class PublishRequest(Request):
    file_id: Identifier
    title: OptionalTitle = ""
    """Blank keeps the artifact's title, and gives a new one the file's name."""


class ArtifactRequest(Request):
    artifact_id: Identifier


class RenameArtifactRequest(ArtifactRequest):
    title: Title


class ListArtifactsRequest(PageRequest):
    p: int = Field(default=1, ge=1, le=1_000_000, validation_alias=AliasChoices("page", "p"))
    query: Annotated[Text, Field(max_length=200)] = ""
    """Each word must be in the title or the file's name."""
    scope: Literal["all", "personal", "team"] = "all"
    team_ids: list[Number] = Field(default=[], max_length=100)
    orderby: Literal["created_at", "updated_at"] = "updated_at"
    asc: bool = False


class ArtifactInfo(Reply):
    artifact_id: str
    title: str
    file_id: str
    name: str
    size: int
    content_type: str
    team_id: int
    team_name: str
    person_id: int
    creator_name: str
    is_mine: bool
    can_edit: bool
    session_id: str
    """Blank once the session has been deleted."""
    session_title: str
    created_at: int
    updated_at: int


class ArtifactList(Reply):
    items: list[ArtifactInfo]
    total: int
