"""Requests and replies of the model routes."""

from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, StringConstraints

from midwatch.shapes import Identifier, Name, Reply, Request

Provider = Literal["openai", "anthropic", "gemini", "deepseek", "qwen", "openai-compatible"]


def http_url(url: str) -> str:
    if not url:
        return url
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or " " in url or not url.isprintable():
        raise ValueError("this is not an http:// or https:// URL")
    if parts.username is not None:
        raise ValueError("put the secret in the API key, not in the URL")
    _ = parts.port  # raises for a port that isn't one
    return url


def header_safe(key: str) -> str:
    if not (key.isascii() and key.isprintable()):
        raise ValueError("an API key has only plain ASCII characters")
    return key


BaseUrl = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000), AfterValidator(http_url)]
ApiKey = Annotated[str, StringConstraints(strip_whitespace=True, max_length=4000), AfterValidator(header_safe)]
Weight = Annotated[int, Field(ge=0, le=1000)]
ContextWindow = Annotated[int, Field(ge=0, le=100_000_000)]


class ModelRequest(Request):
    model_id: Identifier


class CreateModelRequest(Request):
    provider: Provider
    model_name: Name
    base_url: BaseUrl = ""
    """Required for openai-compatible. Blank is the provider's own address."""
    api_key: ApiKey = ""
    weight: Weight = 1
    """The share of new sessions. With 0, the model is used only when the others fail."""
    context_window: ContextWindow = 0
    """In tokens. 0 is the model's known window, or a default."""


class UpdateModelRequest(ModelRequest):
    provider: Provider | None = None
    model_name: Name | None = None
    base_url: BaseUrl | None = None
    api_key: ApiKey = ""
    """Blank or `****` keeps the key, unless the provider or the base URL changes."""
    weight: Weight | None = None
    context_window: ContextWindow | None = None


class TestModelRequest(UpdateModelRequest):
    """A saved model, a saved model with changes, or, with no `model_id`, one that isn't saved yet."""

    model_id: Identifier = ""


class ModelInfo(Reply):
    model_id: str
    provider: Provider
    model_name: str
    base_url: str
    api_key: str
    """`****` if one is set."""
    weight: int
    context_window: int
    status: Literal["enabled", "disabled"]
    source: Literal["account", "environment"]
    can_edit: bool


class ModelList(Reply):
    models: list[ModelInfo]
    total: int


class ModelTest(Reply):
    ok: bool
    message: str
    """Why it failed."""
    calls_tools: bool
    """Whether the model called the tool that the test offered. One that doesn't can't investigate."""
    latency_ms: int
