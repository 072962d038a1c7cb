"""The table of MCP servers."""

from typing import Literal

from sqlalchemy import JSON, Text
from sqlalchemy.orm import Mapped, mapped_column

from midwatch.accounts.scope import Scoped
from midwatch.credentials.models import EndpointRow

Transport = Literal["stdio", "sse", "streamable-http"]
ApprovalPolicy = Literal["unless_read_only", "always", "never"]

CONNECT_SECONDS = 10
CALL_SECONDS = 60


class ServerRow(EndpointRow):
    __tablename__ = "mcp_servers"
    noun = "MCP server"

    description: Mapped[str] = mapped_column(default="")
    transport: Mapped[Transport] = mapped_column(Text)
    command: Mapped[str] = mapped_column(default="")
    args: Mapped[list[str]] = mapped_column(JSON, default=list)
    env: Mapped[dict[str, str]] = mapped_column(JSON, default=dict)
    headers: Mapped[dict[str, str]] = mapped_column(JSON, default=dict)
    """The values of these two are sealed."""
    connect_timeout: Mapped[int] = mapped_column(default=CONNECT_SECONDS)
    call_timeout: Mapped[int] = mapped_column(default=CALL_SECONDS)
    approval: Mapped[ApprovalPolicy] = mapped_column(Text, default="unless_read_only")
    trusted_tools: Mapped[list[str]] = mapped_column(JSON, default=list)

    @property
    def destination(self) -> str:
        return self.command or super().destination

    @property
    def searched_text(self) -> str:
        return "\n".join([self.name, self.description, self.url, self.command])


SERVERS = Scoped(ServerRow)
