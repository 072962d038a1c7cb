"""Routes of MCP servers."""

from midwatch.accounts.auth import TheCaller
from midwatch.accounts.scope import ScopedListRequest
from midwatch.credentials.routes import TheCredentials, TheVault
from midwatch.mcp import schemas, service
from midwatch.mcp.models import SERVERS
from midwatch.mcp.trial import try_server
from midwatch.web.envelope import Ok, api_router
from midwatch.web.services import TheDatabase

router = api_router("MCP servers")

_ALL = ScopedListRequest()


@router.post("/mcp/server/list")
async def list_mcp_servers(
    caller: TheCaller, database: TheDatabase, body: ScopedListRequest = _ALL
) -> Ok[schemas.ServerList]:
    return Ok(data=await database.read(service.page, caller, body))


@router.post("/mcp/server/get")
async def get_mcp_server(
    body: schemas.ServerRequest, caller: TheCaller, database: TheDatabase
) -> Ok[schemas.ServerInfo]:
    return Ok(data=await database.read(service.get, caller, body.server_id))


@router.post("/mcp/server/create")
async def create_mcp_server(
    body: schemas.CreateServerRequest, caller: TheCaller, database: TheDatabase, vault: TheVault
) -> Ok[schemas.ServerInfo]:
    return Ok(data=await database.write(service.create, vault, caller, body))


@router.post("/mcp/server/update")
async def update_mcp_server(
    body: schemas.UpdateServerRequest, caller: TheCaller, database: TheDatabase, vault: TheVault
) -> Ok[schemas.ServerInfo]:
    return Ok(data=await database.write(service.update, vault, caller, body))


@router.post("/mcp/server/enable")
async def enable_mcp_server(body: schemas.ServerRequest, caller: TheCaller, database: TheDatabase) -> Ok[None]:
    return Ok(data=await database.write(SERVERS.set_enabled, caller, body.server_id, True))


@router.post("/mcp/server/disable")
async def disable_mcp_server(body: schemas.ServerRequest, caller: TheCaller, database: TheDatabase) -> Ok[None]:
    return Ok(data=await database.write(SERVERS.set_enabled, caller, body.server_id, False))


@router.post("/mcp/server/delete")
async def delete_mcp_server(body: schemas.ServerRequest, caller: TheCaller, database: TheDatabase) -> Ok[None]:
    return Ok(data=await database.write(service.delete, caller, body.server_id))


@router.post("/mcp/server/test")
async def test_mcp_server(
    body: schemas.TestServerRequest, caller: TheCaller, credentials: TheCredentials
) -> Ok[schemas.TestResult]:
    return Ok(data=await try_server(credentials, caller, body))
