"""What the loop needs of a language model."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from midwatch.events.types import AttachedFile, ModelMessage, ToolResult


@dataclass(frozen=True)
class Said:
    """The user's side of the conversation."""

    text: str
    files: tuple[AttachedFile, ...] = ()
    """Those that the text describes. A model that can take one natively is sent it too."""


@dataclass(frozen=True)
class Results:
    """One for each call of the message before, in its order."""

    results: Sequence[ToolResult]

    @property
    def files(self) -> tuple[AttachedFile, ...]:
        return tuple(image for result in self.results for image in result.images)


Message = Said | ModelMessage | Results
Fetch = Callable[[AttachedFile], Awaitable[bytes]]


@dataclass(frozen=True)
class ToolOffer:
    name: str
    description: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class ModelRequest:
    instructions: str
    messages: Sequence[Message]
    tools: Sequence[ToolOffer]
    must_answer: bool = False
    fetch: Fetch | None = None
    """Without it, no file is sent natively."""


class ModelFailure(Exception):
    def __init__(
        self, message: str, *, code: str = "ModelUnavailable", may_pass: bool, retry_after: float | None = None
    ) -> None:
        super().__init__(message)
        self.code = code
        self.may_pass = may_pass
        """Whether the same request could succeed later."""
        self.retry_after = retry_after


class TokenSink(Protocol):
    def __call__(self, text: str, *, thought: bool) -> None: ...


class Model(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def weight(self) -> int: ...

    async def context_window(self) -> int: ...

    async def reply(self, request: ModelRequest, on_token: TokenSink) -> ModelMessage:
        """One try. The message has text or a call; anything else raises ModelFailure."""
