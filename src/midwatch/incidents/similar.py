"""Earlier incidents that look like a given one, with what was concluded about them."""

import re
from collections import defaultdict

from sqlalchemy import func, select

from midwatch.db.base import Transaction
from midwatch.incidents import schemas, service
from midwatch.incidents.models import Alert, Incident
from midwatch.sessions.search import fold

SHOWN = 5
CANDIDATES = 2000
RULE, SERVICE, HOST, WHOLE_TITLE, CONCLUDED = 3.0, 2.0, 1.0, 4.0, 1.5
ENOUGH = 2.0
"""A host alone, or a word or two of a long title, is no likeness."""

_WORD = re.compile(r"[^\W\d_\u3400-\u9fff]{3,}")
_HAN_PAIR = re.compile(r"(?=([\u3400-\u9fff]{2}))")
_FILLER = frozenset({"the", "and", "for", "are", "has", "with", "from", "than", "not", "was"})


def _words(title: str) -> set[str]:
    folded = fold(title)
    return {*_WORD.findall(folded), *_HAN_PAIR.findall(folded)} - _FILLER


def find_similar(tx: Transaction, account_id: int, incident_id: str) -> schemas.SimilarIncidents:
    incident = service.find_incident(tx, account_id, incident_id)
    scores: dict[str, float] = defaultdict(float)
    shared: dict[str, list[str]] = defaultdict(list)
    starts: dict[str, int] = {}

    for column, weight in ((Alert.rule, RULE), (Alert.service, SERVICE), (Alert.host, HOST)):
        names = [each.name for each in service.tallies(tx, incident, column)]
        names += [incident.service] if column is Alert.service and incident.service else []
        # No join with the incidents: SQLite may plan one as a scan of all alerts for each.
        start = func.min(Alert.started_at)
        query = select(Alert.incident_id, start, column).where(Alert.account_id == account_id, column.in_(names))
        query = query.where(Alert.incident_id != incident.id, Alert.started_at <= incident.started_at)
        query = query.group_by(Alert.incident_id, column).order_by(start.desc(), column)
        alike = defaultdict(list)
        for other_id, started_at, name in tx.execute(query.limit(CANDIDATES)):
            alike[other_id].append(name)
            starts[other_id] = started_at
        for other_id, common in alike.items():
            scores[other_id] += weight
            shared[other_id] += common[:3]

    words = _words(incident.title)
    titles = select(Incident.id, Incident.started_at, Incident.title, Incident.service, Incident.alert_count)
    titles = titles.where(Incident.account_id == account_id, Incident.id != incident.id)
    titles = titles.where(Incident.started_at <= incident.started_at).order_by(Incident.started_at.desc(), Incident.id)
    for other in tx.execute(titles.limit(CANDIDATES)):
        starts[other.id] = other.started_at
        if not other.alert_count and other.service and other.service == incident.service:
            scores[other.id] += SERVICE
            shared[other.id].append(other.service)
        theirs = _words(other.title)
        if both := words & theirs:
            scores[other.id] += WHOLE_TITLE * 2 * len(both) / (len(words) + len(theirs))
            shared[other.id] = shared[other.id] or sorted(both)[:5]

    likely = [other_id for other_id, score in scores.items() if score >= ENOUGH]
    concluded = service.conclusions(tx, likely)
    best = sorted(
        likely, key=lambda each: (-round(scores[each] + CONCLUDED * (each in concluded)), -starts[each], each)
    )
    return schemas.SimilarIncidents(
        incidents=[
            schemas.SimilarIncident(
                **dict(info),
                shared=list(dict.fromkeys(shared[info.incident_id])),
                conclusion=entry.text if (entry := concluded.get(info.incident_id)) else "",
            )
            for info in service.infos(tx, account_id, [tx.get_one(Incident, each) for each in best[:SHOWN]])
        ]
    )
