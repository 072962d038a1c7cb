"""Tables of remote agents, and of what has been sent to them."""

from typing import Any, Literal
from urllib.parse import urlsplit

from sqlalchemy import JSON, Text
from sqlalchemy.orm import Mapped, mapped_column

from midwatch.accounts.scope import Scoped
from midwatch.credentials.models import EndpointRow
from midwatch.db.base import AccountId, Base
from midwatch.sessions.models import Blank, Count

AuthType = Literal["none", "bearer", "api_key"]


class AgentRow(EndpointRow):
    """Its `url` is that of the card."""

    __tablename__ = "a2a_agents"
    noun = "A2A agent"

    instructions: Mapped[Blank]
    summary: Mapped[Blank]
    streaming: Mapped[bool] = mapped_column(default=True)
    auth_type: Mapped[AuthType] = mapped_column(Text, default="none")
    auth_header: Mapped[Blank]
    auth_secret: Mapped[Blank]
    """Sealed."""

    @property
    def oauth_resource(self) -> str:
        """A card is not the service, so a grant is for its origin."""
        return urlsplit(self.url)._replace(path="", query="", fragment="").geturl()

    @property
    def searched_text(self) -> str:
        return "\n".join([self.name, self.instructions, self.url])


class Delegation(Base):
    """A task's side at its remote agent. It outlives the task and its session, until that side has ended too."""

    __tablename__ = "a2a_delegations"

    root_id: Mapped[str] = mapped_column(primary_key=True)
    task_id: Mapped[str] = mapped_column(primary_key=True)
    account_id: Mapped[AccountId]
    agent_id: Mapped[str] = mapped_column(index=True)
    environment: Mapped[dict[str, Any]] = mapped_column(JSON)
    prefers_service: Mapped[bool]
    person_id: Mapped[int]
    remote_task_id: Mapped[Blank]
    remote_context_id: Mapped[Blank]
    sending: Mapped[Blank]
    """The id of a message that may have arrived. It is stored before the message leaves."""
    sent: Mapped[Blank]
    """The id of the last one that has."""
    asked: Mapped[Blank]
    """Tells the remote status that a person was last shown from any later one."""
    finished: Mapped[bool] = mapped_column(default=False)
    cancel_tries: Mapped[Count]
    cancel_at: Mapped[Count]


AGENTS = Scoped(AgentRow)
