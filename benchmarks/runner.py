"""How fast a runner starts, and what it adds to a command: `python -m benchmarks.runner`, after `make test-setup`."""

import statistics
import tempfile
import time
from pathlib import Path

from tests.support.model import ScriptedModel
from tests.support.runner import Runner, begin
from tests.support.script import bash
from tests.support.server import Server

RUNS, CALLS = 7, 20


def seconds_to_connect(runner: Runner) -> float:
    before, began = runner.connections, time.perf_counter()
    runner.launch()
    while runner.connections == before:
        time.sleep(0.002)
    return time.perf_counter() - began


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        server, model = Server(Path(folder)).start(), ScriptedModel()
        api = server.member()
        api.add_model(model)
        runner = Runner(api, Path(folder))
        try:
            starts = []
            for _ in range(RUNS):
                runner.stop()
                starts.append(seconds_to_connect(runner))
            print(f"from launch to connected: {statistics.median(starts) * 1000:.0f} ms")
            status = Path(f"/proc/{runner.process.pid}/status").read_text()
            print(f"resident memory: {int(status.partition('VmRSS:')[2].split()[0]) / 1024:.0f} MB")
            api.settle(begin(api, runner.id))  # The server's first turn loads the provider's library.
            model.script(*(bash(f"echo {number}") for number in range(CALLS)))
            began = time.perf_counter()
            api.settle(begin(api, runner.id))
            print(f"a model call and a command, stored: {(time.perf_counter() - began) / CALLS * 1000:.0f} ms")
        finally:
            runner.stop()
            server.stop()
            model.close()


if __name__ == "__main__":
    main()
