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


def caveats(
    request: TriageRequest, verdict: Verdict, timed: pl.DataFrame, graph: CallGraph, patterns: list[LogPattern]
) -> Iterator[str]:
    language = request.language
    if rival := verdict.rival:
        time = format_time(rival.onset_ms, request.timezone)
        yield say(language, "other_change", service=rival.ranked[0].service, time=time)
    if not verdict.anomalous:
        yield from _steady_errors(request, patterns)
    incident = timed.filter(~pl.col("baseline"))
    if verdict.anomalous or request.at:
        yield from _files_apart(request, verdict.onset_ms, incident)
    moments_before = incident.filter(pl.col("time") < verdict.onset_ms)["time"].n_unique()
    if moments_before < _ENOUGH_BEFORE and not timed["baseline"].any():
        yield say(language, "little_before")
    if verdict.anomalous and not graph.services and len(verdict.ranked) > 1:
        yield say(language, "no_graph")


def _files_apart(request: TriageRequest, onset_ms: int, incident: pl.DataFrame) -> Iterator[str]:
    ranges = incident.group_by("source").agg(start=pl.col("time").min(), end=pl.col("time").max()).sort("source")
    for name, start, end in ranges.iter_rows():
        if not start - INCIDENT_MS <= onset_ms <= end + INCIDENT_MS:
            start, end = format_time(start, request.timezone), format_time(end, request.timezone)
            yield say(request.language, "apart_in_time", name=name, start=start, end=end)


def _steady_errors(request: TriageRequest, patterns: list[LogPattern]) -> Iterator[str]:
    """Nothing changed, but a reader who saw errors in the log should learn that they were noticed."""
    errors = [pattern for pattern in patterns if pattern.severity >= Severity.ERROR]
    for pattern in sorted(errors, key=lambda pattern: -len(pattern.times))[:3]:
        text = one_line(pattern.group.row(0)["pattern"], 160)
        yield say(request.language, "steady_errors", service=pattern.service, count=len(pattern.times), pattern=text)
