"""Starts the shop's processes on free ports, keeps customers coming, and injects faults."""

import json
import random
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from demo.service import CallFailed, fetch, new_trace
from demo.shop import FAULTS, SERVICES

_EVENTS_KEPT = 200_000


@dataclass
class System:
    ports: dict[str, int] = field(default_factory=dict)
    events: deque[dict[str, Any]] = field(default_factory=lambda: deque(maxlen=_EVENTS_KEPT))
    """The latest log lines and spans of all services."""

    def inject(self, fault: str) -> None:
        """Replaces any earlier fault. "none" heals the system."""
        for name, port in self.ports.items():
            fetch(port, f"/fault/{fault if FAULTS.get(fault) == name else 'none'}", timeout=10, method="POST")

    def scrape(self, service: str) -> dict[str, float]:
        lines = fetch(self.ports[service], "/metrics", timeout=10).splitlines()
        return {name: float(value) for name, value in (line.rsplit(" ", 1) for line in lines)}

    def visit(self, path: str, *, sampled: bool = True) -> None:
        fetch(self.ports["gateway"], path, timeout=10, traceparent=new_trace(sampled=sampled))


@contextmanager
def running_system() -> Iterator[System]:
    system = System()
    with ExitStack() as stack:
        for name in SERVICES:
            command = [sys.executable, "-m", "demo.process", name, json.dumps(system.ports)]
            pipe = subprocess.PIPE
            process = stack.enter_context(
                subprocess.Popen(
                    command, stdin=pipe, stdout=pipe, cwd=Path(__file__).parents[1], start_new_session=True
                )
            )
            assert process.stdout is not None
            system.ports[name] = json.loads(process.stdout.readline())["port"]
            reader = threading.Thread(target=_collect, args=(process.stdout, system), daemon=True)
            reader.start()
            stack.callback(reader.join)
            stack.callback(process.terminate)
        yield system


def _collect(output: IO[bytes], system: System) -> None:
    for line in output:
        system.events.append(json.loads(line))


@contextmanager
def customers(system: System, *, per_second: float, traced_share: float) -> Iterator[None]:
    """They arrive at random and don't wait for each other, so a slow shop gets no less load."""
    leaving = threading.Event()

    def visit() -> None:
        with suppress(CallFailed):
            system.visit(random.choice(["/products", "/orders"]), sampled=random.random() < traced_share)

    def arrive() -> None:
        while not leaving.wait(random.expovariate(per_second)):
            threading.Thread(target=visit, daemon=True).start()

    arrivals = threading.Thread(target=arrive, daemon=True)
    arrivals.start()
    try:
        yield
    finally:
        leaving.set()
        arrivals.join()
