"""Things outside a session that a message points at."""

from typing import Literal

from midwatch.events.stored import Stored

ReferenceKind = Literal["incident", "alert", "alert_event", "rule", "host", "analytics"]


class Reference(Stored):
    """As it was at sending, so that the model's request stays a function of the log."""

    kind: ReferenceKind
    id: str
    """A row's id, a rule's or a host's name, or a number of days."""
    title: str
    text: str = ""
    """What the model is given: bounded, with secrets masked."""
    incident_id: str = ""
    """The incident that it is, or belongs to."""
    alert_id: str = ""
    """The alert that it is, or belongs to."""


class IncidentBound(Stored):
    """What the agent is told of its session's incident. It replaces the last."""

    kind: Literal["incident_bound"] = "incident_bound"
    incident: Reference | None = None
    """None once it is detached. Its text is blank if a message has brought that already."""
