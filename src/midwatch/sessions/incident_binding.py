"""A session's incident, and the team that comes with it."""

from collections.abc import Sequence

from midwatch.accounts import access
from midwatch.accounts.access import Caller
from midwatch.accounts.models import Team
from midwatch.db.base import Transaction
from midwatch.events.history import latest, of_kind
from midwatch.events.references import IncidentBound, Reference
from midwatch.events.types import Event, UserMessage
from midwatch.masking import mask
from midwatch.sessions import referring
from midwatch.sessions.models import SessionRow
from midwatch.sessions.reference_schemas import ReferenceKey, ReferencePart, ReferencePreview
from midwatch.sessions.referring import Reader
from midwatch.sessions.schemas import MessageRequest
from midwatch.text import shorten


def incident_key(incident_id: str) -> ReferenceKey:
    return ReferenceKey(kind="incident", id=incident_id)


def _is_new(session: SessionRow) -> bool:
    return session.environment_kind is None


def _may_manage(caller: Caller, session: SessionRow) -> bool:
    return "manage" in access.session_rights(caller, session).allowed


def attach(tx: Transaction, caller: Caller, session: SessionRow, incident_id: str, *, with_team: bool) -> None:
    """A blank id detaches. Only a session with no message yet gains the team, which opens it to other members."""
    access.session_rights(caller, session).require("manage")
    if incident_id:
        found = referring.find(tx, Reader.of(caller), "incident", incident_id)
        if with_team and _is_new(session) and not session.team_id and access.may_use_scope(caller, found.team_id):
            session.team_id = found.team_id
    session.incident_id = incident_id


def enter(tx: Transaction, caller: Caller, session: SessionRow, request: MessageRequest) -> list[ReferenceKey]:
    """Binds what a message calls for, and gives its references. An incident that it brings is one of them."""
    is_news = request.incident_id not in ("", session.incident_id)
    keys = referring.distinct([part.ref for part in request.parts if isinstance(part, ReferencePart)])
    if is_news:
        attach(tx, caller, session, request.incident_id, with_team=request.incident_team)
    if session.incident_id and (is_news or _is_new(session)):
        bound = incident_key(session.incident_id)
        return keys if bound in keys else referring.distinct([bound, *keys])
    if keys and _is_new(session) and _may_manage(caller, session):
        found = [(key.kind, referring.find(tx, Reader.of(caller), key.kind, key.id).incident_id) for key in keys]
        attach(tx, caller, session, _leading(found), with_team=request.incident_team)
    return keys


def follow_first_message(
    caller: Caller, session: SessionRow, before: Sequence[Reference], after: Sequence[Reference]
) -> None:
    """When that is rewritten, an incident that came from its capsules goes by the new ones. The team stays."""
    old, new = (_leading([(each.kind, each.incident_id) for each in refs]) for refs in (before, after))
    if session.incident_id == old and _may_manage(caller, session):
        session.incident_id = new


def _leading(kinds_and_incidents: Sequence[tuple[str, str]]) -> str:
    """An incident's own capsule goes before an alert's."""
    ranked = sorted(kinds_and_incidents, key=lambda pair: pair[0] != "incident")
    return next((incident_id for _, incident_id in ranked if incident_id), "")


def preview(tx: Transaction, caller: Caller, key: ReferenceKey) -> ReferencePreview:
    found = referring.find(tx, Reader.of(caller), key.kind, key.id)
    return ReferencePreview(
        kind=key.kind,
        id=key.id,
        title=shorten(mask(found.title), referring.TITLE_CHARACTERS),
        incident_id=found.incident_id,
        alert_id=found.alert_id,
        team_id=found.team_id,
        team_name=tx.get_one(Team, found.team_id).name if found.team_id else "",
    )


def news_for_agent(
    tx: Transaction, root: SessionRow, events: Sequence[Event], secrets: Sequence[str]
) -> IncidentBound | None:
    """What the agent with this log has yet to be told."""
    told = latest(events, IncidentBound)
    if root.incident_id == (told.incident.id if told and told.incident else ""):
        return None
    if not root.incident_id:
        return IncidentBound(incident=None)
    message = of_kind(events, UserMessage)[-1]
    for each in message.refs:
        if (each.kind, each.id) == ("incident", root.incident_id):
            return IncidentBound(incident=each.model_copy(update={"text": ""}))
    reader = Reader(root.account_id, root.language, message.timezone)
    return IncidentBound(incident=referring.capture(tx, reader, incident_key(root.incident_id), secrets))
