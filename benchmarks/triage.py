"""The time and peak memory of `midwatch triage` as its input grows: `python -m benchmarks.triage`."""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

SIZES, RUNS, SERVICES = (100_000, 1_000_000), 3, 20
START, HOUR = datetime(2025, 3, 14, 9, tzinfo=UTC), timedelta(hours=1)
FAULTY = "service-7"
WORDS = ["order", "cart", "payment", "stock", "user", "price", "refund", "parcel", "coupon", "invoice"]

Event = tuple[str, str, bool]
"""A time, a service, and whether it is failing then."""


def events(count: int) -> Iterator[Event]:
    for number in range(count):
        service = f"service-{number % SERVICES}"
        moment = (START + HOUR * number / count).isoformat(timespec="milliseconds")
        yield moment, service, service == FAULTY and number > 0.8 * count


def message(failing: bool) -> tuple[str, str]:
    if failing and random.random() < 0.3:
        return "ERROR", f"Query failed after {random.randrange(3000, 5000)} ms: PoolTimeoutError: no free connection"
    thing, owner = random.sample(WORDS, 2)
    return "INFO", f"Loaded {thing} {random.getrandbits(48):x} of {owner} {random.randrange(10**6)} in 12 ms"


def text_log(count: int) -> Iterator[str]:
    for moment, service, failing in events(count):
        level, text = message(failing)
        yield f"{moment} {level} [{service}] {text} trace_id={random.getrandbits(128):032x}"


def json_log(count: int) -> Iterator[str]:
    for moment, service, failing in events(count):
        level, text = message(failing)
        trace_id = f"{random.getrandbits(128):032x}"
        yield json.dumps({"time": moment, "service": service, "level": level, "message": text, "trace_id": trace_id})


def metrics(count: int) -> Iterator[str]:
    yield "time,service,metric,value"
    for moment, service, failing in events(count // len(WORDS)):
        for word in WORDS:
            yield f"{moment},{service},{word}_latency_ms,{random.uniform(20, 30) * (20 if failing else 1):.2f}"


def spans(count: int) -> Iterator[str]:
    yield "time,trace_id,span_id,parent_id,service,operation,duration_ms"
    for moment, service, failing in events(count // 2):
        trace_id, work = f"{random.getrandbits(128):032x}", random.uniform(20, 30) * (20 if failing else 1)
        yield f"{moment},{trace_id},a,,gateway,GET /{service},{work + 2:.2f}"
        yield f"{moment},{trace_id},b,a,{service},load {random.choice(WORDS)},{work:.2f}"


def run(path: Path) -> tuple[float, float]:
    """Seconds and megabytes, start-up included."""
    began = time.perf_counter()
    command = [str(Path(sys.executable).with_name("midwatch")), "triage", str(path), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        report = json.load(process.stdout)
        *_, usage = os.wait4(process.pid, 0)
    assert report["suspects"][0]["service"] == FAULTY, report
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def main() -> None:
    random.seed(1)
    makers: list[Callable[[int], Iterator[str]]] = [text_log, json_log, metrics, spans]
    for make in makers:
        for size in SIZES:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "evidence")
                with path.open("w") as file:
                    file.writelines(f"{line}\n" for line in make(size))
                seconds, megabytes = zip(*(run(path) for _ in range(RUNS)), strict=True)
                what = f"{make.__name__}, {size:,} lines, {path.stat().st_size / 1024**2:.0f} MB"
            print(f"{what}: {statistics.median(seconds):.1f} s, {max(megabytes):.0f} MB", flush=True)


if __name__ == "__main__":
    main()
