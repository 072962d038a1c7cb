"""Base classes and field types for what the API takes and gives."""

from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from midwatch.text import storable

MASK = "****"
Language = Literal["en", "zh"]


def _storable_if_text(value: Any) -> Any:
    return storable(value) if isinstance(value, str) else value


def known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone. Use an IANA name such as Europe/Berlin") from None
    return name


_Storable = BeforeValidator(_storable_if_text)

Text = Annotated[str, _Storable]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100), _Storable]
Identifier = Annotated[str, StringConstraints(max_length=200), _Storable]
Number = Annotated[int, Field(ge=0, lt=2**31)]
"""An account, team or person id."""
Zone = Annotated[str, StringConstraints(max_length=64), AfterValidator(known_zone)]


class Request(BaseModel):
    """A request body. Unknown fields are ignored, so that newer clients work."""


class Reply(BaseModel):
    """Data that the API gives. Every field is always present."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True, from_attributes=True)


class PageRequest(Request):
    p: int = Field(1, ge=1, le=1_000_000)
    limit: int = Field(20, ge=1, le=100)

    @property
    def offset(self) -> int:
        return (self.p - 1) * self.limit
