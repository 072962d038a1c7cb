#!/usr/bin/env python3
"""Prints a table of how each alert behaved, from Prometheus range queries of ALERTS or a CSV of name,start,end."""

from __future__ import annotations

import argparse
import csv
import json
import sys
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, tzinfo
from pathlib import Path
from statistics import median
from typing import NamedTuple
from zoneinfo import ZoneInfo

MINUTE = 60
SHOWN = 30


class Firing(NamedTuple):
    name: str
    series: str
    start: float
    end: float


def from_prometheus(texts: list[str], step: int) -> Iterator[Firing]:
    """Samples of one series with no gap between them are one firing, across files too."""
    samples: dict[tuple[str, str], set[float]] = defaultdict(set)
    for text in texts:
        for series in json.loads(text)["data"]["result"]:
            labels = series["metric"]
            if labels.get("alertstate") != "pending":
                samples[labels["alertname"], json.dumps(labels, sort_keys=True)].update(t for t, _ in series["values"])
    for (name, labels), times in samples.items():
        start = last = min(times)
        for time in [*sorted(times), float("inf")]:
            if time - last > step * 1.5:
                yield Firing(name, labels, start, last + step)
                start = time
            last = time


def seconds(text: str, zone: tzinfo) -> float:
    if text.replace(".", "", 1).isdigit() and float(text) > 1e8:  # a smaller number is a spreadsheet's count of days
        return float(text) / 1000 if float(text) > 1e11 else float(text)
    moment = datetime.fromisoformat(text.replace("Z", "+00:00"))
    return moment.replace(tzinfo=moment.tzinfo or zone).timestamp()


def from_csv(text: str, zone: tzinfo) -> Iterator[Firing]:
    """One with no end is counted up to the last time in the file."""
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    lines = csv.reader(text.split("\n"), delimiter=delimiter, skipinitialspace=True)
    header = [name.strip().lower() for name in next(lines)]
    rows = [{name: "".join(line[at : at + 1]).strip() for at, name in enumerate(header)} for line in lines]
    rows = [row for row in rows if any(row.values())]
    latest = max((seconds(row["end"] or row["start"], zone) for row in rows), default=0)
    for row in rows:
        end = seconds(row["end"], zone) if row["end"] else latest
        yield Firing(row["name"], row.get("series") or "", seconds(row["start"], zone), end)


def companion(name: str, starts: dict[str, list[float]]) -> str:
    """The alert that starts within five minutes of at least four in five of this one's firings."""

    def share(others: list[float]) -> float:
        nearest = ((start, bisect_left(others, start - 5 * MINUTE)) for start in starts[name])
        return sum(at < len(others) and others[at] <= start + 5 * MINUTE for start, at in nearest) / len(starts[name])

    best, other = max(((share(times), other) for other, times in starts.items() if other != name), default=(0, ""))
    return f"{other} ({best:.0%})" if best >= 0.8 and len(starts[name]) >= 3 else ""


def behaviour(firings: list[Firing], zone: tzinfo) -> list[str]:
    lengths = [firing.end - firing.start for firing in firings]
    ended: dict[str, float] = {}
    returns = 0
    for firing in firings:
        returns += firing.start - ended.get(firing.series, float("-inf")) <= 30 * MINUTE
        ended[firing.series] = firing.end
    short = sum(length < 10 * MINUTE for length in lengths)
    at_night = sum(not 7 <= datetime.fromtimestamp(firing.start, zone).hour < 22 for firing in firings)
    shares = [f"{count / len(firings):.0%}" for count in (short, returns, at_night)]
    return [
        str(len(firings)),
        str(len(ended)),
        f"{median(lengths) / MINUTE:.0f}",
        *shares,
        f"{sum(lengths) / 3600:.1f}",
    ]


def report(firings: list[Firing], zone: tzinfo) -> None:
    by_name: dict[str, list[Firing]] = defaultdict(list)
    for firing in sorted(firings, key=lambda firing: firing.start):
        by_name[firing.name].append(firing)
    starts = {name: [firing.start for firing in group] for name, group in by_name.items()}
    by_count = sorted(by_name, key=lambda name: -len(by_name[name]))
    by_hours = sorted(by_name, key=lambda name: sum(firing.start - firing.end for firing in by_name[name]))
    print(f"{len(firings)} firings of {len(by_name)} alerts. Night is 22:00 to 07:00, {zone}.\n")
    print("| Alert | Firings | Series | Median min | Under 10 min | Back in 30 min | Night | Hours | Starts with |")
    print("|---" * 9 + "|")
    # One that never ends fires only once, and is noise too.
    for name in dict.fromkeys([*by_count[:SHOWN], *by_hours[:5]]):
        print("| " + " | ".join([name, *behaviour(by_name[name], zone), companion(name, starts)]) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--step", type=int, default=60, help="of the range query, in seconds")
    parser.add_argument("--timezone", help="of the people on call, and of times with no zone (default: this machine's)")
    given = parser.parse_args()
    try:
        zone = ZoneInfo(given.timezone) if given.timezone else datetime.now().astimezone().tzinfo
        assert zone
        texts = [path.read_text(encoding="utf-8-sig").strip() for path in given.files]
        firings = list(from_prometheus([text for text in texts if text.startswith("{")], given.step))
        firings += [firing for text in texts if not text.startswith("{") for firing in from_csv(text, zone)]
    except (OSError, ValueError, KeyError, TypeError, csv.Error) as error:
        sys.exit(f"Can't read the history ({error!r}). Give range queries of ALERTS, or a CSV of name,start,end.")
    if not firings:
        sys.exit("No firings found. Give range queries of ALERTS, or a CSV of name,start,end.")
    report(firings, zone)


if __name__ == "__main__":
    main()
