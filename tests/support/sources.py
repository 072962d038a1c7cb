"""Made-up telemetry of a shop, and ways to read it back as the agent and triage do."""

import asyncio
import csv
import io
import json
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import httpx2

from midwatch.datasources.client import Client
from midwatch.datasources.interface import Window, source_types
from tests.support.api import of_kind, results
from tests.support.script import Reply, tool_call
from tests.support.server import run_midwatch

MINUTE = 60_000
START = 1_740_830_400_000  # 2025-03-01 12:00 UTC
ONSET, END = START + 45 * MINUTE, START + 60 * MINUTE
HOUR = {"start": "2025-03-01T12:00:00Z", "end": "2025-03-01T13:00:00Z"}
CAUSE = 'Pool "orders" is exhausted, waited 30 s\n\tat db.Pool.acquire(Pool.java:88)\n\tat Ledger.post(Ledger.java:12)'


def iso(time_ms):
    return datetime.fromtimestamp(time_ms / 1000, UTC).isoformat(timespec="milliseconds")


def shop_logs(*, faulty, noise=1):
    """(Time, service, level, message). The gateway is always noisy. If it is faulty, the ledger breaks at ONSET."""
    chance = random.Random(1)
    statements = [
        ("gateway", "info", "Served /items/{} in 12 ms", 6000 * noise, START),
        ("gateway", "warn", "Request failed: client {} went away", 6000 * noise, START),
        ("cart", "info", "Added item {}", 1500, START),
        ("cart", "warn", "Warning: price {} is stale", 200, START),
        ("ledger", "info", "Posted entry {}", 600, START),
        *([("ledger", "error", f"PoolError: {CAUSE}", 40, ONSET)] if faulty else []),
    ]
    return [
        (chance.randrange(start, END), service, level, message.format(chance.randrange(10**5)))
        for service, level, message, count, start in statements
        for _ in range(count)
    ]


def gather(kind, url, window=None, secrets=(), **settings):
    async def run():
        async with httpx2.AsyncClient(trust_env=False, timeout=None) as http:
            source = source_types()[kind](kind, Client(http, url, secrets), settings)
            return await source.gather(window or Window(START, ONSET, END))

    with ThreadPoolExecutor(1) as thread:  # this one may have a browser's event loop
        return thread.submit(asyncio.run, run()).result()


def rows_of(gathered):
    [content] = gathered.files.values()
    return list(csv.DictReader(io.StringIO(content.decode(), newline="")))


def per_quarter(rows):
    return [
        sum(f"12:{minute:02}" <= row["time"][11:16] < f"12:{minute + 15}" for row in rows)
        for minute in range(0, 60, 15)
    ]


def triage(gathered, folder):
    for name, content in gathered.files.items():
        (folder / name).write_bytes(content)
    done = run_midwatch("triage", folder, "--json")
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert report["skipped"] == []
    assert [source["rows"] for source in report["sources"]] == [len(rows_of(gathered))]
    return report


class Agent:
    """Has the model make calls, in one session."""

    def __init__(self, api, model, server, **fields):
        self._api, self._model, self.session_id = api, model, api.new_session(**fields)
        self._workspace = server.workspace(self.session_id)

    def call(self, name, /, **arguments):
        """Gives what the model reads. `self.chart` is then the result's."""
        self._model.script(Reply(calls=[tool_call(name, **arguments)]))
        events = self._api.ask("look", session_id=self.session_id)
        self.chart = of_kind(events, "tool_result")[-1]["detail"]["chart"]
        result = results(events)[-1]
        self.failed = "error" in result
        return result.get("output") or result["error"]

    def saved(self, output):
        assert output.startswith("[This summary is partial. All that was fetched is in "), output
        return (self._workspace / output.partition("\n")[0].rpartition(" ")[2].removesuffix(".]")).read_text()
