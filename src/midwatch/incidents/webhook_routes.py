"""The routes that monitoring systems and deploy pipelines call. They are the only ones open to a key for alerts."""

import asyncio
from collections.abc import Callable
from typing import Annotated, Any

from fastapi import Body

from midwatch.accounts.auth import TheSendersAccount
from midwatch.db.database import Database
from midwatch.incidents import changes, intake, schemas
from midwatch.incidents.senders import alertmanager, generic, nightingale
from midwatch.incidents.senders.signal import Delivery
from midwatch.web.envelope import Ok, api_router
from midwatch.web.services import TheDatabase

router = api_router("Webhooks")

SendersJson = Annotated[Any, Body()]
Receipt = Ok[schemas.Received]


async def _receive(read: Callable[[Any], Delivery], body: Any, account_id: int, database: Database) -> Receipt:
    return Ok(data=await database.write(intake.receive, account_id, await asyncio.to_thread(read, body)))


@router.post("/alert/alertmanager")
async def receive_alertmanager(body: SendersJson, account_id: TheSendersAccount, database: TheDatabase) -> Receipt:
    return await _receive(alertmanager.read, body, account_id, database)


@router.post("/alert/grafana")
async def receive_grafana(body: SendersJson, account_id: TheSendersAccount, database: TheDatabase) -> Receipt:
    return await _receive(alertmanager.read_grafana, body, account_id, database)


@router.post("/alert/nightingale")
async def receive_nightingale(body: SendersJson, account_id: TheSendersAccount, database: TheDatabase) -> Receipt:
    return await _receive(nightingale.read, body, account_id, database)


@router.post("/alert/generic")
async def receive_generic(body: SendersJson, account_id: TheSendersAccount, database: TheDatabase) -> Receipt:
    return await _receive(generic.read, body, account_id, database)


@router.post("/change/create")
async def record_change(
    body: schemas.ChangeRequest, account_id: TheSendersAccount, database: TheDatabase
) -> Ok[schemas.ChangeInfo]:
    return Ok(data=await database.write(changes.record, account_id, body))
