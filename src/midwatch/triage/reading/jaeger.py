"""Reads traces as Jaeger's /api/traces and its "Download JSON" give them. Its times are in microseconds."""

from collections.abc import Iterable
from typing import Any

from midwatch.triage.reading.labels import tells_of_failure
from midwatch.triage.telemetry import Table, table_of


def read_jaeger(documents: Iterable[Any], title: str) -> list[Table]:
    traces = (trace for document in documents for trace in document.get("data", [document]) or [])
    return [table_of("spans", [_span(span, trace, title) for trace in traces for span in trace["spans"] or []])]


def _span(span: Any, trace: Any, title: str) -> tuple[object, ...]:
    process = span.get("process") or trace["processes"].get(span["processID"], {})
    references = sorted(span.get("references") or [], key=lambda reference: reference["refType"] != "CHILD_OF")
    parents = [reference["spanID"] for reference in references if reference["traceID"] == span["traceID"]]
    return (
        int(span["startTime"]) // 1000,
        str(process.get("serviceName") or title),
        str(span["traceID"]),
        str(span["spanID"]),
        str(parents[0]) if parents else None,
        str(span.get("operationName") or "request"),
        float(span["duration"]) / 1000,
        bool(tells_of_failure({tag["key"]: str(tag.get("value")) for tag in span.get("tags") or []})),
    )
