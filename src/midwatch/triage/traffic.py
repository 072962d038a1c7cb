"""How much of the system's work each service does."""

import polars as pl

from midwatch.triage.metric_kinds import kind_of, mentions

_REQUEST_WORDS = "requests?|reqs?|rps|qps|tps|ops|throughput|workload|calls|请求"


def traffic_shares(metrics: pl.DataFrame) -> dict[str, float]:
    """Against the busiest service, from the request rate that most services report. Empty if there is none."""
    rates = [
        metric
        for metric in metrics["metric"].unique()
        if kind_of(metric) == "traffic" and mentions(metric, _REQUEST_WORDS) and not mentions(metric, "total|bytes")
    ]
    means = (
        metrics.filter(pl.col("metric").is_in(rates) & ~pl.col("baseline"))
        .group_by("metric", "service")
        .agg(pl.col("value").median().clip(0))
        .sort(pl.len().over("metric"), "metric", descending=True)
        .filter(pl.col("metric") == pl.col("metric").first())
    )
    shares = means.select("service", (pl.col("value") / pl.col("value").max()).fill_nan(1))
    return dict(shares.iter_rows())
