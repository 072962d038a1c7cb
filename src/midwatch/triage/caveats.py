"""What the reader should know about the limits of a verdict."""

from collections.abc import Iterator

import polars as pl

from midwatch.triage.graph import CallGraph
from midwatch.triage.onset import Verdict
from midwatch.triage.request import TriageRequest
from midwatch.triage.signals.interface import INCIDENT_MS
from midwatch.triage.signals.logs import LogPattern
from midwatch.triage.telemetry import Severity
from midwatch.triage.wording import one_line, say
from midwatch.triage.zones import format_time

_ENOUGH_BEFORE = 5


def caveats_of_suspects(
    request: TriageRequest, verdict: Verdict, timed: pl.DataFrame, graph: CallGraph
) -> Iterator[str]:
    language = request.language
    if rival := verdict.rival:
        time = format_time(rival.onset_ms, request.timezone)
        yield say(language, "other_change", service=rival.ranked[0].service, time=time)
    incident = timed.filter(~pl.col("baseline"))
    ranges = incident.group_by("source").agg(start=pl.col("time").min(), end=pl.col("time").max()).sort("source")
    for name, start, end in ranges.iter_rows():
        if not start - INCIDENT_MS <= verdict.onset_ms <= end + INCIDENT_MS:
            start, end = format_time(start, request.timezone), format_time(end, request.timezone)
            yield say(language, "apart_in_time", name=name, start=start, end=end)
    if incident.height == timed.height and incident.filter(pl.col("time") < verdict.onset_ms)["time"].n_unique() < (
        _ENOUGH_BEFORE
    ):
        yield say(language, "little_before")
    if not graph.services and len(verdict.ranked) > 1:
        yield say(language, "no_graph")


def caveats_of_calm(request: TriageRequest, patterns: list[LogPattern]) -> Iterator[str]:
    """Nothing changed, but a reader who saw errors in the log should learn that they were noticed."""
    errors = [pattern for pattern in patterns if pattern.severity >= Severity.ERROR]
    for pattern in sorted(errors, key=lambda pattern: -len(pattern.times))[:3]:
        text = one_line(pattern.group.row(0)["pattern"], 160)
        yield say(request.language, "steady_errors", service=pattern.service, count=len(pattern.times), pattern=text)
