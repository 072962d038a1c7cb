"""Routes of remote agents."""

from midwatch.a2a import schemas, service
from midwatch.a2a.models import AGENTS
from midwatch.a2a.trial import try_agent
from midwatch.accounts.auth import TheCaller
from midwatch.credentials.routes import TheCredentials, TheVault
from midwatch.web.envelope import Ok, api_router
from midwatch.web.services import TheDatabase

router = api_router("A2A agents")

_ALL = schemas.ListAgentsRequest()


@router.post("/a2a-agent/list")
async def list_a2a_agents(
    caller: TheCaller, database: TheDatabase, body: schemas.ListAgentsRequest = _ALL
) -> Ok[schemas.AgentList]:
    return Ok(data=await database.read(service.page, caller, body))


@router.post("/a2a-agent/get")
async def get_a2a_agent(body: schemas.AgentRequest, caller: TheCaller, database: TheDatabase) -> Ok[schemas.AgentInfo]:
    return Ok(data=await database.read(service.get, caller, body.agent_id))


@router.post("/a2a-agent/create")
async def create_a2a_agent(
    body: schemas.CreateAgentRequest, caller: TheCaller, database: TheDatabase, vault: TheVault
) -> Ok[schemas.AgentInfo]:
    return Ok(data=await database.write(service.create, vault, caller, body))


@router.post("/a2a-agent/update")
async def update_a2a_agent(
    body: schemas.UpdateAgentRequest, caller: TheCaller, database: TheDatabase, vault: TheVault
) -> Ok[schemas.AgentInfo]:
    return Ok(data=await database.write(service.update, vault, caller, body))


@router.post("/a2a-agent/enable")
async def enable_a2a_agent(body: schemas.AgentRequest, caller: TheCaller, database: TheDatabase) -> Ok[None]:
    return Ok(data=await database.write(AGENTS.set_enabled, caller, body.agent_id, True))


@router.post("/a2a-agent/disable")
async def disable_a2a_agent(body: schemas.AgentRequest, caller: TheCaller, database: TheDatabase) -> Ok[None]:
    return Ok(data=await database.write(AGENTS.set_enabled, caller, body.agent_id, False))


@router.post("/a2a-agent/delete")
async def delete_a2a_agent(body: schemas.AgentRequest, caller: TheCaller, database: TheDatabase) -> Ok[None]:
    return Ok(data=await database.write(service.delete, caller, body.agent_id))


@router.post("/a2a-agent/test")
async def test_a2a_agent(
    body: schemas.TestAgentRequest, caller: TheCaller, credentials: TheCredentials
) -> Ok[schemas.AgentTestResult]:
    return Ok(data=await try_agent(credentials, caller, body))
