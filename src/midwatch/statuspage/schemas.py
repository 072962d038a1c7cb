"""What the routes of status pages take and give."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from midwatch.accounts.scope import ScopedInfo
from midwatch.shapes import STORABLE, Identifier, Language, Name, Number, PageRequest, Reply, Request
from midwatch.statuspage.markdown import Dropped

MAX_COMPONENTS = 100
MAX_MESSAGE_CHARACTERS = 10_000
EARLIEST_SECONDS = 946_684_800  # 2000
LATEST_SECONDS = 7_258_118_400  # 2200

ChangeType = Literal["incident", "maintenance"]
Status = Literal["investigating", "identified", "monitoring", "resolved", "scheduled", "ongoing", "completed"]
ComponentStatus = Literal["operational", "under_maintenance", "degraded", "partial_outage", "full_outage"]
"""From best to worst."""


def _unix_seconds(value: Any) -> Any:
    is_number = isinstance(value, int | float) or (isinstance(value, str) and re.fullmatch(r"[0-9]{1,20}", value))
    if not is_number:
        raise ValueError("give Unix seconds as a number, not a date in text")
    number = int(value) if isinstance(value, str) else value
    if number >= EARLIEST_SECONDS * 1000:
        raise ValueError("this looks like milliseconds. Give Unix seconds")
    if number != 0 and not EARLIEST_SECONDS <= number < LATEST_SECONDS:
        raise ValueError("this is not a time between the years 2000 and 2200 in Unix seconds")
    return number


def _url_name(name: str) -> str:
    if name and not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
        raise ValueError("use letters from a to z and digits, with single hyphens between them")
    return name


def _one_line(text: str) -> str:
    return " ".join(text.split())


Seconds = Annotated[int, BeforeValidator(_unix_seconds)]
"""0 is unset."""
Title = Annotated[str, StringConstraints(strip_whitespace=True, max_length=255), STORABLE, AfterValidator(_one_line)]
Message = Annotated[str, StringConstraints(max_length=MAX_MESSAGE_CHARACTERS), STORABLE]
Description = Annotated[str, StringConstraints(strip_whitespace=True, max_length=500), STORABLE]
UrlName = Annotated[
    str, StringConstraints(strip_whitespace=True, to_lower=True, max_length=60), STORABLE, AfterValidator(_url_name)
]


class StatusComponentFields(Request):
    component_id: Identifier = ""
    """Blank for a new one."""
    name: Name
    description: Description = ""


Components = Annotated[list[StatusComponentFields], Field(max_length=MAX_COMPONENTS)]


class CreateStatusPageRequest(Request):
    name: Name
    team_id: Number = 0
    url_name: UrlName = ""
    """The end of its public address. By default it is made from the name."""
    description: Description = ""
    language: Language = "en"
    components: Components = Field(default=[])


class StatusPageRequest(Request):
    page_id: Identifier


class UpdateStatusPageRequest(StatusPageRequest):
    name: Name | None = None
    team_id: Number | None = None
    url_name: UrlName = ""
    description: Description | None = None
    language: Language | None = None
    components: Components | None = None
    """All of them, in order."""


class AffectedComponent(Reply):
    component_id: str
    name: str
    status: ComponentStatus


class StatusComponent(AffectedComponent):
    description: str


class StatusPageInfo(ScopedInfo):
    page_id: str
    name: str
    url_name: str
    description: str
    language: Language
    public_url: str
    feed_url: str
    status: ComponentStatus
    """That of its worst component."""
    components: list[StatusComponent]
    active_incidents: int
    active_maintenance: int


class StatusPageList(Reply):
    pages: list[StatusPageInfo]
    total: int


class ComponentChange(Request):
    component_id: Identifier
    status: ComponentStatus


ComponentChanges = Annotated[list[ComponentChange], Field(max_length=MAX_COMPONENTS)]


class Announcement(StatusPageRequest):
    message: Message
    status: Status | None = None
    affected_components: ComponentChanges = Field(default=[])
    draft_id: Identifier = ""
    """The draft that this was made from, which can't be published again."""


class PublishChangeRequest(Announcement):
    type: ChangeType
    title: Title
    start_at_seconds: Seconds = 0
    end_at_seconds: Seconds = 0
    auto_advance: bool = True
    """Whether maintenance starts and completes by itself."""


class StatusChangeRequest(StatusPageRequest):
    change_id: Identifier


class PublishUpdateRequest(Announcement, StatusChangeRequest):
    """Components that it leaves out keep their status, and so does the event."""


class CorrectChangeRequest(StatusChangeRequest):
    title: Title | None = None
    start_at_seconds: Seconds = 0
    end_at_seconds: Seconds = 0
    auto_advance: bool | None = None


class CorrectUpdateRequest(StatusChangeRequest):
    update_id: Identifier
    message: Message


class ListStatusChangesRequest(StatusPageRequest, PageRequest):
    type: ChangeType | None = None
    active: bool | None = None


class StatusUpdate(Reply):
    update_id: str
    status: Status
    message: str
    """Blank if it is automatic."""
    html: str
    affected_components: list[AffectedComponent]
    automatic: bool
    """The schedule made it."""
    person_name: str
    published_at: int
    edited_at: int


class StatusChange(Reply):
    """An incident or maintenance."""

    change_id: str
    page_id: str
    type: ChangeType
    title: str
    status: Status
    active: bool
    affected_components: list[AffectedComponent]
    start_at_seconds: int
    end_at_seconds: int
    auto_advance: bool
    created_at: int
    updates: list[StatusUpdate]
    """The newest first."""


class StatusChangeList(Reply):
    changes: list[StatusChange]
    total: int


class PreviewMessageRequest(Request):
    message: Message


class MessagePreview(Reply):
    html: str
    dropped_markdown: list[Dropped]


class StatusDraft(Reply):
    page_id: str
    page_name: str
    type: ChangeType
    change_id: str
    """Blank for a new event."""
    title: str
    message: str
    status: Status
    affected_components: list[AffectedComponent]
    start_at_seconds: int
    end_at_seconds: int
    dropped_markdown: list[Dropped]


class StatusDraftInfo(Reply):
    draft_id: str
    status: Literal["pending", "published"]
    draft: StatusDraft
    review_url: str
    published_change_id: str
    published_at: int
    expires_at: int
    """0 once it is published."""
