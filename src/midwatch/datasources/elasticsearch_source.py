"""Logs in Elasticsearch or OpenSearch. It calls `_search` and `_field_caps` alone, with bodies of its own making."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic import Field

from midwatch.datasources.charting import MAX_LINES, Samples, chart_of
from midwatch.datasources.client import REQUEST_SECONDS, SourceFault, reading_answer
from midwatch.datasources.interface import (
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
from midwatch.datasources.times import Period, length_text
from midwatch.text import shorten

SAMPLE_LINES = 8000
MAX_TERMS = 1000
CHART_POINTS = 60

# As Beats, Logstash, Fluent Bit and OpenTelemetry name them. In each document, an earlier one wins.
_USUAL_FIELDS = {
    "time": "@timestamp timestamp time",
    "service": "service.name resource.attributes.service.name resource.service.name serviceName service_name service "
    "app application kubernetes.labels.app kubernetes.container.name kubernetes.container_name container.name "
    "container_name",
    "level": "log.level level severity_text severityText severity.text severity loglevel",
    "message": "message msg body.text body log",
    "error": "error.stack_trace stack_trace error.message exception",
    "trace_id": "trace.id trace_id traceId",
    "span_id": "span.id span_id spanId",
}
_FIELD = Setting(pattern=r"[^\s,*]{1,200}", form="a field's name, with dots for nesting")

Json = dict[str, Any]


class SearchQuery(Arguments):
    query: Expression = Field(default="*", description="Such as level:error AND message:timeout")
    limit: LineLimit = 200
    group_by: Expression = Field(default="", description="A field to count by")


@dataclass(frozen=True)
class _Schema:
    roles: dict[str, list[str]]
    """The fields that the indices have for each."""
    exact: dict[str, str]
    """From a field to its form that holds whole values, if it has one."""

    @property
    def time(self) -> str:
        return self.roles["time"][0]


class Elasticsearch(Source):
    type = "elasticsearch"
    title = "Elasticsearch / OpenSearch"
    signal = "logs"
    example_url = "https://elasticsearch:9200"
    known_settings = {  # noqa: RUF012
        "index": Setting(
            "*", r"(?!\.+$|_)[\w.*,:+@-]{1,1000}", "names or patterns with commas between, such as logs-*"
        ),
        "time_field": _FIELD,
        "service_field": _FIELD,
        "level_field": _FIELD,
        "message_field": _FIELD,
        "filter": Setting(form="a Lucene query, such as env:prod"),
    }
    query_description = "Search logs with a Lucene query string, and count the matches over time, which is charted."
    query_arguments = SearchQuery

    async def discover(self, asked: Discovery, period: Period) -> Listing:
        if asked.what == "labels":
            fields = await self._fields(["*"])
            return Listing({name: ", ".join(types) for name, types in sorted(fields.items()) if name[0] != "_"})
        schema = await self._schema(asked.label)
        if asked.what == "services":
            names = [schema.exact[name] for name in schema.roles["service"] if name in schema.exact]
            notes = [f"By {', '.join(names)}." if names else "No keyword field names a service. Set its service field."]
        else:
            names, notes = ["_index" if asked.what == "names" else _exact(schema, asked.label)], []
        # A document counts under the first of the fields that it has.
        counts = {
            str(at): {"filter": _lacking(names[:at]), "aggs": {"terms": {"terms": {"field": name, "size": MAX_TERMS}}}}
            for at, name in enumerate(names)
        }
        answer = await self._search({"size": 0, "query": _matching(schema, period, asked.within), "aggs": counts})
        with reading_answer():
            found = [each["terms"] for each in answer.get("aggregations", {}).values()]
            totals: dict[str, int] = {}
            for bucket in (bucket for each in found for bucket in each["buckets"]):
                totals[_key(bucket)] = totals.get(_key(bucket), 0) + bucket["doc_count"]
            if any(each["sum_other_doc_count"] for each in found):
                notes.append(f"These are the commonest {MAX_TERMS:,}.")
            entries = {name: f"{totals[name]:,} lines" for name in sorted(totals, key=lambda name: -totals[name])}
            return Listing(entries, [*notes, *self._warnings(answer)])

    async def query(self, arguments: SearchQuery, asking: Asking) -> Answer:
        schema, period = await self._schema(arguments.group_by), asking.period
        step_ms = period.step_ms(CHART_POINTS)
        counts: Json = {"time": {"date_histogram": {"field": schema.time, "fixed_interval": f"{step_ms}ms"}}}
        if arguments.group_by:
            terms = {"field": _exact(schema, arguments.group_by), "size": MAX_LINES}
            counts["groups"] = {"terms": terms, "aggs": dict(counts)}
            counts["kinds"] = {"cardinality": {"field": terms["field"]}}
        body = {
            "size": arguments.limit,
            "query": _matching(schema, period, arguments.query),
            "sort": [{schema.time: {"order": "desc", "unmapped_type": "date"}}],
            "aggs": counts,
        }
        answer = await self._search(body | _with_times(schema))
        return await asyncio.to_thread(self._answer, answer, schema, arguments, asking, step_ms)

    @reading_answer()
    def _answer(self, answer: Any, schema: _Schema, arguments: SearchQuery, asking: Asking, step_ms: int) -> Answer:
        lines, total = _lines(answer, schema), answer["hits"]["total"]["value"]
        notes = self._warnings(answer)
        if not total:
            return log_answer([], asking, notes)
        if total > len(lines):
            notes.append(f"They are the newest of {total:,} that match.")
        counts = answer["aggregations"]
        overall = _counts(counts, asking.period, step_ms)
        per_step = " ".join(f"{count:.0f}" for _, count in overall)
        notes.append(f"Matches per {length_text(step_ms)} from {asking.time(overall[0][0])}: {per_step}")
        series, kinds = [("lines", overall)], 1
        if arguments.group_by and (groups := counts["groups"]["buckets"]):
            series = [(asking.brief(_key(each), 100), _counts(each, asking.period, step_ms)) for each in groups]
            kinds = max(counts["kinds"]["value"], len(groups))
            top = ", ".join(f"{asking.brief(_key(each), 60)} {each['doc_count']:,}" for each in groups)
            notes.append(f"By {arguments.group_by}, the top {len(groups)} of {kinds:,}: {top}")
        title = asking.brief(f"{arguments.query} | count per {length_text(step_ms)}", 500)
        return replace(log_answer(lines, asking, notes), chart=chart_of(title, series, kinds, asking.period, step_ms))

    async def gather(self, window: Window) -> Gathered:
        schema = await self._schema()
        if not schema.roles["message"]:
            return Gathered(notes=["None of the usual fields holds a message. Set its message field."])
        matching = _matching(schema, Period(window.start_ms, window.end_ms), self.settings["filter"])
        spellings = [spelling for word in TROUBLE_WORDS for spelling in (word, word.upper(), word.title())]
        searched = [*schema.roles["level"], *schema.roles["message"]]
        troubled = {"simple_query_string": {"query": " | ".join(spellings), "fields": searched, "lenient": True}}

        async def draw(trouble: bool, without: Sequence[str]) -> Sample:
            wanted = {
                "filter": [matching, *([troubled] if trouble else [])],
                "must_not": [*_of_services(schema, without), *([] if trouble else [troubled])],
            }
            # The highest of random scores are an even sample.
            chance = {"random_score": {"seed": 1, "field": "_seq_no"}, "boost_mode": "replace"}
            body = {
                "size": SAMPLE_LINES,
                "query": {"function_score": {"query": {"bool": wanted}, **chance}},
                "_source": [name for names in schema.roles.values() for name in names],
            }
            answer = await self._search(body | _with_times(schema))
            lines = await asyncio.to_thread(_lines, answer, schema)
            with reading_answer():
                total = answer["hits"]["total"]["value"]
                return Sample(lines, len(lines) / total if lines else 1.0, self._warnings(answer))

        return await gather_logs(draw, self.client.secrets, self.name)

    async def _fields(self, names: Sequence[str]) -> dict[str, Json]:
        """Each field's types, which may differ between indices."""
        answer = await self.client.get(f"/{self.settings['index']}/_field_caps", {"fields": ",".join(names)})
        with reading_answer():
            return {name: dict(types) for name, types in answer["fields"].items() if set(types) - {"object", "nested"}}

    async def _schema(self, *others: str) -> _Schema:
        usual = {role: self.settings.get(f"{role}_field") or names for role, names in _USUAL_FIELDS.items()}
        names = [*" ".join(usual.values()).split(), *filter(None, others)]
        fields = await self._fields([*names, *(f"{name}.keyword" for name in names)])
        roles = {role: [name for name in names.split() if name in fields] for role, names in usual.items()}
        roles["time"] = [name for name in roles["time"] if fields[name].keys() & {"date", "date_nanos"}]
        if not roles["time"]:
            raise SourceFault(
                f"No index of {self.settings['index']} has a date field called {' or '.join(usual['time'].split())}. "
                "Check its index and its time field."
            )
        with reading_answer():
            whole = {name for name, types in fields.items() if all(each["aggregatable"] for each in types.values())}
        return _Schema(roles, {name: form for name in names for form in (f"{name}.keyword", name) if form in whole})

    async def _search(self, body: Json) -> Any:
        limits = {"timeout": f"{REQUEST_SECONDS - 5}s", "track_total_hits": True}
        return await self.client.post_json(f"/{self.settings['index']}/_search", body | limits)

    def _warnings(self, answer: Any) -> list[str]:
        warnings = ["The search ran out of time, so some lines are missing."] if answer["timed_out"] else []
        if (shards := answer["_shards"])["failed"]:
            cause = next((str(each["reason"].get("reason")) for each in shards.get("failures", ())), "")
            warnings.append(f"{shards['failed']} of {shards['total']} shards failed: {self.client.clean(cause, 200)}")
        return warnings


def _exact(schema: _Schema, name: str) -> str:
    if name not in schema.exact:
        raise SourceFault(f"{shorten(name, 100)!r} is not a field of keywords or numbers, so it can't be counted by.")
    return schema.exact[name]


def _matching(schema: _Schema, period: Period, query: str) -> Json:
    within = {"range": {schema.time: {"gte": period.start_ms, "lt": period.end_ms, "format": "epoch_millis"}}}
    asked = [{"query_string": {"query": query, "default_operator": "AND"}}] if query.strip(" *") else []
    return {"bool": {"filter": [within, *asked]}}


def _lacking(names: Sequence[str]) -> Json:
    return {"bool": {"must_not": [{"exists": {"field": name}} for name in names]}}


def _of_services(schema: _Schema, services: Sequence[str]) -> list[Json]:
    names = schema.roles["service"]
    return [
        {"bool": {"filter": [{"terms": {schema.exact[name]: list(services)}}, _lacking(names[:at])]}}
        for at, name in enumerate(names)
        if services and name in schema.exact
    ]


def _with_times(schema: _Schema) -> Json:
    """A document has its time in whatever form it was sent."""
    return {"docvalue_fields": [{"field": schema.time, "format": "epoch_millis"}]}


def _key(bucket: Any) -> str:
    return str(bucket.get("key_as_string", bucket["key"]))


def _counts(holder: Any, period: Period, step_ms: int) -> Samples:
    counts = {bucket["key"]: float(bucket["doc_count"]) for bucket in holder["time"]["buckets"]}
    return [(time, counts.get(time, 0)) for time in range(period.start_ms // step_ms * step_ms, period.end_ms, step_ms)]


@reading_answer()
def _lines(answer: Any, schema: _Schema) -> list[LogLine]:
    lines = []
    for hit in answer["hits"]["hits"]:
        fields = flattened(hit.get("_source", {}))
        said = {role: first_of(fields, names) for role, names in schema.roles.items()}
        message = "\n".join(filter(None, [said["message"], said["error"]])) or json.dumps(fields, ensure_ascii=False)
        rest = {name: value for name, value in fields.items() if value != said["message"]}
        time_ms = float(hit["fields"][schema.time][0])
        lines.append(LogLine(time_ms, said["service"], said["level"], message, said["trace_id"], said["span_id"], rest))
    return lines


TYPES = [Elasticsearch]
