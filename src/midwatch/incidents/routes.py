"""Routes for incidents, the alerts, rules, hosts and changes behind them, and analytics."""

from collections.abc import Callable
from typing import TypeVar

from midwatch.accounts.access import Caller
from midwatch.accounts.auth import TheCaller
from midwatch.db.base import Transaction
from midwatch.db.database import Database
from midwatch.incidents import analytics, lifecycle, schemas, service
from midwatch.incidents.lifecycle import Author
from midwatch.incidents.similar import find_similar
from midwatch.web.envelope import Ok, api_router
from midwatch.web.services import TheDatabase

router = api_router("Incidents")

Body = TypeVar("Body")
Detail = Ok[schemas.IncidentDetail]


async def _act(
    database: Database, caller: Caller, action: Callable[[Transaction, Author, Body], str], body: Body
) -> Detail:
    incident_id = await database.write(action, Author(caller), body)
    return Ok(data=await database.read(service.get_incident, caller.account_id, incident_id))


@router.post("/incident/create")
async def declare_incident(body: schemas.DeclareRequest, caller: TheCaller, database: TheDatabase) -> Detail:
    return await _act(database, caller, lifecycle.declare, body)


@router.post("/incident/update")
async def update_incident(body: schemas.UpdateIncidentRequest, caller: TheCaller, database: TheDatabase) -> Detail:
    return await _act(database, caller, lifecycle.edit, body)


@router.post("/incident/acknowledge")
async def acknowledge_incident(body: schemas.IncidentRequest, caller: TheCaller, database: TheDatabase) -> Detail:
    return await _act(database, caller, lifecycle.acknowledge, body)


@router.post("/incident/comment")
async def comment_on_incident(body: schemas.CommentRequest, caller: TheCaller, database: TheDatabase) -> Detail:
    return await _act(database, caller, lifecycle.comment, body)


@router.post("/incident/link-change")
async def link_change(body: schemas.LinkChangeRequest, caller: TheCaller, database: TheDatabase) -> Detail:
    return await _act(database, caller, lifecycle.link_change, body)


@router.post("/incident/resolve")
async def resolve_incident(body: schemas.ResolveRequest, caller: TheCaller, database: TheDatabase) -> Detail:
    return await _act(database, caller, lifecycle.resolve, body)


@router.post("/incident/reopen")
async def reopen_incident(body: schemas.IncidentRequest, caller: TheCaller, database: TheDatabase) -> Detail:
    return await _act(database, caller, lifecycle.reopen, body)


@router.post("/incident/get")
async def get_incident(
    body: schemas.IncidentRequest, caller: TheCaller, database: TheDatabase
) -> Ok[schemas.IncidentDetail]:
    return Ok(data=await database.read(service.get_incident, caller.account_id, body.incident_id))


@router.post("/incident/timeline")
async def get_timeline(body: schemas.TimelineRequest, caller: TheCaller, database: TheDatabase) -> Ok[schemas.Timeline]:
    return Ok(data=await database.read(service.timeline, caller.account_id, body))


@router.post("/incident/similar")
async def list_similar_incidents(
    body: schemas.IncidentRequest, caller: TheCaller, database: TheDatabase
) -> Ok[schemas.SimilarIncidents]:
    return Ok(data=await database.read(find_similar, caller.account_id, body.incident_id))


@router.post("/alert/get")
async def get_alert(body: schemas.AlertRequest, caller: TheCaller, database: TheDatabase) -> Ok[schemas.AlertDetail]:
    return Ok(data=await database.read(service.get_alert, caller.account_id, body.alert_id))


@router.post("/incident/list")
async def list_incidents(
    caller: TheCaller, database: TheDatabase, body: schemas.ListIncidentsRequest | None = None
) -> Ok[schemas.IncidentList]:
    request = body or schemas.ListIncidentsRequest()
    return Ok(data=await database.read(service.list_incidents, caller.account_id, request))


@router.post("/incident/analytics")
async def get_analytics(
    caller: TheCaller, database: TheDatabase, body: schemas.AnalyticsRequest | None = None
) -> Ok[schemas.Analytics]:
    request = body or schemas.AnalyticsRequest()
    return Ok(data=await database.read(analytics.analyze, caller.account_id, caller.timezone, request))


@router.post("/alert/list")
async def list_alerts(
    caller: TheCaller, database: TheDatabase, body: schemas.ListAlertsRequest | None = None
) -> Ok[schemas.AlertList]:
    request = body or schemas.ListAlertsRequest()
    return Ok(data=await database.read(service.list_alerts, caller.account_id, request))


@router.post("/alert/rule/list")
async def list_alert_rules(
    caller: TheCaller, database: TheDatabase, body: schemas.ListOriginsRequest | None = None
) -> Ok[schemas.OriginList]:
    request = body or schemas.ListOriginsRequest()
    return Ok(data=await database.read(analytics.list_origins, caller.account_id, "rule", request))


@router.post("/alert/host/list")
async def list_alert_hosts(
    caller: TheCaller, database: TheDatabase, body: schemas.ListOriginsRequest | None = None
) -> Ok[schemas.OriginList]:
    request = body or schemas.ListOriginsRequest()
    return Ok(data=await database.read(analytics.list_origins, caller.account_id, "host", request))


@router.post("/change/list")
async def list_changes(
    caller: TheCaller, database: TheDatabase, body: schemas.ListChangesRequest | None = None
) -> Ok[schemas.ChangeList]:
    request = body or schemas.ListChangesRequest()
    return Ok(data=await database.read(service.list_changes, caller.account_id, request))
