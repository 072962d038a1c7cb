"""The table of data sources."""

from typing import Literal

from sqlalchemy import JSON, Text
from sqlalchemy.orm import Mapped, mapped_column

from midwatch.accounts.scope import Scoped, ScopedRow

AuthType = Literal["none", "basic", "bearer"]


class SourceRow(ScopedRow):
    __tablename__ = "data_sources"
    noun = "data source"

    type: Mapped[str]
    description: Mapped[str] = mapped_column(default="")
    url: Mapped[str]
    environment_id: Mapped[str] = mapped_column(default="")
    """Of the runner that reaches it. Blank is the server. It outlives the runner, so nothing is sent another way."""
    by_admin: Mapped[bool] = mapped_column(default=False)
    """An owner or admin gave the address, so the server may reach it on a private network."""
    auth_type: Mapped[AuthType] = mapped_column(Text, default="none")
    username: Mapped[str] = mapped_column(default="")
    password: Mapped[str] = mapped_column(default="")
    token: Mapped[str] = mapped_column(default="")
    headers: Mapped[dict[str, str]] = mapped_column(JSON, default=dict)
    """Their values are sealed, as are the password and the token."""
    allow_insecure_tls_skip_verify: Mapped[bool] = mapped_column(default=False)
    settings: Mapped[dict[str, str]] = mapped_column(JSON, default=dict)
    """Those of its type that differ from the defaults."""

    @property
    def searched_text(self) -> str:
        return "\n".join([self.name, self.type, self.description, self.url])


SOURCES = Scoped(SourceRow)
