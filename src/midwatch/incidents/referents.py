"""What a message can refer to: incidents, and what lies behind them."""

from functools import partial

from sqlalchemy import select

from midwatch.db.base import Transaction
from midwatch.errors import InvalidParameter, ResourceNotFound
from midwatch.events.references import ReferenceKind
from midwatch.incidents import describing, service
from midwatch.incidents.analytics import OriginKind
from midwatch.incidents.models import Alert, Incident
from midwatch.incidents.schemas import MAX_DAYS
from midwatch.sessions.referring import Reader, Referent, Resolver

_ANALYTICS_TITLES = {"en": "On-call analytics, {days} d", "zh": "值班分析（{days} 天）"}


def _incident(tx: Transaction, reader: Reader, incident_id: str) -> Referent:
    incident = service.find_incident(tx, reader.account_id, incident_id)
    describe = partial(describing.describe_incident, tx, reader.account_id, incident.id)
    return Referent(incident.title, describe, incident.id, team_id=incident.team_id)


def _of_alert(tx: Transaction, alert: Alert, describe: partial[str]) -> Referent:
    title = " · ".join(filter(None, [alert.rule, alert.host or alert.service]))
    return Referent(title, describe, alert.incident_id, alert.id, tx.get_one(Incident, alert.incident_id).team_id)


def _alert(tx: Transaction, reader: Reader, alert_id: str) -> Referent:
    alert = service.find_alert(tx, reader.account_id, alert_id)
    return _of_alert(tx, alert, partial(describing.describe_alert, tx, reader.account_id, alert.id))


def _alert_event(tx: Transaction, reader: Reader, event_id: str) -> Referent:
    alert = tx.get_one(Alert, service.find_alert_event(tx, reader.account_id, event_id).alert_id)
    return _of_alert(tx, alert, partial(describing.describe_alert_event, tx, reader.account_id, event_id))


def _origin(kind: OriginKind, tx: Transaction, reader: Reader, name: str) -> Referent:
    column, describe = (
        (Alert.rule, describing.describe_rule) if kind == "rule" else (Alert.host, describing.describe_host)
    )
    if not tx.scalar(select(Alert.id).where(Alert.account_id == reader.account_id, column == name).limit(1)):
        raise ResourceNotFound(f"No alert has come from a {kind} called {name!r}.")
    return Referent(name, partial(describe, tx, reader.account_id, name))


def _analytics(tx: Transaction, reader: Reader, period: str) -> Referent:
    days = int(period) if period.isascii() and period.isdecimal() else 0
    if not 1 <= days <= MAX_DAYS:
        raise InvalidParameter(f"The id of an analytics reference is a number of days, from 1 to {MAX_DAYS}.")
    describe = partial(describing.describe_analytics, tx, reader.account_id, days, reader.timezone)
    return Referent(_ANALYTICS_TITLES[reader.language].format(days=days), describe)


RESOLVERS: dict[ReferenceKind, Resolver] = {
    "incident": _incident,
    "alert": _alert,
    "alert_event": _alert_event,
    "rule": partial(_origin, "rule"),
    "host": partial(_origin, "host"),
    "analytics": _analytics,
}
