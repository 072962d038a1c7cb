"""Dials the server, and again whenever the link drops, until it is stopped or refused."""

import asyncio
import logging
import random
import signal
from collections.abc import AsyncIterable
from typing import cast

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from midwatch.errors import MidwatchError
from midwatch.runner import protocol
from midwatch.runner.config import RunnerConfig, hide_from_commands, only_runner_in
from midwatch.runner.link import Link
from midwatch.runner.requests import Requests

log = logging.getLogger(__name__)

FIRST_DELAY_SECONDS = 0.2
LONGEST_DELAY_SECONDS = 5


def run_runner(config: RunnerConfig) -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    logging.getLogger("websockets").setLevel(logging.CRITICAL)
    hide_from_commands()
    with only_runner_in(config.workdir):
        asyncio.run(_until_stopped(config))


async def _until_stopped(config: RunnerConfig) -> None:
    requests = Requests(config)
    dialling = asyncio.create_task(_stay_connected(config, requests))
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(stop_signal, dialling.cancel)
    await asyncio.wait([dialling])
    await requests.stop_all()
    if not dialling.cancelled():
        dialling.result()


async def _stay_connected(config: RunnerConfig, requests: Requests) -> None:
    url = protocol.websocket_url(config.url, protocol.PATH)
    headers = {"Authorization": f"Bearer {config.token}", protocol.VERSION_HEADER: protocol.VERSION}
    delay, last_problem = FIRST_DELAY_SECONDS, ""
    while True:
        requests.welcomed = False
        try:
            async with connect(url, additional_headers=headers, compression=None, close_timeout=2) as socket:
                problem = await _serve(socket, requests)
        except (OSError, EOFError, ValueError, WebSocketException) as error:
            problem = f"Can't reach {config.url}: {str(error) or type(error).__name__}."
        if requests.welcomed:
            delay, last_problem = FIRST_DELAY_SECONDS, ""
        if problem != last_problem:
            log.warning("%s Trying again.", problem)
        await asyncio.sleep(delay * random.uniform(0.5, 1))
        delay, last_problem = min(delay * 2, LONGEST_DELAY_SECONDS), problem


async def _serve(socket: ClientConnection, requests: Requests) -> str:
    """Gives the reason why the link ended."""
    try:
        await Link(requests.handle).run(cast(AsyncIterable[bytes], socket), socket.send)
    except ConnectionClosed:
        pass
    except asyncio.CancelledError:
        await socket.close(protocol.GOODBYE)
        raise
    if socket.close_code == protocol.REFUSED:
        raise MidwatchError(socket.close_reason)
    return socket.close_reason if socket.close_code == protocol.IN_USE and socket.close_reason else "The link dropped."
