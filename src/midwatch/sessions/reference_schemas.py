"""References as the API takes and shows them."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, StringConstraints

from midwatch.events.references import ReferenceKind
from midwatch.shapes import STORABLE, Reply, Request

MAX_REFERENCES = 10

_OTHER_NAMES = {
    "monitor_rule": "rule",
    "alert_rule": "rule",
    "monitor_target": "host",
    "oncall_analytics": "analytics",
    "on_call_analytics": "analytics",
}


def _usual_name(kind: Any) -> Any:
    if not isinstance(kind, str):
        return kind
    name = kind[:50].lower().replace("-", "_").replace(" ", "_")
    return _OTHER_NAMES.get(name, name)


def _as_text(given: Any) -> Any:
    return str(given) if type(given) is int else given


class ReferenceKey(Request):
    model_config = ConfigDict(frozen=True)

    kind: Annotated[ReferenceKind, BeforeValidator(_usual_name)]
    id: Annotated[str, StringConstraints(min_length=1, max_length=200), STORABLE, BeforeValidator(_as_text)]
    """An incident's, alert's or alert event's id, a rule's or a host's name, or a number of days."""


ReferenceKeys = Annotated[list[ReferenceKey], Field(max_length=MAX_REFERENCES)]


class ReferencePart(Request):
    type: Literal["ref"]
    ref: ReferenceKey


class ReferenceInfo(Reply):
    kind: ReferenceKind
    id: str
    title: str
    incident_id: str
    alert_id: str
    """These two are what it is or belongs to, or blank."""


class ReferencePreview(ReferenceInfo):
    team_id: int
    team_name: str
    """Its incident's team. 0 and blank for none."""
