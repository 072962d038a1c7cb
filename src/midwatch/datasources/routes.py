"""Routes of data sources."""

from midwatch.accounts.auth import TheCaller
from midwatch.accounts.scope import ScopedListRequest
from midwatch.credentials.routes import TheCredentials, TheVault
from midwatch.datasources import schemas, service
from midwatch.datasources.models import SOURCES
from midwatch.datasources.schemas import SourceInfo, SourceRequest
from midwatch.datasources.trial import try_source
from midwatch.web.envelope import Ok, api_router
from midwatch.web.services import TheDatabase

router = api_router("Data sources")

_ALL = ScopedListRequest()


@router.post("/datasource/list")
async def list_data_sources(
    caller: TheCaller, database: TheDatabase, body: ScopedListRequest = _ALL
) -> Ok[schemas.SourceList]:
    return Ok(data=await database.read(service.page, caller, body))


@router.post("/datasource/get")
async def get_data_source(body: SourceRequest, caller: TheCaller, database: TheDatabase) -> Ok[SourceInfo]:
    return Ok(data=await database.read(service.get, caller, body.datasource_id))


@router.post("/datasource/create")
async def create_data_source(
    body: schemas.CreateSourceRequest, caller: TheCaller, database: TheDatabase, vault: TheVault
) -> Ok[SourceInfo]:
    return Ok(data=await database.write(service.create, vault, caller, body))


@router.post("/datasource/update")
async def update_data_source(
    body: schemas.UpdateSourceRequest, caller: TheCaller, database: TheDatabase, vault: TheVault
) -> Ok[SourceInfo]:
    return Ok(data=await database.write(service.update, vault, caller, body))


@router.post("/datasource/enable")
async def enable_data_source(body: SourceRequest, caller: TheCaller, database: TheDatabase) -> Ok[None]:
    return Ok(data=await database.write(SOURCES.set_enabled, caller, body.datasource_id, True))


@router.post("/datasource/disable")
async def disable_data_source(body: SourceRequest, caller: TheCaller, database: TheDatabase) -> Ok[None]:
    return Ok(data=await database.write(SOURCES.set_enabled, caller, body.datasource_id, False))


@router.post("/datasource/delete")
async def delete_data_source(body: SourceRequest, caller: TheCaller, database: TheDatabase) -> Ok[None]:
    return Ok(data=await database.write(SOURCES.delete, caller, body.datasource_id))


@router.post("/datasource/test")
async def test_data_source(
    body: schemas.TestSourceRequest, caller: TheCaller, credentials: TheCredentials
) -> Ok[schemas.SourceTestResult]:
    return Ok(data=await try_source(credentials.environments, caller, body))


@router.post("/datasource/types")
async def list_data_source_types(_: TheCaller) -> Ok[schemas.TypeList]:
    return Ok(data=service.types())
