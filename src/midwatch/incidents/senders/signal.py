"""What a webhook says of one alert, whoever sent it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from midwatch.errors import EntityTooLarge, InvalidParameter
from midwatch.incidents.schemas import EventStatus, Severity, Source
from midwatch.incidents.senders import fields

MAX_ALERTS = 5000
UNNAMED = "Unnamed alert"
SERVICE_LABELS = (
    *("service", "service_name", "service.name", "app", "application", "app_kubernetes_io_name"),
    *("deployment", "statefulset", "daemonset", "container", "job"),
)
HOST_LABELS = ("host", "hostname", "node", "nodename", "ident")
TEAM_LABELS = ("team", "owner", "squad")
SEVERITY_LABELS = ("severity", "priority", "level")

_ADDRESS = re.compile(r"(?:\w+://(?:[^/@]*@)?)?(\[[^\]]+\]|[^:/]+)(?::\d+)?(?:/.*)?")


@dataclass(frozen=True)
class Signal:
    fingerprint: str
    group: str
    """Alerts that share it belong in one incident."""
    status: EventStatus
    rule: str
    summary: str
    severity: Severity
    service: str
    host: str
    team_names: list[str]
    """The likeliest first."""
    labels: dict[str, str]
    annotations: dict[str, str]
    generator_url: str
    expression: str
    value: str
    started_at: int
    """0 if the sender didn't say, as is `ended_at`."""
    ended_at: int


@dataclass(frozen=True)
class Delivery:
    source: Source
    signals: list[Signal] = field(default_factory=list)
    left_out: int = 0
    """Alerts of the group that the sender says it had no room for."""
    left_out_fire: bool = False


def entries(listed: list[Any]) -> list[dict[str, Any]]:
    """A bare value in a list of alerts is kept too, as a summary."""
    if len(listed) > MAX_ALERTS:
        raise EntityTooLarge(f"The body has {len(listed):,} alerts. Send at most {MAX_ALERTS:,} at a time.")
    return [each if isinstance(each, dict) else {"summary": each} for each in listed if each]


def one_or_many(body: Any, wrapper: str) -> list[dict[str, Any]]:
    """An object, a list of them, or that list in a field."""
    if isinstance(body, dict) and body:
        return entries(body[wrapper] if isinstance(body.get(wrapper), list) else [body])
    if isinstance(body, list):
        return entries(body)
    raise InvalidParameter("The body must be a JSON object that describes an alert, or a list of them.")


def _label(labels: Mapping[str, str], names: tuple[str, ...]) -> str:
    return fields.line(fields.first({name.lower(): value for name, value in labels.items()}, *names))


def service_in(labels: Mapping[str, str]) -> str:
    return _label(labels, SERVICE_LABELS)


def host_in(labels: Mapping[str, str]) -> str:
    """Exporters on one machine differ only in their ports."""
    instance = _label(labels, ("instance",))
    address = _ADDRESS.fullmatch(instance)
    return _label(labels, HOST_LABELS) or (address[1].strip("[]") if address else instance)


def teams_in(labels: Mapping[str, str]) -> list[str]:
    return [team for name in TEAM_LABELS if (team := _label(labels, (name,)))]


def severity_in(labels: Mapping[str, str]) -> Severity:
    return fields.severity(_label(labels, SEVERITY_LABELS))
