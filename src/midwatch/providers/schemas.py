"""Requests and replies of the model routes."""

from typing import Annotated, Literal

from pydantic import Field

from midwatch.shapes import ApiKey, HttpUrl, Identifier, Name, Reply, Request

Provider = Literal["openai", "anthropic", "gemini", "deepseek", "qwen", "openai-compatible"]
Weight = Annotated[int, Field(ge=0, le=1000)]
ContextWindow = Annotated[int, Field(ge=0, le=100_000_000)]


class ModelRequest(Request):
    model_id: Identifier


class CreateModelRequest(Request):
    provider: Provider
    model_name: Name
    base_url: HttpUrl = ""
    """Required for openai-compatible. Blank is the provider's own address."""
    api_key: ApiKey = ""
    weight: Weight = 1
    """The share of new sessions. With 0, the model is used only when the others fail."""
    context_window: ContextWindow = 0
    """In tokens. 0 is the model's known window, or a default."""


class UpdateModelRequest(ModelRequest):
    provider: Provider | None = None
    model_name: Name | None = None
    base_url: HttpUrl | None = None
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
