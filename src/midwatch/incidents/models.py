"""Tables of incidents, the alerts in them, their timelines, and changes."""

from typing import Annotated

from sqlalchemy import JSON, ForeignKey, Index, Text, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from midwatch.db.base import AccountId, Base, Serial
from midwatch.ids import now_ms
from midwatch.incidents.schemas import AlertStatus, EntryKind, EventStatus, IncidentStatus, Severity, Source

IncidentId = Annotated[str, mapped_column(ForeignKey("incidents.id", ondelete="CASCADE"))]


class Incident(Base):
    __tablename__ = "incidents"
    __table_args__ = (
        Index(None, "account_id", "started_at"),
        Index(None, "account_id", "status", "started_at"),
        Index(None, "account_id", "group_digest", "status"),
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    account_id: Mapped[AccountId]
    assigned_team_id: Mapped[int | None] = mapped_column(ForeignKey("teams.id", ondelete="SET NULL"), index=True)
    """Not called `team_id`, which would keep a team that ever had an incident from being deleted."""
    title: Mapped[str]
    description: Mapped[str] = mapped_column(default="")
    severity: Mapped[Severity] = mapped_column(Text)
    status: Mapped[IncidentStatus] = mapped_column(Text, default="open")
    service: Mapped[str] = mapped_column(default="")
    """Of the first alert that names one."""
    group_digest: Mapped[str] = mapped_column(default="")
    """What its alerts have in common. Blank if a person declared it."""
    alert_count: Mapped[int] = mapped_column(default=0)
    folded_words: Mapped[str] = mapped_column(default="")
    started_at: Mapped[int]
    """When its earliest alert started."""
    acknowledged_at: Mapped[int] = mapped_column(default=0)
    acknowledged_by: Mapped[str] = mapped_column(default="")
    resolved_at: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[int] = mapped_column(default=now_ms)

    @property
    def team_id(self) -> int:
        return self.assigned_team_id or 0


class Alert(Base):
    """One spell of firing. When the same fingerprint fires again after it has ended, that is another row."""

    __tablename__ = "alerts"
    __table_args__ = (
        UniqueConstraint("account_id", "source", "fingerprint", "spell"),
        Index(None, "account_id", "started_at"),
        Index(None, "account_id", "rule", "started_at"),
        Index(None, "account_id", "host", "started_at"),
        Index(None, "incident_id", "status"),
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    account_id: Mapped[AccountId]
    incident_id: Mapped[IncidentId]
    source: Mapped[Source] = mapped_column(Text)
    fingerprint: Mapped[str]
    spell: Mapped[int]
    """Counts from 1 for each fingerprint."""
    rule: Mapped[str]
    summary: Mapped[str]
    service: Mapped[str]
    host: Mapped[str]
    severity: Mapped[Severity] = mapped_column(Text)
    status: Mapped[AlertStatus] = mapped_column(Text)
    labels: Mapped[dict[str, str]] = mapped_column(JSON)
    annotations: Mapped[dict[str, str]] = mapped_column(JSON)
    generator_url: Mapped[str]
    expression: Mapped[str]
    """The rule's query, where the sender gives it."""
    folded_words: Mapped[str]
    started_at: Mapped[int]
    last_started_at: Mapped[int]
    """The latest start that its sender has given. A resolution from before then is out of date."""
    ended_at: Mapped[int] = mapped_column(default=0)
    changed_at: Mapped[int] = mapped_column(default=now_ms)
    """When its status last changed, by this server's clock."""


class AlertEvent(Base):
    """A distinct firing or resolution that was received."""

    __tablename__ = "alert_events"
    __table_args__ = (UniqueConstraint("alert_id", "status", "at"),)

    id: Mapped[str] = mapped_column(primary_key=True)
    account_id: Mapped[AccountId]
    alert_id: Mapped[str] = mapped_column(ForeignKey("alerts.id", ondelete="CASCADE"))
    status: Mapped[EventStatus] = mapped_column(Text)
    severity: Mapped[Severity] = mapped_column(Text)
    summary: Mapped[str]
    value: Mapped[str]
    at: Mapped[int]
    received_at: Mapped[int] = mapped_column(default=now_ms)


class Change(Base):
    """A deploy, or anything else that was done to a service."""

    __tablename__ = "changes"
    __table_args__ = (Index(None, "account_id", "at"), Index(None, "account_id", "digest"))

    id: Mapped[str] = mapped_column(primary_key=True)
    account_id: Mapped[AccountId]
    digest: Mapped[str]
    """The same for a repeat of its webhook."""
    at: Mapped[int]
    service: Mapped[str]
    title: Mapped[str]
    description: Mapped[str]
    author: Mapped[str]
    link: Mapped[str]
    folded_words: Mapped[str]


class TimelineEntry(Base):
    __tablename__ = "timeline_entries"
    __table_args__ = (Index(None, "incident_id", "at"),)

    id: Mapped[Serial]
    account_id: Mapped[AccountId]
    incident_id: Mapped[IncidentId]
    kind: Mapped[EntryKind] = mapped_column(Text)
    text: Mapped[str] = mapped_column(default="")
    count: Mapped[int] = mapped_column(default=0)
    """Of the alerts that one delivery fired or resolved."""
    alert_id: Mapped[str] = mapped_column(default="")
    """The first of them."""
    change_id: Mapped[str] = mapped_column(default="")
    person_id: Mapped[int] = mapped_column(default=0)
    person_name: Mapped[str] = mapped_column(default="")
    session_id: Mapped[str] = mapped_column(default="")
    """If the agent did it, for that person."""
    at: Mapped[int] = mapped_column(default=now_ms)
