"""JSON from anything else, such as a script. docs/incidents.md lists the fields."""

from typing import Any

from midwatch.incidents.schemas import MAX_TITLE
from midwatch.incidents.senders import fields, signal
from midwatch.incidents.senders.signal import Delivery, Signal

OVER = frozenset({"resolved", "resolve", "ok", "recovered", "closed", "cleared"})

_NAMES = {
    "title": ("title", "title_rule", "summary", "message", "name"),
    "rule": ("rule", "alertname"),
    "key": ("fingerprint", "alert_key", "dedup_key", "key", "id"),
    "status": ("status", "event_status", "state"),
    "severity": ("severity", "priority", "level", "event_status"),
    "labels": ("labels", "tags"),
    "url": ("url", "link"),
    "started_at": ("started_at", "starts_at", "startsAt"),
    "ended_at": ("ended_at", "ends_at", "endsAt"),
} | {name: (name,) for name in ("group", "service", "host", "team", "annotations", "query", "value")}
_READ = frozenset(name for names in _NAMES.values() for name in names)


def _signal(alert: dict[str, Any]) -> Signal:
    given = {meaning: fields.first(alert, *names) for meaning, names in _NAMES.items()}
    labels = fields.pairs(given["labels"])
    rest = {name: value for name, value in alert.items() if name not in _READ}
    title = fields.line(given["title"], MAX_TITLE)
    named = fields.line(given["rule"] or labels.get("alertname") or title)
    service = fields.line(given["service"]) or signal.service_in(labels)
    host = fields.line(given["host"]) or signal.host_in(labels)
    what = given["rule"] or labels.get("alertname") or given["title"] or rest
    status = fields.word(given["status"])
    return Signal(
        fingerprint=fields.identity(given["key"], what, service, host, fields.mapping(given["labels"])),
        group=fields.digest(given["group"] or [named, service]),
        status="resolved" if status in OVER else "firing",
        rule=named or signal.UNNAMED,
        summary=title,
        severity=fields.severity(given["severity"]) if given["severity"] else signal.severity_in(labels),
        service=service,
        host=host,
        team_names=[fields.line(given["team"]), *signal.teams_in(labels)],
        labels=labels,
        annotations=fields.pairs(fields.mapping(given["annotations"]) | rest, fields.MAX_ANNOTATION),
        generator_url=fields.link(given["url"]),
        expression=fields.text(given["query"]),
        value=fields.line(given["value"]),
        started_at=fields.moment(given["started_at"]),
        ended_at=fields.moment(given["ended_at"]) if status in OVER else 0,
    )


def read(body: Any) -> Delivery:
    return Delivery("generic", [_signal(alert) for alert in signal.one_or_many(body, "alerts")])
