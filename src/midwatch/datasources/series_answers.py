"""Time series as the model reads them, as a file and as a chart."""

import asyncio
import json
import math

from midwatch.datasources.charting import chart_of, label_text
from midwatch.datasources.interface import Answer, Asking
from midwatch.datasources.series import Result, Series
from midwatch.datasources.times import Period, length_ms, length_text
from midwatch.tools.spec import ToolError

USUAL_POINTS = 120
MAX_STEPS = 11_000
SERIES_SHOWN = 15
VALUES_SHOWN = 60
"""Of an instant query."""
POINTS_SHOWN = 16
LABELS_LENGTH = 300


def step_of(written: str, period: Period) -> int:
    step_ms = length_ms(written) if written else period.step_ms(USUAL_POINTS)
    if period.length_ms > step_ms * MAX_STEPS:
        raise ToolError(f"That step gives over {MAX_STEPS:,} points. Give a longer one, or none.")
    return step_ms


async def series_answer(query: str, result: Result, asking: Asking, step_ms: int = 0) -> Answer:
    """An instant query has no step."""
    return await asyncio.to_thread(_answer, query, result, asking, step_ms)


def _answer(query: str, result: Result, asking: Asking, step_ms: int) -> Answer:
    when = f"{asking.span}, every {length_text(step_ms)}" if step_ms else f"at {asking.time(asking.period.end_ms)}"
    warnings = [f"Warning: {asking.brief(warning, 300)}" for warning in result.warnings[:5]]
    if not (ranked := sorted((each for each in result.series if each.samples), key=_peak, reverse=True)):
        return Answer("\n".join([f"No series {when}.", *warnings]))
    longest = max(len(each.samples) for each in ranked)
    shown = ranked[: VALUES_SHOWN if longest == 1 and not step_ms else SERIES_SHOWN]
    common = _common_labels(ranked) if len(ranked) > 1 else {}
    names = [label_text({key: value for key, value in each.labels.items() if key not in common}) for each in shown]
    labels = [asking.brief(name, LABELS_LENGTH) or "value" for name in names]
    text = [f"{len(ranked):,} series {when}.", *warnings]
    if common:
        text.append(f"All have {asking.brief(label_text(common), 1000)}.")
    if len(shown) < len(ranked):
        text.append(f"The {len(shown)} with the largest values:")
    for label, each in zip(labels, shown, strict=True):
        is_value = len(each.samples) == 1 and not step_ms
        text.append(f"{label}: {_number(each.samples[0][1]) if is_value else _course(each, asking)}")
    is_cut = len(shown) < len(ranked) or longest > POINTS_SHOWN or max(map(len, names)) > LABELS_LENGTH
    lines = [(label, each.samples) for label, each in zip(labels, shown, strict=True)]
    chart = chart_of(asking.brief(query, 500), lines, len(ranked), asking.period, step_ms)
    return Answer("\n".join(text), _as_json(ranked) if is_cut else "", "json", chart)


def _peak(series: Series) -> float:
    return max((abs(value) for _, value in series.samples if math.isfinite(value)), default=-1)


def _common_labels(series: list[Series]) -> dict[str, str]:
    first = series[0].labels
    return {key: value for key, value in first.items() if all(each.labels.get(key) == value for each in series)}


def _course(series: Series, asking: Asking) -> str:
    samples = series.samples
    finite = [sample for sample in samples if math.isfinite(sample[1])]
    facts = [f"{len(samples):,} samples from {asking.time(samples[0][0])} to {asking.time(samples[-1][0])}"]
    if len(finite) < len(samples):
        facts.append(f"{len(samples) - len(finite):,} of them NaN or infinite")
    if finite:
        (low_at, low), (high_at, high) = (pick(finite, key=lambda sample: sample[1]) for pick in (min, max))
        facts.append(f"min {_number(low)} at {asking.time(low_at)}, max {_number(high)} at {asking.time(high_at)}")
    count = min(len(samples), POINTS_SHOWN)
    picked = [samples[round(index * (len(samples) - 1) / max(1, count - 1))] for index in range(count)]
    kind = "values" if count == len(samples) else "evenly picked values"
    return f"{', '.join(facts)}\n  {kind}: {' '.join(_number(value) for _, value in picked)}"


def _number(value: float) -> str:
    """A counter or a Unix time keeps all its digits."""
    return _exact(value) if not math.isfinite(value) else f"{value:.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.5g}"


def _exact(value: float) -> str:
    written = repr(value)
    return {"nan": "NaN", "inf": "+Inf", "-inf": "-Inf"}.get(written) or written.removesuffix(".0")


def _as_json(series: list[Series]) -> str:
    """As Prometheus gives it, with values as strings since JSON has no NaN. A series a line, for grep."""
    entries = (
        {"metric": each.labels, "values": [(time / 1000, _exact(value)) for time, value in each.samples]}
        for each in series
    )
    return (
        "[\n" + ",\n".join(json.dumps(entry, ensure_ascii=False, separators=(",", ":")) for entry in entries) + "\n]\n"
    )
