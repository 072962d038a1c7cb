"""Errors that fill a log from its first line. With no healthy time to compare with, they are still the finding."""

import math
from functools import partial

import polars as pl

from midwatch.triage.report import Evidence, Language
from midwatch.triage.signals.interface import Finding
from midwatch.triage.signals.logs import LogPattern
from midwatch.triage.telemetry import Severity
from midwatch.triage.wording import say

_LEAST_SHARE = 0.15


def find_standing_errors(patterns: list[LogPattern], logs: pl.DataFrame) -> list[Finding]:
    if logs["baseline"].any():
        return []
    lines = dict(logs.group_by("service").len().iter_rows())
    errors = dict(logs.filter(pl.col("severity") >= Severity.ERROR).group_by("service").len().iter_rows())
    return [
        Finding(
            pattern.service,
            "errors",
            1 + math.log10(1 + len(pattern.times)),
            int(pattern.times[0]),
            partial(_describe, pattern, lines[pattern.service]),
        )
        for pattern in patterns
        if pattern.severity == Severity.FATAL
        or (pattern.severity == Severity.ERROR and errors[pattern.service] >= _LEAST_SHARE * lines[pattern.service])
    ]


def _describe(pattern: LogPattern, total: int, language: Language) -> Evidence:
    summary = say(language, "log_standing", count=f"{len(pattern.times):,}", total=f"{total:,}")
    return pattern.evidence(0, summary, language)
