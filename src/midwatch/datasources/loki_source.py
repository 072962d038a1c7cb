"""Grafana Loki."""

import asyncio
import json
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic import Field

from midwatch.datasources.charting import label_text
from midwatch.datasources.client import path_segment, reading_answer, together
from midwatch.datasources.interface import (
    SERVICE_LABELS,
    Answer,
    Arguments,
    Asking,
    Discovery,
    Expression,
    Gathered,
    Listing,
    Setting,
    Source,
    Window,
)
from midwatch.datasources.log_lines import LineLimit, LogLine, first_of, flattened, log_answer
from midwatch.datasources.log_sampling import TROUBLE_WORDS, Sample, gather_logs
from midwatch.datasources.series import parse_result
from midwatch.datasources.series_answers import series_answer, step_of
from midwatch.datasources.times import Period
from midwatch.tools.spec import ToolError
from midwatch.triage.reading.fields import find_roles

WHOLE_LINES = 1000
SLICES = 60
SLICE_LINES = 300

_LEVEL_LABELS = ("level", "severity_text", "severity", "detected_level")
_UNNAMED = "unknown_service"  # what Loki 3 calls a stream whose service it can't tell
_NO_SERVICE = f"It has none of the labels {', '.join(SERVICE_LABELS)} in this period. Set its service label."


class LogQuery(Arguments):
    query: Expression = Field(min_length=1)
    limit: LineLimit = 200
    step: Expression = Field(default="", description="Of a metric query. Default: fits the period")


class Loki(Source):
    type = "loki"
    title = "Loki"
    signal = "logs"
    example_url = "http://loki:3100"
    known_settings = {  # noqa: RUF012
        "service_label": Setting(pattern=r"[a-zA-Z_][a-zA-Z0-9_]*", form="a label's name, such as app"),
        "selector": Setting(pattern=r"\{.*\S.*\}", form='a stream selector, such as {namespace="shop"}'),
    }
    query_description = "Run LogQL over a period: lines, or a metric query, which the user sees as a chart."
    query_arguments = LogQuery

    async def discover(self, asked: Discovery, period: Period) -> Listing:
        if asked.what == "labels":
            return Listing.of(await self._strings("labels", period, asked.within))
        if asked.what == "values":
            return Listing.of(await self._values(asked.label, period, asked.within))
        if asked.what == "services":
            label, services = await self._services(period, asked.within)
            return Listing.of(services, f"By the label {label}." if label else _NO_SERVICE)
        if not asked.within:
            raise ToolError('To list streams, give a selector as `within`, such as {app="shop"}.')
        answer = await self._get("series", period, {"match[]": asked.within})
        with reading_answer():
            return Listing.of([f"{{{label_text(labels)}}}" for labels in _data(answer)])

    async def query(self, arguments: LogQuery, asking: Asking) -> Answer:
        step_ms = step_of(arguments.step, asking.period)
        asked = {"query": arguments.query, "limit": arguments.limit, "step": step_ms / 1000, "direction": "backward"}
        answer = await self._get("query_range", asking.period, asked)
        with reading_answer():
            is_log = answer["data"]["resultType"] == "streams"
        if not is_log:
            return await series_answer(arguments.query, await asyncio.to_thread(parse_result, answer), asking, step_ms)
        lines = await asyncio.to_thread(_lines, answer, self.settings["service_label"])
        notes = _warnings(answer)
        if len(lines) >= arguments.limit:
            oldest = asking.time(min(line.time_ms for line in lines))
            notes.append(f"That is the limit, so lines before {oldest} were not fetched. count_over_time counts all.")
        return await asyncio.to_thread(log_answer, lines, asking, notes)

    async def gather(self, window: Window) -> Gathered:
        period, selector = Period(window.start_ms, window.end_ms), self.settings["selector"]
        label, _ = await self._services(period, selector)
        if not label:
            return Gathered(notes=[_NO_SERVICE])

        async def draw(trouble: bool, without: Sequence[str]) -> Sample:
            others = [f"{label}!={json.dumps(service, ensure_ascii=False)}" for service in without]
            matchers = ", ".join(filter(None, [f'{label}=~".+"', selector[1:-1].strip(" ,"), *others]))
            query = f'{{{matchers}}} {"|~" if trouble else "!~"} "(?i){"|".join(TROUBLE_WORDS)}"'
            return await self._sample(query, period, label)

        return await gather_logs(draw, self.client.secrets, self.name)

    async def _sample(self, query: str, period: Period, label: str) -> Sample:
        """Loki can only give the first or the last lines of a period, so this takes the same part of each slice."""
        warnings: set[str] = set()

        async def fetch(part: Period, limit: int, direction: str) -> list[LogLine]:
            answer = await self._get("query_range", part, {"query": query, "limit": limit, "direction": direction})
            lines = await asyncio.to_thread(_lines, answer, label)
            warnings.update(map(self.client.clean, _warnings(answer)))
            return await asyncio.to_thread(lambda: [_understood(line) for line in lines])

        newest = await fetch(period, WHOLE_LINES, "backward")
        if len(newest) < WHOLE_LINES:
            return Sample(newest, warnings=sorted(warnings))
        # The sample spans the same time as the log. If it began later or ended on a run of lines, that would be a rise.
        last = max(newest, key=lambda line: line.time_ms)
        first = next(iter(await fetch(period, 1, "forward")), last)
        slices = Period(math.floor(first.time_ms), math.floor(last.time_ms) + 1).slices(SLICES)
        fetched = list(zip(slices, await together(fetch(part, SLICE_LINES, "forward") for part in slices), strict=True))
        reached = [
            max(line.time_ms for line in lines) - part.start_ms for part, lines in fetched if len(lines) >= SLICE_LINES
        ]
        kept_ms = min(reached, default=math.inf)
        kept = [line for part, lines in fetched for line in lines if line.time_ms - part.start_ms <= kept_ms]
        share = min(max(kept_ms, 1) / slices[0].length_ms, 0.99) if reached else 1.0
        return Sample(kept + [line for line in (first, last) if line not in kept], share, sorted(warnings))

    async def _services(self, period: Period, selector: str) -> tuple[str, list[str]]:
        if label := self.settings["service_label"]:
            return label, await self._values(label, period, selector)
        labels = await self._strings("labels", period)
        for label in SERVICE_LABELS:
            if label in labels and set(values := await self._values(label, period, selector)) - {_UNNAMED}:
                return label, values
        return "", []

    async def _values(self, label: str, period: Period, selector: str) -> list[str]:
        return await self._strings(f"label/{path_segment(label)}/values", period, selector)

    async def _strings(self, endpoint: str, period: Period, selector: str = "") -> list[str]:
        answer = await self._get(endpoint, period, {"query": selector})
        with reading_answer():
            return [str(each) for each in _data(answer)]

    async def _get(self, endpoint: str, period: Period, parameters: dict[str, Any]) -> Any:
        nanoseconds = {"start": period.start_ms * 10**6, "end": period.end_ms * 10**6}
        return await self.client.get(f"/loki/api/v1/{endpoint}", parameters | nanoseconds)


def _data(answer: Any) -> list[Any]:
    """An empty list is left out."""
    return list(answer.get("data") or ()) if answer["status"] == "success" else answer["data"]


def _warnings(answer: Any) -> list[str]:
    return [str(warning) for warning in answer.get("warnings") or ()][:5]


@reading_answer()
def _lines(answer: Any, service_label: str) -> list[LogLine]:
    lines = []
    for stream in answer["data"]["result"] or ():
        labels = stream["stream"]
        named = {name: value for name, value in labels.items() if value not in (_UNNAMED, "unknown")}
        service = str(labels.get(service_label, "")) if service_label else first_of(named, SERVICE_LABELS)
        level = first_of(named, _LEVEL_LABELS)
        ids = first_of(labels, ["trace_id"]), first_of(labels, ["span_id"])
        lines += [
            LogLine(int(time) // 1000 / 1000, service, level, str(text), *ids, labels)
            for time, text, *_ in stream["values"]
        ]
    return lines


def _understood(line: LogLine) -> LogLine:
    """With the message and the level that a line of JSON holds."""
    try:
        fields = flattened(json.loads(line.message)) if re.match(r"\s*\{", line.message) else {}
    except (ValueError, RecursionError):
        return line
    said = {role: first_of(fields, [name]) for role, name in find_roles(fields).items()}
    if not said.get("message"):
        return line
    status = f" status={said['status']}" if said.get("status") else ""
    return replace(
        line,
        level=said.get("level") or line.level,
        message=": ".join(filter(None, [said["message"], said.get("error")])) + status,
        trace_id=said.get("trace_id") or line.trace_id,
        span_id=said.get("span_id") or line.span_id,
    )


TYPES = [Loki]
