"""Durations written in log lines, as a latency series for each service: often all that a lone log says of slowness."""

import polars as pl

from midwatch.triage.telemetry import time_range

_SAMPLES = 120
_LEAST_LINES_PER_SAMPLE = 3
_MOMENTS_READ = 10_000
"""Of one service. More would not move the medians."""
_KEY = r"(?:duration|latency|elapsed|took|response_?time|request_?time|\brt|\bin|cost|耗时)"
_DURATION = rf'(?i){_KEY}(?P<key_unit>_?ms)?"?[=:： ] ?"?(?P<number>[0-9]{{1,9}}(?:\.[0-9]+)?) ?(?P<unit>ms\b|s\b)?'


def logged_durations(logs: pl.DataFrame, metric: str) -> pl.DataFrame:
    """In the columns of the metrics table."""
    start, end = time_range(logs.filter(~pl.col("baseline"))) or (0, 0)
    unit = pl.coalesce(pl.col("unit"), pl.col("key_unit").str.tail(2)).str.to_lowercase()
    # nginx gives request_time in seconds, without saying so.
    unit = unit.fill_null(pl.when(pl.col("line").str.contains(r"request_time|\brt=")).then(pl.lit("s")))
    # Chosen by time, so that the order of the lines makes no difference.
    chosen = pl.col("time").hash() % (pl.col("time").n_unique().over("service", "baseline") // _MOMENTS_READ + 1) == 0
    timed = (
        logs.select("time", "service", "source", "baseline", "line")
        .filter(chosen)
        .with_columns(parts=pl.col("line").str.extract_groups(_DURATION))
        .unnest("parts")
        .with_columns(value=pl.col("number").cast(pl.Float64) * unit.replace_strict({"ms": 1, "s": 1000}, default=None))
        .drop_nulls("value")
    )
    samples = (pl.len().over("service", "baseline") // _LEAST_LINES_PER_SAMPLE).clip(1, _SAMPLES).cast(pl.Int64)
    width = ((end - start) // samples // 1000 + 1) * 1000
    return (
        timed.group_by("service", "baseline", bucket=pl.col("time") // width)
        .agg(pl.col("time", "source").min(), pl.col("value").median())
        .select(
            "time", "service", pl.lit(metric).alias("metric"), pl.lit("ms").alias("unit"), "value", "source", "baseline"
        )
    )
