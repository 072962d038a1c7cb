"""Things to refer to, and the message parts that do."""

from datetime import UTC, datetime


def declare(api, title, **fields):
    return api.call("incident/create", title=title, **fields)["incident_id"]


def fire(api, rule, summary="", **labels):
    """Gives the alert."""
    alert = {
        "status": "firing",
        "labels": {"alertname": rule, **labels},
        "annotations": {"summary": summary},
        "startsAt": datetime.now(UTC).isoformat(),
    }
    api.call("alert/alertmanager", version="4", status="firing", alerts=[alert])
    return api.call("alert/list", rule=rule)["alerts"][0]


def ref(kind, object_id):
    return {"type": "ref", "ref": {"kind": kind, "id": object_id}}


def refer(api, *parts, **fields):
    """A whole turn. Gives the session and its events."""
    session_id = api.call("session/message", parts=parts, **fields)["session_id"]
    events = api.settle(session_id)
    return api.get(session_id)["session"], events
