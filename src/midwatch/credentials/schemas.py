"""The fields that every endpoint has, and the requests and replies of the credential routes."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, StringConstraints, ValidationError, model_validator

from midwatch.accounts.scope import ScopedInfo
from midwatch.credentials.models import AuthMode
from midwatch.shapes import STORABLE, ApiKey, HttpUrl, Identifier, Reply, Request, Text, describe_problems
from midwatch.text import shorten

MAX_SECRET_CHARACTERS = 16_000

CredentialStatus = Literal["none", "connected", "expired"]

_FRAMING_HEADERS = {"host", "content-length", "content-type", "transfer-encoding", "connection", "upgrade"}


def header_name(name: str) -> str:
    if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]{1,200}", name, re.ASCII):
        raise ValueError(f"{shorten(name, 40)!r} is not a header's name")
    if name.lower() in _FRAMING_HEADERS:
        raise ValueError(f"the header {name} can't be set")
    return name


Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200), STORABLE]
Secret = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_SECRET_CHARACTERS), STORABLE]


class SecretSchema(BaseModel):
    header_name: Annotated[Line, AfterValidator(header_name)]
    """For a program, the environment variable."""
    help_url: HttpUrl = ""
    placeholder: Line = ""


def _secret_schema(written: str) -> str:
    try:
        return written if written.strip() and SecretSchema.model_validate_json(written) else ""
    except ValidationError as error:
        raise ValueError(describe_problems(error.errors())) from None


class OAuthClient(Request):
    """For an authorization server that doesn't let clients register themselves. All but `scopes` go together."""

    issuer: HttpUrl = ""
    client_id: Line = ""
    client_secret: ApiKey = ""
    scopes: Annotated[str, StringConstraints(pattern=r"^[ !#-\[\]-~]*$", max_length=2000)] = ""
    """Separated by spaces. Omitted: those that the service names."""

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if self.client_id and not self.issuer:
            raise ValueError("a client_id needs its issuer")
        return self


class EndpointFields(Request):
    """One that is left out keeps its value."""

    environments: list[Identifier] | None = Field(default=None, max_length=100)
    """`cloud`, or runners' ids. Empty is all."""
    auth_mode: AuthMode | None = None
    secret_schema: Annotated[Text, Field(max_length=4000), AfterValidator(_secret_schema)] | None = None
    """JSON with `header_name`, and perhaps `help_url` and `placeholder`."""
    oauth_client: OAuthClient | None = None
    allow_insecure_oauth_http: bool | None = None
    allow_insecure_tls_skip_verify: bool | None = None


class OAuthClientInfo(Reply):
    issuer: str = ""
    client_id: str = ""
    client_secret: str = ""
    scopes: str = ""


class EndpointInfo(ScopedInfo):
    status: Literal["enabled", "disabled"]
    environments: list[str]
    auth_mode: AuthMode
    secret_schema: str
    oauth_client: OAuthClientInfo
    allow_insecure_oauth_http: bool
    allow_insecure_tls_skip_verify: bool
    credential_status: CredentialStatus
    """Of the caller's own credential for it."""


class CredentialRequest(Request):
    resource_id: Identifier


class PutSecretRequest(CredentialRequest):
    secret: Secret = Field(min_length=1)
    session_id: Identifier = ""
    """Its calls go on however long they have waited. Those of other sessions do if their request is recent."""


class StartOAuthRequest(CredentialRequest):
    session_id: Identifier = ""
    """Of a call that waits for it. The flow then runs from that session's environment."""
    environment_id: Identifier = ""
    """Otherwise from this one. Blank is the default sandbox."""


class OAuthLink(Reply):
    url: str
    expires_at: int


class FinishOAuthRequest(Request):
    callback_url: Annotated[Text, Field(max_length=20_000)]
    """The address that the authorization server sent the browser to."""


class CredentialInfo(Reply):
    resource_id: str
    resource_name: str
    destination: str
    method: Literal["secret", "oauth"]
    status: CredentialStatus
    updated_at: int


class CredentialList(Reply):
    credentials: list[CredentialInfo]
    total: int


def given_fields(request: BaseModel, kind: type[BaseModel]) -> dict[str, Any]:
    return {name: value for name in kind.model_fields if (value := getattr(request, name)) is not None}
