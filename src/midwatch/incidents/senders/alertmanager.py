"""Alertmanager's webhook, version 4. Grafana sends the same, with more fields."""

from typing import Any
from urllib.parse import parse_qs, urlsplit

from midwatch.errors import InvalidParameter
from midwatch.incidents.schemas import MAX_TITLE, EventStatus, Source
from midwatch.incidents.senders import fields, signal
from midwatch.incidents.senders.signal import Delivery, Signal

MAX_LEFT_OUT = 10**9


def _status(*given: Any) -> EventStatus:
    known = [word for word in map(fields.word, given) if word in ("firing", "resolved")]
    return "resolved" if known[:1] == ["resolved"] else "firing"


def _signal(alert: dict[str, Any], group_key: str, group_status: EventStatus) -> Signal:
    labels = fields.pairs(alert.get("labels"))
    annotations = fields.pairs(alert.get("annotations"), fields.MAX_ANNOTATION)
    for name, link in (("dashboard_url", "dashboardURL"), ("panel_url", "panelURL"), ("silence_url", "silenceURL")):
        if url := fields.link(alert.get(link)):
            annotations.setdefault(name, url)
    rule = fields.line(fields.mapping(alert.get("labels")).get("alertname")) or signal.UNNAMED
    summary = fields.first(annotations, "summary", "title", "message", "description") or alert.get("summary")
    generator_url = fields.link(alert.get("generatorURL"))
    status = _status(alert.get("status"), group_status)
    return Signal(
        fingerprint=fields.identity(alert.get("fingerprint"), fields.mapping(alert.get("labels")) or summary),
        group=group_key or fields.digest(rule, signal.service_in(labels)),
        status=status,
        rule=rule,
        summary=fields.line(summary, MAX_TITLE),
        severity=signal.severity_in(labels),
        service=signal.service_in(labels),
        host=signal.host_in(labels),
        team_names=signal.teams_in(labels),
        labels=labels,
        annotations=annotations,
        generator_url=generator_url,
        # Prometheus links to a graph of the rule's query.
        expression=fields.text(parse_qs(urlsplit(generator_url).query).get("g0.expr", [""])[0]),
        value=fields.line(alert.get("values") or alert.get("valueString")),
        started_at=fields.moment(alert.get("startsAt")),
        ended_at=fields.moment(alert.get("endsAt")) if status == "resolved" else 0,
    )


def read(body: Any, source: Source = "alertmanager") -> Delivery:
    if not isinstance(body, dict) or not isinstance(body.get("alerts"), list):
        raise InvalidParameter(
            f"{source.title()} sends a JSON object with a list called alerts, and this body has none. "
            "Other JSON can go to alert/generic."
        )
    grouped_by = body.get("groupKey") or body.get("groupLabels")
    group_key = fields.digest(grouped_by, body.get("orgId")) if grouped_by else ""
    status, left_out = _status(body.get("status")), body.get("truncatedAlerts")
    return Delivery(
        source,
        [_signal(alert, group_key, status) for alert in signal.entries(body["alerts"])],
        left_out=left_out if isinstance(left_out, int) and 0 < left_out <= MAX_LEFT_OUT else 0,
        left_out_fire=status == "firing",
    )


def read_grafana(body: Any) -> Delivery:
    return read(body, "grafana")
