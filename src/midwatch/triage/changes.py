"""Deploys and other changes. One shortly before the trouble adds to a service that shows something, and to no other."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import polars as pl

from midwatch.triage.onset import Verdict
from midwatch.triage.ranking import Ranked
from midwatch.triage.report import Evidence, Language
from midwatch.triage.request import TriageRequest
from midwatch.triage.signals.interface import Finding
from midwatch.triage.signals.statistics import ramp
from midwatch.triage.wording import one_line, say
from midwatch.triage.zones import format_time

_FRESH_MS = 10 * 60_000
_STALE_MS = 60 * 60_000
_REPORTED_LATE_MS = 60_000
"""A pipeline reports a deploy when it is done, by when the first new instances have been serving for a while."""
_MOST_ADDED = 0.6
_SHOWS_SOMETHING = 0.5
_CHANGES_NOTED = 3


@dataclass(frozen=True)
class _Change:
    time: int
    service: str
    text: str
    source: str

    def closeness(self, onset_ms: int) -> float:
        age = onset_ms - self.time
        return 1 - ramp(age, _FRESH_MS, _STALE_MS) if age >= -_REPORTED_LATE_MS else 0.0


def weigh_changes(verdict: Verdict, rows: pl.DataFrame, request: TriageRequest) -> tuple[Verdict, list[str]]:
    """Also gives notes on the recent changes that added to no suspect."""
    latest_first = rows.filter(~pl.col("baseline")).sort("time", "service", "change", descending=True)
    changes = [_Change(*row) for row in latest_first.select("time", "service", "change", "source").iter_rows()]
    ranked, counted = [], set()
    for entry in verdict.ranked:
        # The service's own onset, since a given time may be late enough to follow a rollback.
        onset = entry.findings[0].start_ms
        change = next((each for each in changes if each.service == entry.service and each.closeness(onset)), None)
        if change and verdict.anomalous and entry.score >= _SHOWS_SOMETHING:
            counted.add(change)
            ranked.append(_with_change(entry, change, request.timezone))
        else:
            ranked.append(entry)
    has_onset = verdict.anomalous or request.at
    others = [each for each in changes if each not in counted and (not has_onset or each.closeness(verdict.onset_ms))]
    return replace(verdict, ranked=sorted(ranked, key=lambda entry: -entry.score)), list(_notes(others, request))


def _with_change(entry: Ranked, change: _Change, zone: str) -> Ranked:
    first, *rest = entry.findings
    finding = Finding(entry.service, "change", first.strength, change.time, partial(_describe, change, zone))
    return Ranked(
        entry.service, entry.score * (1 + _MOST_ADDED * change.closeness(first.start_ms)), [first, finding, *rest]
    )


def _describe(change: _Change, zone: str, language: Language) -> Evidence:
    text = one_line(change.text, 200)
    summary = say(language, "change_before", time=format_time(change.time, zone), change=text)
    return Evidence(kind="change", subject=text, summary=summary, source=change.source)


def _notes(changes: list[_Change], request: TriageRequest) -> Iterator[str]:
    for change in changes[:_CHANGES_NOTED]:
        time, text = format_time(change.time, request.timezone), one_line(change.text, 200)
        key = "change_noted" if change.service else "change_unowned"
        yield say(request.language, key, service=change.service, time=time, change=text)
    if len(changes) > _CHANGES_NOTED:
        yield say(request.language, "more_changes", count=len(changes) - _CHANGES_NOTED)
