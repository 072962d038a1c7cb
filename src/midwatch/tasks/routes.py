"""Routes of a session's tasks."""

from typing import Annotated

from midwatch.accounts.auth import TheCaller
from midwatch.sessions.routes import TheTurns
from midwatch.sessions.schemas import TaskRequest, ViewRequest
from midwatch.sessions.task_schemas import TaskDetail, TaskList
from midwatch.tasks import service
from midwatch.tasks.processes import Processes
from midwatch.web.envelope import Ok, api_router
from midwatch.web.services import TheDatabase, provided

router = api_router("Tasks")


@router.post("/session/task/list")
async def list_tasks(body: ViewRequest, caller: TheCaller, database: TheDatabase) -> Ok[TaskList]:
    return Ok(data=await database.read(service.list_tasks, caller.holding(body.share_token), body.session_id))


@router.post("/session/task/get")
async def get_task(body: TaskRequest, caller: TheCaller, database: TheDatabase) -> Ok[TaskDetail]:
    return Ok(data=await database.read(service.task_detail, caller.holding(body.share_token), body))


@router.post("/session/task/stop")
async def stop_task(
    body: TaskRequest,
    caller: TheCaller,
    database: TheDatabase,
    turns: TheTurns,
    processes: Annotated[Processes, provided(Processes)],
) -> Ok[None]:
    await database.write(service.stop_task, caller, body)
    await turns.stopped()
    await processes.stopped()
    return Ok(data=None)
