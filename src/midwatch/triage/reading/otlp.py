"""Reads OpenTelemetry's JSON: traces, logs and metrics. Times are in nanoseconds, and a zero field may be absent."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate
from typing import Any

import polars as pl

from midwatch.triage.reading.instruments import Instruments, Part, Reckoning
from midwatch.triage.reading.labels import tells_of_failure
from midwatch.triage.reading.severity import find_severity
from midwatch.triage.telemetry import Severity, Table, table_of

_Row = tuple[object, ...]

_LINE_LENGTH_KEPT = 1000
_UNITS = {"1": "", "By": "B", "MiBy": "MiB"}
_DELTA = (1, "AGGREGATION_TEMPORALITY_DELTA")
_SPAN_ERROR = (2, "STATUS_CODE_ERROR")
_LEVELS = ("trace", "debug", "info", "warn", "error", "fatal")
"""Each has four severity numbers, from 1."""
_NO_RECORDED_VALUE = 1
_INSTANCE = ("service.instance.id", "k8s.pod.name", "host.name", "process.pid")
_SERVICE = ("service.name", "k8s.deployment.name", "k8s.container.name", "container.name", "host.name")


def read_otlp(documents: Iterable[Any], title: str) -> list[Table]:
    spans: list[_Row] = []
    logs: list[_Row] = []
    levels: list[str | None] = []
    instruments = Instruments()
    for whole in documents:
        # Jaeger's /api/v3 wraps its answer, and Tempo calls the list "batches".
        document = whole.get("result") or whole.get("trace") or whole
        resource_spans = document.get("resourceSpans") or document.get("batches")
        for service, _, span in _items(resource_spans, "scopeSpans", "spans", title):
            spans.append(_span(service, span))
        for service, _, record in _items(document.get("resourceLogs"), "scopeLogs", "logRecords", title):
            logs.append(_log(service, record))
            levels.append(_level(record))
        for service, instance, metric in _items(document.get("resourceMetrics"), "scopeMetrics", "metrics", title):
            _add_metric(instruments, service, instance, metric)
    lines = table_of("logs", logs)
    graded = lines.rows.with_columns(severity=find_severity(lines.rows["message"], pl.Series(levels, dtype=pl.String)))
    return [_timed(table) for table in (table_of("spans", spans), Table("logs", graded), instruments.table())]


def _timed(table: Table) -> Table:
    rows = table.rows.filter(pl.col("time") > 0)
    return replace(table, rows=rows, left_out=table.rows.height - rows.height)


def _items(resources: Any, scopes: str, items: str, title: str) -> Iterator[tuple[str, dict[str, str], Any]]:
    for resource in resources or []:
        attributes = _attributes(resource.get("resource") or {})
        service = next((attributes[key] for key in _SERVICE if attributes.get(key)), title)
        instance = {key: attributes[key] for key in _INSTANCE if key in attributes}
        for scope in resource.get(scopes) or []:
            for item in scope.get(items) or []:
                yield service, instance, item


def _attributes(holder: Any) -> dict[str, str]:
    return {pair["key"]: _text(pair.get("value")) for pair in holder.get("attributes") or []}


def _text(value: Any) -> str:
    if not value:
        return ""
    if "kvlistValue" in value:
        pairs = value["kvlistValue"].get("values") or []
        return " ".join(f"{pair['key']}={json.dumps(_text(pair.get('value')), ensure_ascii=False)}" for pair in pairs)
    if "arrayValue" in value:
        return " ".join(_text(item) for item in value["arrayValue"].get("values") or [])
    return str(next(iter(value.values())))


def _milliseconds(nanoseconds: Any) -> int:
    return int(nanoseconds or 0) // 1_000_000


def _span(service: str, span: Any) -> _Row:
    start, end = int(span.get("startTimeUnixNano") or 0), int(span.get("endTimeUnixNano") or 0)
    return (
        _milliseconds(start),
        service,
        str(span["traceId"]).lower(),
        str(span["spanId"]).lower(),
        str(span.get("parentSpanId") or "").lower() or None,
        str(span.get("name") or "request"),
        max(end - start, 0) / 1e6,
        (span.get("status") or {}).get("code") in _SPAN_ERROR or bool(tells_of_failure(_attributes(span))),
    )


def _log(service: str, record: Any) -> _Row:
    attributes = _attributes(record)
    parts = (_text(record.get("body")), attributes.get("exception.type"), attributes.get("exception.message"))
    message = (": ".join(filter(None, parts)) or str(record.get("eventName") or ""))[:_LINE_LENGTH_KEPT]
    time = _milliseconds(record.get("timeUnixNano")) or _milliseconds(record.get("observedTimeUnixNano"))
    trace_id, span_id = (str(record.get(key) or "").lower() or None for key in ("traceId", "spanId"))
    return time, service, trace_id, span_id, int(Severity.INFO), message, message


def _level(record: Any) -> str | None:
    number = record.get("severityNumber")
    if isinstance(number, int) and 0 < number <= 4 * len(_LEVELS):
        return _LEVELS[(number - 1) // 4]
    named = re.fullmatch(r"SEVERITY_NUMBER_(?!UNSPECIFIED)([A-Z]+)\d?", str(number))
    return named[1] if named else str(record.get("severityText") or "") or None


def _add_metric(instruments: Instruments, service: str, instance: dict[str, str], metric: Any) -> None:
    unit = str(metric.get("unit") or "")
    name, unit = str(metric["name"]), "" if unit.startswith("{") else _UNITS.get(unit, unit)
    for form in ("gauge", "sum", "histogram", "exponentialHistogram", "summary"):
        data = metric.get(form) or {}
        is_delta = data.get("aggregationTemporality") in _DELTA
        for point in data.get("dataPoints") or []:
            labels = instance | _attributes(point)
            time, start = _milliseconds(point.get("timeUnixNano")), _milliseconds(point.get("startTimeUnixNano"))
            is_idle = "idle" in (labels.get("state"), labels.get("cpu.mode")) and "cpu" in name
            if int(point.get("flags") or 0) & _NO_RECORDED_VALUE or is_idle:
                continue
            seconds = (time - start) / 1000 if is_delta and 0 < start < time else 1
            for part, bound, value in _parts(form, point, counts=is_delta or bool(data.get("isMonotonic"))):
                reckoning: Reckoning = "per_second" if is_delta else "cumulative"
                number = instruments.series(service, name, unit, labels, part, reckoning, bound)
                instruments.samples.append((number, time, value / seconds))


def _parts(form: str, point: Any, *, counts: bool) -> Iterator[tuple[Part, float | None, float]]:
    if form in ("gauge", "sum"):
        yield "counter" if counts else "gauge", None, float(point.get("asDouble", point.get("asInt", math.nan)))
        return
    yield "count", None, float(point.get("count") or 0)
    if "sum" in point:
        yield "sum", None, float(point["sum"])
    # OTLP counts what lies between two bounds, and gives no bound for the last bucket.
    bounds = [*map(float, point.get("explicitBounds") or []), math.inf]
    if len(bounds) > 1:
        for bound, total in zip(bounds, accumulate(map(float, point.get("bucketCounts") or [])), strict=False):
            yield "bucket", bound, total
