"""The "test connection" button: one small request, down the same path as a turn's."""

import asyncio
import time

from midwatch.agent.model import ModelFailure, ModelRequest, Said, ToolOffer
from midwatch.providers.clients import RemoteModel
from midwatch.providers.schemas import ModelTest

PATIENCE_SECONDS = 60

_REQUEST = ModelRequest(
    instructions="This is a connection test.",
    messages=[Said("Call the ping tool once.")],
    tools=[ToolOffer("ping", "Confirms the connection.", {"type": "object", "properties": {}})],
)


async def probe(model: RemoteModel) -> ModelTest:
    await model.load()
    began, problem, calls_tools = time.monotonic(), "", False
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            calls_tools = bool((await model.reply(_REQUEST, lambda text, thought: None)).calls)
    except ModelFailure as failure:
        problem = str(failure)
    except TimeoutError:
        problem = f"It did not answer in {PATIENCE_SECONDS} seconds."
    latency_ms = round((time.monotonic() - began) * 1000)
    return ModelTest(ok=not problem, message=problem, calls_tools=calls_tools, latency_ms=latency_ms)
