"""Carries out the server's requests. Commands belong to the runner, and outlive the link that started them."""

import asyncio
import getpass
import logging
import platform
import re
import secrets
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from importlib.metadata import version

from midwatch.environments.connections import splice
from midwatch.environments.interface import Command, Connection, EnvironmentFault, Program
from midwatch.runner.config import RunnerConfig
from midwatch.runner.host import Host, connect
from midwatch.runner.link import Channel
from midwatch.runner.protocol import FAULTS, Fields, receive_message, send_message

log = logging.getLogger(__name__)

MAX_FILE_BYTES = 1024**3

_SESSION_ID = re.compile(r"s_\w{1,100}", re.ASCII)


@dataclass(frozen=True)
class _Job:
    command: Command
    starting: asyncio.Task[None]


class Requests:
    def __init__(self, config: RunnerConfig) -> None:
        self._config = config
        self._sessions = config.workdir / "sessions"
        self._instance = secrets.token_hex(8)
        self._jobs: dict[tuple[str, str], _Job] = {}
        self.welcomed = False

    async def handle(self, channel: Channel) -> None:
        try:
            request, body = await receive_message(channel, MAX_FILE_BYTES)
            if request["op"] in ("connect", "converse"):
                with closing(await self._open(request)) as connection:
                    await send_message(channel, {})
                    await splice(channel, connection)
                return
            reply, content = await self._carry_out(request, body)
        except EnvironmentFault as fault:
            kind = next(name for name, kind in FAULTS.items() if isinstance(fault, kind))
            reply, content = {"fault": kind, "message": str(fault)}, b""
        except ConnectionError:
            raise
        except Exception as error:
            log.exception("A request failed")
            reply, content = {"fault": "unknown", "message": f"The runner failed ({type(error).__name__})."}, b""
        await send_message(channel, reply, content)

    async def stop_all(self) -> None:
        for session_id, job_id in list(self._jobs):
            await self._release(session_id, job_id)

    async def _open(self, request: Fields) -> Connection:
        if request["op"] == "connect":
            return await connect(self._config, request["host"], request["port"])
        connection = await self._host(request["session_id"]).converse(Program(**request["program"]))
        log.info("Started a program of %s.", request["session_id"])
        return connection

    async def _carry_out(self, request: Fields, body: bytes) -> tuple[Fields, bytes]:
        match request["op"]:
            case "describe":
                return await asyncio.to_thread(self._describe), b""
            case "welcome":
                self.welcomed = True
                log.info("Connected to %s as %r.", self._config.url, request["name"])
                return {"workspaces": await asyncio.to_thread(self._workspaces)}, b""
            case "heartbeat":
                return {"jobs": [self._describe_job(*key) for key in self._jobs]}, b""
        return await self._in_session(request["session_id"], request, body)

    async def _in_session(self, session_id: str, request: Fields, body: bytes) -> tuple[Fields, bytes]:
        host = self._host(session_id)
        match request["op"]:
            case "start":
                return asdict(await host.start()), b""
            case "judge":
                return asdict(await host.judge(request["script"])), b""
            case "poll":
                waiting = (request["job_id"], request["offset"], request["wait_seconds"])
                progress = await host.poll(*waiting, until_output=request["until_output"])
                outcome = progress.outcome and {**asdict(progress.outcome), "output": ""}
                return {"outcome": outcome}, progress.output
            case "read":
                return {}, await host.read_file(request["path"], max_bytes=request["max_bytes"])
            case "list":
                return {"files": [asdict(entry) for entry in await host.list_files(request["path"])]}, b""
            case "write":
                await host.write_file(request["path"], body, executable=request.get("executable", False))
            case "remove_file":
                await host.remove_file(request["path"])
            case "set_up":
                await host.set_up()
            case "spawn":
                command = Command(**request["command"] | {"descriptors": ()})
                await self._spawn(session_id, request["job_id"], command, request["output_path"])
            case "release":
                await asyncio.shield(self._release(session_id, request["job_id"]))
            case "remove":
                for key in [key for key in self._jobs if key[0] == session_id]:
                    await self._release(*key)
                await asyncio.shield(host.remove())
            case unknown:
                raise EnvironmentFault(f"This runner is too old to know the request {unknown!r}. Upgrade it.")
        return {}, b""

    async def _spawn(self, session_id: str, job_id: str, command: Command, output_path: str) -> None:
        """A repeat of the request, after a drop, gets the first one's answer."""

        async def start() -> None:
            await self._host(session_id).spawn(job_id, command, output_path)
            log.info("Started a command of %s%s.", session_id, ", approved" if command.approved else "")

        if (session_id, job_id) not in self._jobs:
            self._jobs[session_id, job_id] = _Job(command, asyncio.create_task(start()))
        await asyncio.shield(self._jobs[session_id, job_id].starting)

    async def _release(self, session_id: str, job_id: str) -> None:
        if job := self._jobs.get((session_id, job_id)):
            with suppress(Exception):  # whoever started it was told
                await asyncio.shield(job.starting)
            await self._host(session_id).release(job_id)
            self._jobs.pop((session_id, job_id), None)

    def _host(self, session_id: str) -> Host:
        if not _SESSION_ID.fullmatch(session_id):
            raise EnvironmentFault(f"{session_id!r} is not a session's id.")
        return Host(self._sessions / session_id, self._config)

    def _describe(self) -> Fields:
        try:
            user = getpass.getuser()
        except (KeyError, OSError):  # a container's user may have no name
            user = ""
        system = f"{platform.system()} {platform.machine()}"
        host = {"hostname": platform.node(), "system": system, "user": user, "version": version("midwatch")}
        return {"instance": self._instance, "host": host | {"rule_count": len(self._config.rules.rules)}}

    def _workspaces(self) -> list[str]:
        return [folder.name for folder in self._sessions.glob("*") if _SESSION_ID.fullmatch(folder.name)]

    def _describe_job(self, session_id: str, job_id: str) -> Fields:
        command = self._jobs[session_id, job_id].command
        origin = {"caller": command.caller, "epoch": command.epoch, "watched": command.watched}
        return {"session_id": session_id, "job_id": job_id, **origin}
