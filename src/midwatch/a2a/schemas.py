"""Requests and replies of the routes of remote agents."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from midwatch.a2a.instructions import parse_instructions
from midwatch.a2a.models import AuthType
from midwatch.accounts.scope import ScopedListRequest
from midwatch.credentials.schemas import EndpointFields, EndpointInfo, Line, header_name
from midwatch.shapes import ApiKey, HttpUrl, Identifier, Name, Number, Reply, Request, Text


def _instructions(document: str) -> str:
    parse_instructions(document)
    return document


Document = Annotated[Text, AfterValidator(_instructions)]
CardUrl = Annotated[HttpUrl, Field(min_length=1)]


class AuthConfig(Request):
    token: ApiKey = ""
    api_key: ApiKey = ""
    header: Annotated[Line, AfterValidator(lambda name: name and header_name(name))] = ""
    """For `api_key`. X-API-Key if none is given."""


class AgentFields(EndpointFields):
    card_url: CardUrl | None = None
    streaming: bool | None = None
    auth_type: AuthType | None = None
    auth_config: AuthConfig | None = None


class AgentRequest(Request):
    agent_id: Identifier


class CreateAgentRequest(AgentFields):
    agent_name: Name
    instructions: Document
    card_url: CardUrl
    team_id: Number = 0


class UpdateAgentRequest(AgentFields, AgentRequest):
    agent_name: Name | None = None
    instructions: Document | None = None
    team_id: Number | None = None


class TestAgentRequest(AgentFields):
    """The fields of a form that need not have been saved."""

    agent_id: Identifier = ""
    """A saved agent, which the other fields would change."""
    team_id: Number = 0
    """The scope that a new one would have."""
    environment_id: Identifier = ""
    """Where to connect from. Blank is the default sandbox."""


class ListAgentsRequest(ScopedListRequest):
    skipped: Number | None = Field(default=None, alias="offset")
    """Instead of `p`."""

    @property
    def offset(self) -> int:
        return super().offset if self.skipped is None else self.skipped


class AgentInfo(EndpointInfo):
    agent_id: str
    agent_name: str
    name: str
    instructions: str
    summary: str
    card_url: str
    streaming: bool
    auth_type: AuthType
    auth_config: dict[str, str]


class AgentList(Reply):
    items: list[AgentInfo]
    total: int


class CardSkill(Reply):
    id: str
    name: str
    description: str


class CardInfo(Reply):
    name: str
    description: str
    version: str
    url: str
    binding: str
    streaming: bool
    skills: list[CardSkill]


class AgentTestResult(Reply):
    status: Literal["connected", "needs_credential", "failed"]
    message: str
    """Why it failed, or a warning."""
    card: CardInfo | None
    duration_ms: int
