"""Errors that a system has all the time, in one service or another."""

import polars as pl

from midwatch.triage.telemetry import Severity

_MINUTE_MS = 60_000
_SURGE = 10
_EARLY_SHARE = 0.25


def mark_everyday(logs: pl.DataFrame) -> pl.DataFrame:
    """Adds `everyday`: the line is an error that several services log, and never at far above its normal rate.

    Such an error wanders between services, so it often looks new in one of them. The normal rate is the
    baseline's or, lacking one, that of the first part of the log.
    """
    time = pl.col("time")
    early = time <= time.min() + _EARLY_SHARE * (time.max() - time.min())
    marked = logs.with_columns(normal=pl.col("baseline") if logs["baseline"].any() else early)
    normal_minutes = marked.filter("normal").select((time // 10_000).n_unique() / 6).item()
    everyday = (
        marked.filter(pl.col("severity") == Severity.ERROR)
        .group_by("statement")
        .agg(
            services=pl.col("service").n_unique(),
            normal_rate=pl.col("normal").sum() / normal_minutes,
            peak_rate=(time // _MINUTE_MS).unique_counts().max(),
        )
        .filter(pl.col("services") > 1, pl.col("peak_rate") <= _SURGE * pl.col("normal_rate"))
    )
    logs = logs.with_columns(everyday=pl.col("statement").is_in(everyday["statement"].to_list()))
    # What callers log when such an error reaches them is no news either.
    echoes = pl.col("trace_id").is_in(logs.filter("everyday")["trace_id"].drop_nulls().implode()).fill_null(False)
    return logs.with_columns(pl.col("everyday") | (echoes.mean().over("service", "statement") > 0.8))
