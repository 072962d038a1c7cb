"""Routes of runners and sandbox templates."""

from typing import Annotated

from fastapi import WebSocket

from midwatch.accounts.auth import TheCaller
from midwatch.runtimes import schemas, service
from midwatch.runtimes.checking import check
from midwatch.runtimes.models import ENVIRONMENTS
from midwatch.runtimes.opening import Environments
from midwatch.runtimes.reception import Reception
from midwatch.web.envelope import Ok, api_router
from midwatch.web.services import TheDatabase, provided

router = api_router("Environments")

TheEnvironmentCatalog = Annotated[service.EnvironmentCatalog, provided(service.EnvironmentCatalog)]
TheEnvironments = Annotated[Environments, provided(Environments)]
TheReception = Annotated[Reception, provided(Reception)]

_ALL = schemas.ListEnvironmentsRequest()


@router.post("/environment/list")
async def list_environments(
    caller: TheCaller, database: TheDatabase, body: schemas.ListEnvironmentsRequest = _ALL
) -> Ok[schemas.EnvironmentList]:
    return Ok(data=await database.read(service.page, caller, body))


@router.post("/environment/get")
async def get_environment(
    body: schemas.EnvironmentRequest, caller: TheCaller, database: TheDatabase
) -> Ok[schemas.EnvironmentInfo]:
    return Ok(data=await database.read(service.get, caller, body.environment_id))


@router.post("/environment/create")
async def create_environment(
    body: schemas.CreateEnvironmentRequest, caller: TheCaller, database: TheDatabase, catalog: TheEnvironmentCatalog
) -> Ok[schemas.IssuedEnvironment]:
    return Ok(data=await database.write(catalog.create, caller, body))


@router.post("/environment/update")
async def update_environment(
    body: schemas.UpdateEnvironmentRequest, caller: TheCaller, database: TheDatabase, catalog: TheEnvironmentCatalog
) -> Ok[schemas.EnvironmentInfo]:
    return Ok(data=await database.write(catalog.update, caller, body))


@router.post("/environment/enable")
async def enable_environment(body: schemas.EnvironmentRequest, caller: TheCaller, database: TheDatabase) -> Ok[None]:
    return Ok(data=await database.write(ENVIRONMENTS.set_enabled, caller, body.environment_id, True))


@router.post("/environment/disable")
async def disable_environment(body: schemas.EnvironmentRequest, caller: TheCaller, database: TheDatabase) -> Ok[None]:
    return Ok(data=await database.write(ENVIRONMENTS.set_enabled, caller, body.environment_id, False))


@router.post("/environment/delete")
async def delete_environment(body: schemas.EnvironmentRequest, caller: TheCaller, database: TheDatabase) -> Ok[None]:
    return Ok(data=await database.write(service.delete, caller, body.environment_id))


@router.post("/environment/token/rotate")
async def rotate_runner_token(
    body: schemas.EnvironmentRequest, caller: TheCaller, database: TheDatabase, catalog: TheEnvironmentCatalog
) -> Ok[schemas.IssuedEnvironment]:
    return Ok(data=await database.write(catalog.rotate_token, caller, body.environment_id))


@router.post("/environment/token/revoke")
async def revoke_runner_token(body: schemas.EnvironmentRequest, caller: TheCaller, database: TheDatabase) -> Ok[None]:
    return Ok(data=await database.write(service.revoke_token, caller, body.environment_id))


@router.post("/environment/check")
async def check_url(
    body: schemas.CheckRequest, caller: TheCaller, environments: TheEnvironments
) -> Ok[schemas.CheckResult]:
    return Ok(data=await check(environments, caller, body))


@router.websocket("/environment/connect")
async def connect_runner(socket: WebSocket, reception: TheReception) -> None:
    await reception.receive_runner(socket)


@router.websocket("/environment/relay")
async def relay_to_runner(socket: WebSocket, reception: TheReception) -> None:
    await reception.receive_relay(socket)
