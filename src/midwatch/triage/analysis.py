"""From a request to a report."""

from concurrent.futures import ThreadPoolExecutor
from datetime import tzinfo
from functools import partial

import polars as pl

from midwatch.triage.alert import is_borne_out, read_alert
from midwatch.triage.caveats import caveats
from midwatch.triage.changes import weigh_changes
from midwatch.triage.graph import CallGraph
from midwatch.triage.onset import Verdict, judge
from midwatch.triage.ranking import rank
from midwatch.triage.reading.clock import Clock
from midwatch.triage.reading.loader import Loaded, load
from midwatch.triage.report import Report, TriageError
from midwatch.triage.request import TriageRequest
from midwatch.triage.setting import find_setting
from midwatch.triage.signals.everyday import mark_everyday
from midwatch.triage.signals.interface import INCIDENT_MS, Signal
from midwatch.triage.signals.logged_durations import logged_durations
from midwatch.triage.signals.logs import log_signals
from midwatch.triage.signals.metrics import metric_signals
from midwatch.triage.signals.patterns import with_patterns
from midwatch.triage.signals.steps import step_signals
from midwatch.triage.signals.timings import timing_signals
from midwatch.triage.signals.traces import calls_in, link_spans
from midwatch.triage.standing_errors import find_standing_errors
from midwatch.triage.suspects import present_suspects
from midwatch.triage.telemetry import Telemetry, time_range
from midwatch.triage.wording import Problem, one_line, say
from midwatch.triage.zones import find_zone, format_time

_CAUSES_NAMED = 5


def analyse(request: TriageRequest) -> Report:
    """Raises TriageError if there is nothing to analyse, or if the time or the zone makes no sense."""
    try:
        zone = find_zone(request.timezone)
        return _analyse(request, zone, load(request, zone))
    except Problem as problem:
        raise TriageError(problem.told_in(request.language)) from None


def _analyse(request: TriageRequest, zone: tzinfo, loaded: Loaded) -> Report:
    telemetry = loaded.telemetry
    timed = pl.concat(rows.select("time", "service", "source", "baseline") for rows in _timed_frames(telemetry))
    covered = time_range(timed.filter(~pl.col("baseline")))
    if covered is None:
        raise _nothing_usable(request, loaded)
    at = _read_at(request, zone, covered)

    # Metrics keep Python busy, and the rest Polars, so they overlap well.
    with ThreadPoolExecutor(1) as aside:
        from_metrics = aside.submit(metric_signals, telemetry.metrics)
        logs, spans = mark_everyday(with_patterns(telemetry.logs)), link_spans(telemetry.spans)
        traced = spans.height > 0
        patterns = log_signals(logs, traced=traced)
        if traced:
            timed_calls = timing_signals(spans) + step_signals(spans, logs)
        else:
            timed_calls = metric_signals(logged_durations(logs, say(request.language, "logged_latency")))
    signals: list[Signal] = [*from_metrics.result(), *patterns, *timed_calls]
    graph = CallGraph([*telemetry.calls.select("caller", "callee").iter_rows(), *calls_in(spans).iter_rows()])
    services = graph.services | set(timed["service"].unique())
    alert = read_alert(request.alert_service, request.alert_metric, services)
    ranker = partial(rank, setting=find_setting(telemetry.metrics, graph, alert, traced=traced))
    known_trouble = at is not None and is_borne_out(alert, telemetry.metrics, at)
    verdict = judge(signals, ranker, at, _focus(telemetry, covered), known_trouble=known_trouble)

    notes = list(loaded.notes)
    if request.alert_service and not alert.service:
        notes.append(say(request.language, "unknown_alert_service", service=one_line(request.alert_service, 80)))
    if not verdict.anomalous and (standing := ranker(find_standing_errors(patterns, logs))):
        from_start = Verdict(standing[0].findings[0].start_ms if at is None else at, standing)
        if from_start.anomalous:
            verdict = from_start
            notes.append(say(request.language, "errors_from_start"))
    verdict, change_notes = weigh_changes(verdict, telemetry.changes, request)
    notes += change_notes
    notes += caveats(request, verdict, timed, graph, patterns)
    return Report(
        anomalous=verdict.anomalous,
        suspects=present_suspects(verdict.ranked, request.language) if verdict.anomalous else [],
        onset_ms=verdict.onset_ms,
        onset_given=at is not None,
        timezone=request.timezone,
        sources=loaded.sources,
        skipped=loaded.skipped,
        notes=notes,
    )


def _timed_frames(telemetry: Telemetry) -> list[pl.DataFrame]:
    return [telemetry.metrics, telemetry.logs, telemetry.spans]


def _nothing_usable(request: TriageRequest, loaded: Loaded) -> Problem:
    causes = [f"{skipped.name}: {skipped.reason}" for skipped in loaded.skipped[:_CAUSES_NAMED]]
    if len(loaded.skipped) > _CAUSES_NAMED:
        causes.append(say(request.language, "and_more", count=len(loaded.skipped) - _CAUSES_NAMED))
    if any(not source.baseline for source in loaded.sources):
        causes.append(say(request.language, "only_calls"))
    return Problem("nothing_usable", causes="".join(f"{cause} " for cause in causes))


def _read_at(request: TriageRequest, zone: tzinfo, covered: tuple[int, int]) -> int | None:
    if not request.at or request.at.isspace():
        return None
    at: int | None = Clock(zone, near_ms=sum(covered) // 2).read(pl.Series([request.at]))[0]
    if at is None:
        raise Problem("unreadable_at", at=one_line(request.at, 80))
    if not covered[0] - INCIDENT_MS <= at <= covered[1] + 60_000:
        given, start, end = (format_time(time, request.timezone) for time in (at, *covered))
        raise Problem("at_outside", at=given, start=start, end=end, zone=request.timezone)
    return at


def _focus(telemetry: Telemetry, covered: tuple[int, int]) -> tuple[int, int]:
    """The period that every kind of evidence covers, if there is one."""
    ranges = [found for rows in _timed_frames(telemetry) if (found := time_range(rows.filter(~pl.col("baseline"))))]
    start, end = max(start for start, _ in ranges), min(end for _, end in ranges)
    return (start, end) if start < end else covered
