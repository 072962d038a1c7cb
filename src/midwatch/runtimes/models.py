"""The table of runners and sandbox templates."""

from typing import Any, Literal

from sqlalchemy import JSON, Text
from sqlalchemy.orm import Mapped, mapped_column

from midwatch.accounts.scope import Scoped, ScopedRow
from midwatch.environments.addresses import Policy
from midwatch.environments.interface import EnvironmentKind
from midwatch.ids import now_ms

Status = Literal["pending", "online", "offline"]


class EnvironmentRow(ScopedRow):
    __tablename__ = "environments"
    noun = "environment"

    kind: Mapped[EnvironmentKind] = mapped_column(Text)

    # Of a runner.
    token_digest: Mapped[str | None] = mapped_column(unique=True)
    link_id: Mapped[str] = mapped_column(default="")
    """Of its latest link. Blank once it has left, or has been sent away, and so isn't expected back."""
    node_url: Mapped[str] = mapped_column(default="")
    """Of the node that holds that link."""
    last_seen_at: Mapped[int] = mapped_column(default=0)
    online_until: Mapped[int] = mapped_column(default=0)
    host: Mapped[dict[str, Any] | None] = mapped_column(JSON)

    # Of a template.
    variables: Mapped[list[dict[str, Any]]] = mapped_column(JSON, default=list)
    """A secret one's value is sealed."""
    setup_script: Mapped[str] = mapped_column(default="")
    egress: Mapped[Policy] = mapped_column(Text, default="none")
    hosts: Mapped[list[str]] = mapped_column(JSON, default=list)
    private_hosts: Mapped[list[str]] = mapped_column(JSON, default=list)
    rules: Mapped[str] = mapped_column(default="")

    @property
    def status(self) -> Status:
        if self.kind == "cloud" or self.online_until > now_ms():
            return "online"
        return "offline" if self.last_seen_at else "pending"


ENVIRONMENTS = Scoped(EnvironmentRow)
