"""What the agent's incident tools take. A blank `incident_id` is the session's own incident."""

from typing import Literal

from pydantic import BaseModel, Field

from midwatch.incidents.schemas import Comment, Days, GivenSeverity, Keywords, Note, Title
from midwatch.shapes import Identifier


class SearchArguments(BaseModel):
    kind: Literal["incidents", "alerts", "changes"] = "incidents"
    query: Keywords = ""
    status: Literal["open", "resolved"] | None = None
    incident_id: Identifier = Field(default="", description="Only its alerts")
    page: int = Field(default=1, ge=1, le=10_000)


class GetArguments(BaseModel):
    kind: Literal["incident", "alert", "rule", "host"] = "incident"
    id: Identifier = Field(default="", description="A rule's or host's is its name")


class IncidentArguments(BaseModel):
    incident_id: Identifier = ""


class AnalyticsArguments(BaseModel):
    days: Days = 30


class DeclareArguments(BaseModel):
    title: Title
    severity: GivenSeverity = "Warning"
    service: Identifier = ""
    description: Note = ""


class CommentArguments(IncidentArguments):
    text: Comment
    conclusion: bool = False


class LinkArguments(IncidentArguments):
    change_id: Identifier


class UpdateArguments(IncidentArguments):
    action: Literal["acknowledge", "resolve", "reopen"]
