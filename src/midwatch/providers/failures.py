"""What went wrong with a model, in words that say what to do, and whether trying again may help."""

from typing import Any

from pydantic_ai import exceptions as library

from midwatch.agent.model import ModelFailure
from midwatch.providers.config import ModelConfig
from midwatch.text import hide, shorten, storable

# The first match wins: the library's classes inherit from each other.
_KINDS: list[tuple[type[BaseException], str, str, bool]] = [
    (library.ModelAuthenticationError, "ModelUnauthorized", "The API key was refused", False),
    (library.ModelContextWindowExceededError, "ContextTooLong", "The conversation is too long for its context", False),
    (library.ModelNotFoundError, "ModelNotFound", "The model was not found; check its name and base URL", False),
    (library.ModelQuotaExceededError, "ModelQuotaExceeded", "The provider's quota or credit has run out", False),
    (library.ModelRateLimitError, "ModelRateLimited", "The provider's rate limit was reached", True),
    (library.ModelRequestRejectedError, "ModelRejected", "The request was refused", False),
    (library.ContentFilterError, "ModelRejected", "The provider's content filter refused the request", False),
    (library.ModelTimeoutError, "ModelUnavailable", "The connection timed out", True),
    (library.ModelConnectionError, "ModelUnavailable", "The connection failed", True),
    (library.ModelHTTPError, "ModelUnavailable", "The provider failed", True),
    (library.UserError, "ModelRejected", "The model can't be used like this", False),
]


def _providers_words(body: Any) -> str:
    while isinstance(body, dict) and (inner := body.get("message") or body.get("error")):
        body = inner
    return str(body or "")


def _innermost(error: BaseException) -> str:
    while cause := error.__cause__:
        if not str(cause):
            break
        error = cause
    return str(error) or type(error).__name__


def _kind_of(error: Exception) -> type[BaseException]:
    body = getattr(error, "body", None)
    if isinstance(body, dict) and body.get("type") == "exceed_context_size_error":  # llama.cpp's name for it
        return library.ModelContextWindowExceededError
    return type(error)


def as_failure(error: Exception, config: ModelConfig) -> ModelFailure:
    code, summary, may_pass = next(
        (kind[1:] for kind in _KINDS if issubclass(_kind_of(error), kind[0])),
        ("ModelUnavailable", "The reply could not be read", True),
    )
    if isinstance(error, library.ModelHTTPError):
        summary += f" (HTTP {error.status_code})"
    elif isinstance(error, library.ModelConnectionError) and config.base_url:
        summary += f" ({config.base_url.partition('?')[0]})"
    words = _providers_words(getattr(error, "body", None)) or _innermost(error)
    # Some providers quote the key that they refuse.
    detail = shorten(hide(storable(words), [config.api_key]), 300).rstrip(".")
    retry_after = error.retry_after if isinstance(error, library.ModelAPIError) else None
    return ModelFailure(f"{summary}: {detail}.", code=code, may_pass=may_pass, retry_after=retry_after)
