"""All that is needed to call one model, and the model that the environment sets."""

import os
from dataclasses import dataclass, field

from midwatch.errors import MidwatchError
from midwatch.providers.schemas import Provider
from midwatch.settings import Settings

ENVIRONMENT_MODEL_ID = "mdl_environment"

PROVIDER_NAMES: dict[str, Provider] = {
    "openai": "openai",
    "anthropic": "anthropic",
    "gemini": "gemini",
    "google": "gemini",
    "deepseek": "deepseek",
    "qwen": "qwen",
    "alibaba": "qwen",
}
USUAL_KEY_VARIABLES: dict[Provider, tuple[str, ...]] = {
    "openai": ("OPENAI_API_KEY",),
    "anthropic": ("ANTHROPIC_API_KEY",),
    "gemini": ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    "deepseek": ("DEEPSEEK_API_KEY",),
    "qwen": ("DASHSCOPE_API_KEY",),
}


@dataclass(frozen=True)
class ModelConfig:
    id: str
    provider: Provider
    name: str
    base_url: str = ""
    api_key: str = field(default="", repr=False)
    weight: int = 1
    context_window: int = 0
    problem: str = ""
    """Why it can't be called at all."""


def environment_model(settings: Settings) -> ModelConfig | None:
    name, key = settings.model.strip(), settings.model_api_key
    if not name:
        if settings.model_base_url:
            raise MidwatchError("MIDWATCH_MODEL_BASE_URL is set, so MIDWATCH_MODEL must name a model of that server.")
        return None
    provider: Provider = "openai-compatible"
    if not settings.model_base_url:
        prefix, _, name = name.partition(":")
        if prefix.lower() not in PROVIDER_NAMES or not name:
            raise MidwatchError(
                f"MIDWATCH_MODEL is {settings.model!r}. Write provider:name, where the provider is openai, anthropic, "
                "gemini, deepseek or qwen; or set MIDWATCH_MODEL_BASE_URL for an OpenAI-compatible server."
            )
        provider = PROVIDER_NAMES[prefix.lower()]
        variables = USUAL_KEY_VARIABLES[provider]
        key = key or next(filter(None, (os.environ.get(variable, "").strip() for variable in variables)), "")
        if not key:
            raise MidwatchError(
                f"The model {settings.model} needs a key: set MIDWATCH_MODEL_API_KEY or {variables[0]}."
            )
    return ModelConfig(
        ENVIRONMENT_MODEL_ID, provider, name, settings.model_base_url, key, context_window=settings.model_context_window
    )
