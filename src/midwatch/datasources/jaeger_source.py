"""Jaeger, through the JSON API that its own pages use."""

import asyncio
import json
import re
import shlex
from bisect import bisect
from collections import Counter
from dataclasses import replace
from typing import Any

from pydantic import Field

from midwatch.datasources.client import MAX_BYTES, SourceFault, TooLarge, reading_answer, together
from midwatch.datasources.evidence import until_stopped
from midwatch.datasources.interface import (
    Answer,
    Arguments,
    Asking,
    Discovery,
    Expression,
    Gathered,
    Listing,
    Source,
    Window,
)
from midwatch.datasources.spans import Span, Trace, search_answer, spans_file, trace_answer
from midwatch.datasources.times import Period, length_ms
from midwatch.ids import now_ms
from midwatch.text import shorten
from midwatch.tools.spec import ToolError

WHOLE_TRACES = 50
SLICES = 40
SLICE_TRACES = 15
SLICE_BYTES = 8 * 1024**2
MAX_SERVICES = 60
MAX_SAMPLED_SERVICES = 8
MAX_SPANS = 150_000
REPORTING_DELAY_MS = 10_000
"""Spans are sent in batches, so a younger trace may still lack some."""

# It traces the queries that it is sent, so they would look like a change.
_ITS_OWN = ("jaeger", "jaeger-query", "jaeger-all-in-one")


class TraceQuery(Arguments):
    trace_id: Expression = Field(default="", description="Shows that trace, whatever its time")
    service: Expression = ""
    operation: Expression = ""
    tags: Expression = Field(default="", description="Such as error=true http.status_code=500")
    min_duration: Expression = Field(default="", description="Such as 500ms")
    limit: int = Field(default=50, ge=1, le=1000)


class Jaeger(Source):
    type = "jaeger"
    title = "Jaeger"
    signal = "traces"
    example_url = "http://jaeger:16686"
    query_description = "Find the traces of a service, or show one trace as a tree."
    query_arguments = TraceQuery

    async def discover(self, asked: Discovery, period: Period) -> Listing:
        if asked.what == "services":
            return Listing.of(await self.services())
        if not asked.within:
            raise ToolError("Give a service as `within`.")
        if asked.what == "names":
            answer = await self.client.get("/api/operations", {"service": asked.within})
            with reading_answer():
                return Listing(dict(sorted((str(each["name"]), each["spanKind"]) for each in answer["data"] or ())))
        traces = await self.search(asked.within, period, WHOLE_TRACES)
        tags = [span.tags for trace in traces for span in trace if span.service == asked.within]
        if asked.what == "labels":
            found = {name for each in tags for name in each}
        else:
            found = {_tag_text(each[asked.label]) for each in tags if asked.label in each}
        return Listing.of(list(found), f"From {len(traces)} of its traces.")

    async def query(self, arguments: TraceQuery, asking: Asking) -> Answer:
        if trace_id := arguments.trace_id.strip():
            if not re.fullmatch("[0-9a-fA-F]{1,32}", trace_id):
                raise ToolError("A `trace_id` has up to 32 hexadecimal digits.")
            if not (found := await asyncio.to_thread(_traces, await self.client.get(f"/api/traces/{trace_id}"))):
                raise SourceFault("It has no such trace.")
            return await asyncio.to_thread(trace_answer, found[0], asking)
        if not arguments.service:
            raise ToolError("Give a `service` or a `trace_id`.")
        traces = await self.search(
            arguments.service,
            asking.period,
            arguments.limit,
            operation=arguments.operation,
            tags=_tags_asked(arguments.tags),
            minDuration=arguments.min_duration and f"{length_ms(arguments.min_duration)}ms",
        )
        notes = ["That is the limit, so there may be more."] if len(traces) >= arguments.limit else []
        return await asyncio.to_thread(search_answer, traces, asking, notes)

    async def gather(self, window: Window) -> Gathered:
        period = Period(window.start_ms, min(window.end_ms, now_ms() - REPORTING_DELAY_MS))
        services = sorted(
            set(await self.services()) - {*_ITS_OWN}, key=lambda name: (name not in window.services, name)
        )
        haul = _Haul(self, period, services)
        cause = await until_stopped(haul.fill())
        if not haul.traces:
            if cause:
                raise SourceFault(cause)
            return Gathered(notes=["It has no traces in this period."])
        notes = []
        if haul.sampled:
            notes.append(f"The traces of {_some(haul.sampled)} are a sample, taken evenly over the period.")
        if unread := [name for name in haul.pending if not haul.is_covered(name)]:
            notes.append(f"The traces of {_some(unread)} were not searched for. {cause or 'There are too many.'}")
        content = await asyncio.to_thread(spans_file, list(haul.traces.values()), self.client.secrets)
        return Gathered({"spans.csv": content}, notes)

    async def services(self) -> list[str]:
        answer = await self.client.get("/api/services")
        with reading_answer():
            return [str(name) for name in answer["data"] or ()]

    async def search(
        self, service: str, period: Period, limit: int, max_bytes: int = MAX_BYTES, **filters: str
    ) -> list[Trace]:
        microseconds = {"start": period.start_ms * 1000, "end": period.end_ms * 1000 - 1}
        asked = {"service": service, "limit": limit} | microseconds | filters
        return await asyncio.to_thread(_traces, await self.client.get("/api/traces", asked, max_bytes=max_bytes))


class _Haul:
    """A search is for one service. Each is read for the whole period or not at all, so no limit falls at a moment."""

    def __init__(self, source: Jaeger, period: Period, services: list[str]) -> None:
        self._source, self._period, self._slices = source, period, period.slices(SLICES)
        self._seen: set[tuple[str, int]] = set()
        self._slices_with: Counter[str] = Counter()
        self._spans = 0
        self.pending = services
        self.sampled: list[str] = []
        self.traces: dict[str, Trace] = {}

    def is_covered(self, service: str) -> bool:
        """It is in others' traces nearly throughout."""
        return self._slices_with[service] >= 0.9 * len(self._slices)

    async def fill(self) -> None:
        for service in self.pending[:MAX_SERVICES]:
            if self._spans >= MAX_SPANS or len(self.sampled) >= MAX_SAMPLED_SERVICES:
                return
            if not self.is_covered(service):
                self._keep(await self._read(service))
            self.pending.remove(service)

    async def _read(self, service: str) -> list[Trace]:
        try:
            newest = await self._source.search(service, self._period, WHOLE_TRACES)
            if len(newest) < WHOLE_TRACES:
                return newest
            return await self._sample(service, max(1, min(SLICE_TRACES, _affordable(newest) // len(self._slices))))
        except TooLarge:
            return await self._sample(service, 1)

    async def _sample(self, service: str, limit: int) -> list[Trace]:
        async def fetch(part: Period) -> list[Trace]:
            found = await self._source.search(service, part, limit, SLICE_BYTES)
            return [[replace(span, tags={}) for span in trace] for trace in found]

        slices = await together(map(fetch, self._slices))
        if any(len(found) >= limit for found in slices):
            self.sampled.append(service)
        return [trace for found in slices for trace in found]

    def _keep(self, traces: list[Trace]) -> None:
        for trace in traces:
            # A search also finds a long trace that began far earlier.
            if trace[0].trace_id not in self.traces and trace[0].time_ms >= self._period.start_ms:
                self.traces[trace[0].trace_id] = trace
                self._spans += len(trace)
                part = bisect(self._slices, trace[0].time_ms, key=lambda each: each.start_ms)
                new = {(span.service, part) for span in trace} - self._seen
                self._seen |= new
                self._slices_with.update(service for service, _ in new)


def _affordable(traces: list[Trace]) -> int:
    """How many of their size one service may have."""
    return MAX_SPANS // 3 * len(traces) // sum(map(len, traces))


def _some(names: list[str]) -> str:
    more = f" and {len(names) - 5:,} more" if len(names) > 5 else ""
    return ", ".join(shorten(name, 60) for name in names[:5]) + more


def _tags_asked(written: str) -> str:
    try:
        tags = dict(pair.split("=", 1) for pair in shlex.split(written))
    except ValueError:
        raise ToolError('Give `tags` as pairs with spaces between, such as error=true user="Ann Lee".') from None
    return json.dumps(tags) if tags else ""


def _tag_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


@reading_answer()
def _traces(answer: Any) -> list[Trace]:
    return [
        sorted((_span(span, trace["processes"]) for span in trace["spans"]), key=lambda span: span.time_ms)
        for trace in answer["data"] or ()
        if trace["spans"]
    ]


def _span(span: Any, processes: Any) -> Span:
    events = {each["key"]: each["value"] for event in span.get("logs") or () for each in event["fields"]}
    tags = {each["key"]: each["value"] for each in span.get("tags") or ()}
    parents = (
        each["spanID"]
        for each in span.get("references") or ()
        if each["refType"] == "CHILD_OF" and each["traceID"] == span["traceID"]
    )
    status = str(tags.get("http.response.status_code") or tags.get("http.status_code"))
    failed = tags.get("error") in (True, "true") or tags.get("otel.status_code") == "ERROR" or status.startswith("5")
    # What says why it failed comes first, since the rest may be cut.
    ordered = sorted((events | tags).items(), key=lambda tag: not re.search("error|exception|status", tag[0]))
    return Span(
        time_ms=span["startTime"] / 1000,
        trace_id=str(span["traceID"]),
        span_id=str(span["spanID"]),
        parent_id=str(next(parents, "")),
        service=str(processes[span["processID"]]["serviceName"]),
        operation=str(span["operationName"]),
        duration_ms=span["duration"] / 1000,
        failed=failed,
        tags=dict(ordered),
    )


TYPES = [Jaeger]
