"""Prometheus, and what shares its query API, such as Thanos, Mimir and VictoriaMetrics."""

import asyncio
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from midwatch.datasources import prometheus_evidence
from midwatch.datasources.client import MAX_BYTES, REQUEST_SECONDS, SourceFault, reading_answer
from midwatch.datasources.interface import Gathered, Source, Window
from midwatch.datasources.series import Result, parse_result


class Prometheus(Source):
    type = "prometheus"
    title = "Prometheus"
    signal = "metrics"
    example_url = "http://prometheus:9090"

    async def gather(self, window: Window) -> Gathered:
        return await prometheus_evidence.gather(self, window)

    async def instant(self, query: str, at_ms: int, *, max_bytes: int = MAX_BYTES) -> Result:
        return await self._evaluate("query", {"query": query, "time": at_ms / 1000}, max_bytes)

    async def range(
        self, query: str, start_ms: int, end_ms: int, step_ms: int, *, max_bytes: int = MAX_BYTES
    ) -> Result:
        """Prometheus refuses more than 11,000 steps."""
        form = {"query": query, "start": start_ms / 1000, "end": end_ms / 1000, "step": step_ms / 1000}
        return await self._evaluate("query_range", form, max_bytes)

    async def series(
        self, match: Sequence[str], start_ms: int, end_ms: int, *, max_bytes: int = MAX_BYTES
    ) -> list[dict[str, str]]:
        """The labels of the series that any of the selectors match."""
        answer = await self.client.post_form("/api/v1/series", _within(match, start_ms, end_ms), max_bytes=max_bytes)
        with reading_answer():
            return [dict(labels) for labels in answer["data"] or ()]

    async def label_names(self, start_ms: int, end_ms: int, match: Sequence[str] = ()) -> list[str]:
        return await self._strings("labels", _within(match, start_ms, end_ms))

    async def label_values(self, label: str, start_ms: int, end_ms: int, match: Sequence[str] = ()) -> list[str]:
        """Those of `__name__` are the metrics' names."""
        if not label.strip(".") or "/" in label:
            raise SourceFault(f"{label!r} is not a label's name.")
        return await self._strings(f"label/{quote(label)}/values", _within(match, start_ms, end_ms))

    async def metadata(self) -> dict[str, dict[str, str]]:
        """`type`, `help` and `unit` by metric family. Only scraped metrics have any, and some compatibles none."""
        answer = await self.client.get("/api/v1/metadata")
        with reading_answer():
            return {name: dict(entries[0]) for name, entries in (answer.get("data") or {}).items() if entries}

    async def _evaluate(self, endpoint: str, form: dict[str, Any], max_bytes: int) -> Result:
        form |= {"timeout": f"{REQUEST_SECONDS}s"}
        answer = await self.client.post_form(f"/api/v1/{endpoint}", form, max_bytes=max_bytes)
        return await asyncio.to_thread(parse_result, answer)

    async def _strings(self, endpoint: str, parameters: dict[str, Any]) -> list[str]:
        answer = await self.client.get(f"/api/v1/{endpoint}", parameters)
        with reading_answer():
            return [str(each) for each in answer["data"] or ()]


def _within(match: Sequence[str], start_ms: int, end_ms: int) -> dict[str, Any]:
    return {"match[]": list(match), "start": start_ms / 1000, "end": end_ms / 1000}


TYPES = [Prometheus]
