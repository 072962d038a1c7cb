"""Webhook bodies, with the fields that each sender's documents and source give them."""

from datetime import UTC, datetime, timedelta

NOW = datetime.now(UTC).replace(microsecond=0)


def ago(minutes):
    return (NOW - timedelta(minutes=minutes)).isoformat().replace("+00:00", "Z")


def ms_ago(minutes):
    return int((NOW.timestamp() - minutes * 60) * 1000)


def alert(host="web-1", start=10, end=None, summary="Checkout is slow", **labels):
    """As Alertmanager sends it. Times are in minutes before the tests began."""
    labels = {"alertname": "HighLatency", "service": "checkout", "instance": f"{host}:9100", **labels}
    return {
        "status": "firing" if end is None else "resolved",
        "labels": labels,
        "annotations": {"summary": summary},
        "startsAt": ago(start),
        "endsAt": "0001-01-01T00:00:00Z" if end is None else ago(end),
        "generatorURL": "http://prometheus.test/graph?g0.expr=latency_seconds+%3E+2&g0.tab=1",
        "fingerprint": f"{labels['alertname']}-{host}",
    }


def group(*alerts, **fields):
    rule = alerts[0]["labels"]["alertname"]
    return {
        "version": "4",
        "groupKey": f'{{}}:{{alertname="{rule}"}}',
        "truncatedAlerts": 0,
        "status": "firing" if any(each["status"] == "firing" for each in alerts) else "resolved",
        "receiver": "midwatch",
        "groupLabels": {"alertname": rule},
        "alerts": list(alerts),
        **fields,
    }


def deliver(api, *alerts, **fields):
    """Gives the id of the one incident that they went to."""
    (incident_id,) = api.call("alert/alertmanager", **group(*alerts, **fields))["incident_ids"]
    return incident_id


def timeline(api, incident_id):
    return api.call("incident/timeline", incident_id=incident_id, limit=100)["entries"][::-1]


def kinds(api, incident_id):
    return [entry["kind"] for entry in timeline(api, incident_id)]
