"""Records the shop before and during a fault, as the files that an on-call engineer would export."""

import csv
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from demo.system import System, customers, running_system

_SPAN_COLUMNS = ["time", "trace_id", "span_id", "parent_id", "service", "operation", "duration_ms", "status"]
_WARM_UP_SECONDS = 1

_Scrape = tuple[float, dict[str, float]]


def record(
    folder: Path, fault: str, *, before: float, during: float, step: float, per_second: float, traced_share: float
) -> float:
    """Gives the time of the injection, in Unix seconds."""
    with running_system() as system, customers(system, per_second=per_second, traced_share=traced_share):
        time.sleep(_WARM_UP_SECONDS)
        start = time.time()
        rows = list(_watch(system, before, step))
        injected_at = time.time()
        system.inject(fault)
        rows += _watch(system, during, step)
    events = sorted((event for event in system.events if event["time"] >= start), key=lambda event: event["time"])
    folder.mkdir(parents=True, exist_ok=True)
    _write_table(folder / "metrics.csv", list(rows[0]), rows)
    spans = [event | {"time": _timestamp(event["time"])} for event in events if "span_id" in event]
    _write_table(folder / "spans.csv", _SPAN_COLUMNS, spans)
    (folder / "shop.log").write_text("".join(_log_line(event) for event in events if "message" in event))
    return injected_at


def _watch(system: System, seconds: float, step: float) -> Iterator[dict[str, Any]]:
    """One row a step, with a column for each series, as a dashboard exports it."""
    start = time.monotonic()
    previous = {service: (time.monotonic(), system.scrape(service)) for service in sorted(system.ports)}
    for tick in range(1, round(seconds / step) + 1):
        time.sleep(max(0, start + tick * step - time.monotonic()))
        row: dict[str, Any] = {"Time": _timestamp(time.time())}
        for service, earlier in previous.items():
            previous[service] = time.monotonic(), system.scrape(service)
            for metric, value in _rates(earlier, previous[service]).items():
                row[f'{metric}{{service="{service}"}}'] = "" if value is None else f"{value:.1f}"
        yield row


def _rates(earlier: _Scrape, later: _Scrape) -> dict[str, float | None]:
    seconds = later[0] - earlier[0]
    gained = {name: value - earlier[1][name] for name, value in later[1].items()}
    requests = gained["http_request_duration_seconds_count"]
    rates = {
        "requests_per_second": requests / seconds,
        "error_percent": 100 * gained["http_request_errors_total"] / requests if requests else None,
        "latency_ms": 1000 * gained["http_request_duration_seconds_sum"] / requests if requests else None,
        "cpu_percent": 100 * gained["process_cpu_seconds_total"] / seconds,
    }
    if size := later[1].get("db_pool_size"):
        rates["db_pool_used_percent"] = 100 * gained["db_pool_busy_seconds_total"] / seconds / size
    return rates


def _write_table(path: Path, columns: list[str], rows: list[dict[str, Any]]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, columns, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def _log_line(event: dict[str, Any]) -> str:
    return f"{_timestamp(event['time'])} {event['level']:5} [{event['service']}] {event['message']}\n"


def _timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
