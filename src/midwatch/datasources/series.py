"""Time series in the form that Prometheus's API gives them, which Loki's shares."""

from dataclasses import dataclass, field
from typing import Any

from midwatch.datasources.client import reading_answer


@dataclass(frozen=True)
class Series:
    labels: dict[str, str]
    samples: list[tuple[int, float]]
    """Unix milliseconds, ascending, and a value that may be NaN or infinite. An instant query gives one."""


@dataclass(frozen=True)
class Result:
    series: list[Series]
    warnings: list[str] = field(default_factory=list)


@reading_answer()
def parse_result(answer: Any) -> Result:
    data, warnings = answer["data"], [str(each) for each in answer.get("warnings") or ()]
    if data["resultType"] == "string":
        return Result([], ["The result is a string, which has no samples."])
    entries = [{"value": data["result"]}] if data["resultType"] == "scalar" else data["result"] or []
    if any("histogram" in entry or "histograms" in entry for entry in entries):
        warnings.append("Native histograms are left out. Wrap them in histogram_quantile or histogram_count.")
    if answer.get("isPartial"):  # VictoriaMetrics
        warnings.append("Some of the source's nodes gave no answer.")
    return Result([_series(entry) for entry in entries], warnings)


def _series(entry: Any) -> Series:
    pairs = [entry["value"]] if "value" in entry else entry.get("values", ())
    labels = {str(name): str(value) for name, value in (entry.get("metric") or {}).items()}
    return Series(labels, [(round(float(time) * 1000), float(value)) for time, value in pairs])
