"""A session's environment on a runner: a folder of its own, and the machine's programs and network."""

import asyncio
from pathlib import Path

from midwatch.environments.addresses import Egress
from midwatch.environments.connections import dial
from midwatch.environments.interface import Command, CommandOutcome, Connection, EnvironmentFault, Sink
from midwatch.environments.local import LocalEnvironment
from midwatch.rules.judge import judge
from midwatch.rules.paths import Place
from midwatch.rules.verdicts import Judgement
from midwatch.runner.config import RunnerConfig
from midwatch.runner.processes import run_here


class Host(LocalEnvironment):
    def __init__(self, folder: Path, config: RunnerConfig) -> None:
        super().__init__(folder, confined=False)
        self._config = config

    async def judge(self, script: str) -> Judgement:
        place = Place(self._workspace.root, self._config.private)
        return await asyncio.to_thread(judge, script, self._config.rules, place)

    async def _execute(self, command: Command, sink: Sink) -> CommandOutcome:
        return await run_here(command, self._workspace.root, self._config.variables, sink)


async def connect(config: RunnerConfig, host: str, port: int) -> Connection:
    """Reaching a private network is what a runner is for, so only its own `connect` rules narrow that."""
    rule = config.rules.match(f"connect {host.lower().removesuffix('.')}:{port}")
    if rule and rule.glob.startswith("connect") and rule.verdict != "allow":
        raise EnvironmentFault(
            f"{host}:{port} is refused by the runner's rule {rule.glob!r}. Whoever runs the runner can change that."
        )
    return await dial(Egress(), host, port, "any")
