"""Traces from any source, and how the model is told of them."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from midwatch.datasources.evidence import csv_file
from midwatch.datasources.interface import Answer, Asking
from midwatch.datasources.times import iso

TRACES_SHOWN = 15
OPERATIONS_SHOWN = 20
SPANS_SHOWN = 80
DEEPEST_INDENT = 12

_COLUMNS = ("time", "trace_id", "span_id", "parent_id", "service", "operation", "duration_ms", "status")


@dataclass(frozen=True)
class Span:
    time_ms: float
    trace_id: str
    span_id: str
    parent_id: str
    service: str
    operation: str
    duration_ms: float
    failed: bool
    tags: Mapping[str, Any]
    """With the fields of its events."""

    @property
    def cells(self) -> tuple[object, ...]:
        ids = self.trace_id, self.span_id, self.parent_id
        time = iso(self.time_ms, precision="microseconds")
        return time, *ids, self.service, self.operation, self.duration_ms, "error" if self.failed else "ok"


Trace = list[Span]
"""In the order of their starts. It is never empty."""


def spans_file(traces: Sequence[Trace], secrets: Sequence[str]) -> bytes:
    ordered = sorted(traces, key=lambda trace: trace[0].time_ms)
    return csv_file(_COLUMNS, (span.cells for trace in ordered for span in trace), secrets)


def search_answer(traces: Sequence[Trace], asking: Asking, notes: Sequence[str]) -> Answer:
    text = [f"{len(traces):,} traces {asking.span}.", *notes]
    if not traces:
        return Answer("\n".join(text))
    by_operation: dict[str, list[Span]] = defaultdict(list)
    for span in (span for trace in traces for span in trace):
        by_operation[f"{span.service} {span.operation}"].append(span)
    costliest = sorted(by_operation.items(), key=lambda each: -sum(span.duration_ms for span in each[1]))
    text.append("Their operations that took most time in all:")
    for name, spans in costliest[:OPERATIONS_SHOWN]:
        durations = [span.duration_ms for span in spans]
        text.append(
            f"{asking.brief(name, 200)}: {len(spans):,} spans, {sum(span.failed for span in spans):,} failed, "
            f"median {median(durations):,.1f} ms, max {max(durations):,.1f} ms"
        )
    text.append("Those that failed, then the slowest:")
    worst = sorted(traces, key=lambda trace: (not any(span.failed for span in trace), -_length(trace)))
    text += [_headline(trace, asking) for trace in worst[:TRACES_SHOWN]]
    return Answer("\n".join(text), _as_json(traces), "jsonl")


def trace_answer(trace: Trace, asking: Asking) -> Answer:
    text = [_headline(trace, asking), "Each span, with its start in the trace and its duration:"]
    tree = list(_tree(trace))
    telling = sorted(range(len(tree)), key=lambda at: (not tree[at][1].failed, -tree[at][1].duration_ms))
    for depth, span in (tree[at] for at in sorted(telling[:SPANS_SHOWN])):
        timing = f"+{span.time_ms - trace[0].time_ms:,.1f} ms, {span.duration_ms:,.1f} ms"
        failure = f" FAILED {asking.brief(json.dumps(span.tags, ensure_ascii=False), 300)}" if span.failed else ""
        name = asking.brief(f"{span.service} {span.operation}", 160)
        text.append(f"{'  ' * min(depth, DEEPEST_INDENT)}{name}: {timing}{failure}")
    if len(tree) > SPANS_SHOWN:
        text.append(f"The {len(tree) - SPANS_SHOWN:,} shortest are left out.")
    return Answer("\n".join(text), _as_json([trace]), "jsonl")


def _length(trace: Trace) -> float:
    return max(span.time_ms + span.duration_ms for span in trace) - trace[0].time_ms


def _headline(trace: Trace, asking: Asking) -> str:
    root = next((span for span in trace if not span.parent_id), trace[0])
    failed = ", ".join(sorted({span.service for span in trace if span.failed}))
    words = f"{root.trace_id} {asking.time(root.time_ms)} {root.service} {root.operation}"
    return f"{asking.brief(words, 250)}: {_length(trace):,.1f} ms, {len(trace):,} spans" + (
        f", failed in {asking.brief(failed, 200)}" if failed else ""
    )


def _tree(trace: Trace) -> Iterator[tuple[int, Span]]:
    """Every span once, with its depth, even if its parent is missing or its parents form a loop."""
    children: dict[str, list[Span]] = defaultdict(list)
    for span in trace:
        children[span.parent_id].append(span)
    ids, seen = {span.span_id for span in trace}, set()
    pending = [(0, span) for span in sorted(trace, key=lambda span: span.parent_id in ids)][::-1]
    while pending:
        depth, span = pending.pop()
        if id(span) not in seen:
            seen.add(id(span))
            yield depth, span
            pending += [(depth + 1, child) for child in reversed(children.pop(span.span_id, []))]


def _as_json(traces: Sequence[Trace]) -> str:
    records = (dict(zip(_COLUMNS, span.cells, strict=True), tags=span.tags) for trace in traces for span in trace)
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
