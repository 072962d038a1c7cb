"""Turns raw counters and histograms into what a dashboard shows of each service: rates, error shares and latency."""

import math
import re
from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from midwatch.triage.metric_kinds import kind_of, mentions, unit_in_name
from midwatch.triage.reading.labels import spell, tells_of_failure
from midwatch.triage.reading.quantities import MILLISECONDS
from midwatch.triage.telemetry import MAX_SERIES, Table
from midwatch.triage.wording import Problem

Part = Literal["gauge", "counter", "count", "sum", "bucket"]
"""The last three make up a histogram. A bucket counts all that is at most its bound."""
Reckoning = Literal["cumulative", "per_second"]

_QUANTILE = 0.95
_MAX_RAW_SERIES = 10 * MAX_SERIES
_INSTRUMENT = ["service", "name", "unit"]
_MOMENT = [*_INSTRUMENT, "time"]
_DURATION_WORDS = re.compile(r"[._]?(?:requests?|duration|latency|response_?time|(?:milli)?seconds|ms)(?![a-z])")
_SCHEMA = {
    **dict.fromkeys([*_INSTRUMENT, "labels", "part", "reckoning"], pl.String()),
    "bound": pl.Float64(),
    "failed": pl.Boolean(),
}


@dataclass
class Instruments:
    """Collects samples, series by series."""

    _numbers: dict[tuple[object, ...], int] = field(default_factory=dict)
    _descriptions: list[tuple[object, ...]] = field(default_factory=list)
    samples: list[tuple[int, int, float]] = field(default_factory=list)
    """The number of a series, a time and a value."""

    def series(
        self,
        service: str,
        name: str,
        unit: str,
        labels: dict[str, str],
        part: Part,
        reckoning: Reckoning = "cumulative",
        bound: float | None = None,
    ) -> int:
        key = (service, name, unit, frozenset(labels.items()), part, reckoning, bound)
        if key not in self._numbers:
            if len(self._numbers) == _MAX_RAW_SERIES:
                raise Problem("too_many_series", limit=f"{_MAX_RAW_SERIES:,}")
            self._numbers[key] = len(self._numbers)
            spelled, unit = spell(dict(sorted(labels.items()))), unit or unit_in_name(name)
            self._descriptions.append((service, name, unit, spelled, part, reckoning, bound, tells_of_failure(labels)))
        return self._numbers[key]

    def table(self) -> Table:
        described = pl.DataFrame(self._descriptions, schema=_SCHEMA, orient="row").with_row_index("series")
        samples = (
            pl.DataFrame(self.samples, {"series": pl.UInt32, "time": pl.Int64, "value": pl.Float64}, orient="row")
            .filter(pl.col("value").abs() < 1e100)
            .sort("series", "time", "value")
            .unique(["series", "time"], keep="last", maintain_order=True)
            .join(described, on="series", maintain_order="left")
        )
        is_gauge = pl.col("part") == "gauge"
        rates = _rates(samples.filter(~is_gauge))
        shown = [_gauges(samples.filter(is_gauge)), *_counters(rates), *_histograms(rates)]
        rows = pl.concat(frame.select("time", "service", "metric", "unit", "value") for frame in shown)
        return Table("metrics", rows.filter(pl.col("value").is_finite()).sort("time", "service", "metric"))


def _gauges(samples: pl.DataFrame) -> pl.DataFrame:
    several = pl.col("labels").n_unique().over(_INSTRUMENT) > 1
    is_share = _named(samples, "utili[sz]ation|ratio") & (pl.col("value").max().over(_INSTRUMENT) <= 1)
    is_share &= pl.col("unit") != "%"
    return samples.with_columns(
        metric=pl.col("name") + pl.when(several).then("labels").otherwise(pl.lit("")),
        unit=pl.when(is_share).then(pl.lit("%")).otherwise("unit"),
        value=pl.col("value") * pl.when(is_share).then(100).otherwise(1),
    )


def _rates(samples: pl.DataFrame) -> pl.DataFrame:
    """Per second, at times that an instrument's series share, since each instance reports at its own moment."""
    time, value = pl.col("time"), pl.col("value")
    # After a reset, a counter's new value is all that it has gained.
    gain = pl.when(value.diff() < 0).then(value).otherwise(value.diff())
    step = pl.col("gap").median().over(_INSTRUMENT).fill_null(1).cast(pl.Int64)
    first = time.min().over(_INSTRUMENT)
    return (
        samples.with_columns(gap=time.diff().over("series"), gain=gain.over("series"))
        .with_columns(
            value=pl.when(reckoning="cumulative").then(pl.col("gain") * 1000 / pl.col("gap")).otherwise(value),
            time=first + (time - first + step // 2) // step * step,
        )
        .drop_nulls("value")
        .group_by("series", *_MOMENT, "part", "bound", "failed")
        .agg(value.mean())
        .sort("series", "time")
    )


def _counters(rates: pl.DataFrame) -> list[pl.DataFrame]:
    value = pl.col("value")
    totals = (
        rates.filter(pl.col("part").is_in(["counter", "count"]))
        .group_by(*_MOMENT, "part")
        .agg(value.sum(), failures=value.filter("failed").sum(), has_outcome=pl.col("failed").is_not_null().any())
    )
    stems = {name: _DURATION_WORDS.sub("", name.removesuffix("_total")) for name in totals["name"].unique()}
    stem = pl.col("name").replace(stems)
    is_cpu_time = _named(totals, "cpu") & _named(totals, "seconds|time")
    return [
        totals.filter(part="counter").with_columns(
            metric="name",
            unit=pl.when(is_cpu_time).then(pl.lit("%")).otherwise(pl.lit("/s")),
            value=value * pl.when(is_cpu_time).then(100).otherwise(1),
        ),
        totals.filter(pl.col("name").is_in([name for name in stems if kind_of(name) == "latency"]), part="count")
        .with_columns(metric=(stem + " requests").str.strip_chars(), unit=pl.lit("/s"))
        .join(
            totals.filter(part="counter").select("service", metric=stem + " requests"), ["service", "metric"], "anti"
        ),
        totals.filter(pl.col("has_outcome").any().over(_INSTRUMENT), ~_named(totals, "errors?|fail\\w*"))
        .with_columns(
            metric=(stem + " errors").str.strip_chars(), unit=pl.lit("%"), value=100 * pl.col("failures") / value
        )
        .sort("part", "name")
        .unique(["service", "metric", "time"], keep="first"),
    ]


def _histograms(rates: pl.DataFrame) -> list[pl.DataFrame]:
    value, part, bound = pl.col("value"), pl.col("part"), pl.col("bound")
    means = (
        rates.filter(part.is_in(["sum", "count"]), (part == "sum").any().over(_INSTRUMENT))
        .group_by(_MOMENT)
        .agg(value=value.filter(part == "sum").sum() / value.filter(part == "count").sum())
        .with_columns(metric=pl.col("name") + " mean")
    )
    wanted = _QUANTILE * pl.col("all")
    within = pl.col("lower") + (bound - pl.col("lower")) * (wanted - pl.col("below")) / (value - pl.col("below"))
    quantiles = (
        rates.filter(part="bucket")
        .group_by(*_MOMENT, "bound")
        .agg(value.sum())
        .sort(*_MOMENT, "bound")
        .with_columns(
            all=value.max().over(_MOMENT),
            lower=bound.shift(fill_value=0).over(_MOMENT),
            below=value.shift(fill_value=0).over(_MOMENT),
        )
        .filter(value >= wanted, value > 0)
        .unique(_MOMENT, keep="first")
        .with_columns(metric=pl.col("name") + " p95", value=pl.when(bound == math.inf).then("lower").otherwise(within))
    )
    factor = pl.col("unit").replace_strict(MILLISECONDS, default=None, return_dtype=pl.Float64)
    in_ms = {"value": value * factor.fill_null(1), "unit": pl.when(factor > 0).then(pl.lit("ms")).otherwise("unit")}
    return [means.with_columns(**in_ms), quantiles.with_columns(**in_ms)]


def _named(rows: pl.DataFrame, words: str) -> pl.Expr:
    return pl.col("name").is_in([name for name in rows["name"].unique() if mentions(name, words)])
