"""Nightingale's alert event: alone, from a rule's callback or the global webhook, or in a list, from a media type."""

from typing import Any

from midwatch.incidents.schemas import MAX_TITLE
from midwatch.incidents.senders import fields, signal
from midwatch.incidents.senders.signal import Delivery, Signal


def _signal(event: dict[str, Any]) -> Signal:
    tags = fields.mapping(event.get("tags")) | fields.mapping(event.get("tags_map"))
    labels = fields.pairs(tags)
    own = {name: event[name] for name in ("runbook_url", "cluster", "group_name", "target_note") if name in event}
    annotations = fields.pairs(own | fields.mapping(event.get("annotations")), fields.MAX_ANNOTATION)
    rule = fields.line(event.get("rule_name")) or signal.UNNAMED
    summary = fields.first(annotations, "summary", "description") or fields.first(event, "rule_note", "summary")
    # A rule's name is a template, and may read differently in each event.
    rule_key = event.get("rule_id") or rule
    recovered = fields.word(event.get("is_recovered")) in ("true", "1")
    return Signal(
        fingerprint=fields.identity(event.get("hash"), rule_key, event.get("target_ident"), tags or summary),
        group=fields.digest(rule_key, event.get("datasource_id"), signal.service_in(labels)),
        status="resolved" if recovered else "firing",
        rule=rule,
        summary=fields.line(summary, MAX_TITLE),
        severity=fields.severity(event.get("severity")),
        service=signal.service_in(labels),
        host=fields.line(event.get("target_ident")) or signal.host_in(labels),
        team_names=[*signal.teams_in(labels), fields.line(event.get("group_name"))],
        labels=labels,
        annotations=annotations,
        generator_url="",
        expression=fields.text(event.get("prom_ql")),
        value=fields.line(event.get("trigger_value")),
        # Its trigger time moves on with each repeat, and a recovery's time is that of its last evaluation.
        started_at=fields.moment(event.get("first_trigger_time") or event.get("trigger_time")),
        ended_at=fields.moment(event.get("recover_time") or event.get("last_eval_time")) if recovered else 0,
    )


def read(body: Any) -> Delivery:
    return Delivery("nightingale", [_signal(event) for event in signal.one_or_many(body, "events")])
