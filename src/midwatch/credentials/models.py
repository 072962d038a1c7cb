"""What every service that the agent calls has, and the table of members' credentials for them."""

from typing import Any, Literal
from urllib.parse import urlsplit

from sqlalchemy import JSON, ForeignKey, Text
from sqlalchemy.orm import Mapped, mapped_column

from midwatch.accounts.scope import ScopedRow
from midwatch.db.base import AccountId, Base
from midwatch.ids import now_ms

AuthMode = Literal["shared", "per_user_secret", "per_user_oauth"]


class EndpointRow(ScopedRow):
    __abstract__ = True

    url: Mapped[str] = mapped_column(default="")
    by_admin: Mapped[bool] = mapped_column(default=False)
    """An owner or admin gave the URL, so it may be a private address."""
    environments: Mapped[list[str]] = mapped_column(JSON, default=list)
    auth_mode: Mapped[AuthMode] = mapped_column(Text, default="shared")
    secret_schema: Mapped[str] = mapped_column(default="")
    oauth_client: Mapped[dict[str, Any]] = mapped_column(JSON, default=dict)
    """Its secret is sealed."""
    allow_insecure_oauth_http: Mapped[bool] = mapped_column(default=False)
    allow_insecure_tls_skip_verify: Mapped[bool] = mapped_column(default=False)

    @property
    def destination(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def oauth_resource(self) -> str:
        return self.url

    def is_offered_in(self, kind: str, environment_id: str) -> bool:
        return not self.environments or ("cloud" if kind == "cloud" else environment_id) in self.environments


class CredentialRow(Base):
    """A member's secret or grant for an endpoint, or something that an OAuth flow needs on its way."""

    __tablename__ = "credentials"

    resource_id: Mapped[str] = mapped_column(primary_key=True)
    person_id: Mapped[int] = mapped_column(ForeignKey("members.id", ondelete="CASCADE"), primary_key=True, index=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    account_id: Mapped[AccountId]
    sealed: Mapped[str]
    usable: Mapped[bool] = mapped_column(default=True)
    """False once the service has refused it."""
    updated_at: Mapped[int] = mapped_column(default=now_ms)
    expires_at: Mapped[int] = mapped_column(default=0)
