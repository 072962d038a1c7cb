"""Builds small incidents. Each starts at 09:00 UTC, and breaks at 09:20."""

import csv
import io
import random
from datetime import UTC, datetime, timedelta

from midwatch.triage.analysis import analyse
from midwatch.triage.request import TriageRequest

START = datetime(2025, 3, 14, 9, 0, tzinfo=UTC)
ONSET = START + timedelta(minutes=20)
ONSET_MS = int(ONSET.timestamp() * 1000)


def moments(step_seconds=60, minutes=30):
    return [START + timedelta(seconds=second) for second in range(0, minutes * 60, step_seconds)]


def table(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


def metric_rows(levels, seed=0, noise=0.05):
    """`levels` maps a service and a metric to its value before and after the onset."""
    chance = random.Random(seed)
    return [["time", "service", "metric", "value"]] + [
        [time.isoformat(), service, metric, round(pair[time >= ONSET] * chance.lognormvariate(0, noise), 3)]
        for time in moments()
        for (service, metric), pair in levels.items()
    ]


def span_rows(*, db_work=(5, 5), db_transit=(1, 1), api_work=(3, 3), api_calls_db=(True, True)):
    """web calls api, which calls db. Each pair is for before and after the onset."""
    rows = [["time", "trace_id", "span_id", "parent_id", "service", "operation", "duration_ms"]]
    for number, time in enumerate(moments(20)):
        after, trace = time >= ONSET, [time.isoformat(), f"t{number}"]
        db_call = db_work[after] + db_transit[after] if api_calls_db[after] else 0
        api = db_call + api_work[after]
        rows += [
            [*trace, "a", "", "web", "GET /", api + 3],
            [*trace, "b", "a", "web", "call api", api + 1],
            [*trace, "c", "b", "api", f"GET /items/{number}", api],
        ]
        if api_calls_db[after]:
            rows += [[*trace, "d", "c", "api", "call db", db_call], [*trace, "e", "d", "db", "query", db_work[after]]]
    return rows


def log_text(line):
    """`line` gets a time, a service and whether it is failing. Only `billing` fails."""
    entries = [(time, service) for time in moments(20) for service in ("billing", "shop")]
    return "".join(line(time, service, service == "billing" and time >= ONSET) + "\n" for time, service in entries)


def triage_files(folder, files, **request):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return analyse(TriageRequest(**{"paths": list(files), "root": folder, **request}))


def names(report):
    return [suspect.service for suspect in report.suspects]
