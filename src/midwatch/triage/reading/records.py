"""Tells from a table's fields whether it holds metrics, logs, spans, calls or changes, and converts it."""

from dataclasses import dataclass

import polars as pl

from midwatch.triage.reading.clock import Clock
from midwatch.triage.reading.fields import duration_unit, find_roles
from midwatch.triage.reading.quantities import MILLISECONDS, read_quantities
from midwatch.triage.reading.series_names import split_series_names
from midwatch.triage.reading.severity import find_severity
from midwatch.triage.telemetry import MAX_SERIES, Kind, Table
from midwatch.triage.wording import Problem, one_line

_MAX_LABELS = 5
_FAILED = r"(?i)^(?:true|yes|error|status_code_error|failed|5[0-9]{2})$"
_GAP = r"(?i)^\s*(?:[-–—]*|[-+]?(?:nan|inf|infinity|∞)|null|none|nil|undefined|#?n/?a|no data)\s*$"
_NO_PARENT = r"(?i)^(?:0+|root|null|none|nan|n/a|-)$"


@dataclass(frozen=True)
class Records:
    """Rows of text under the names that the file gives them."""

    cells: pl.DataFrame
    lines: pl.Series | None = None
    """Each row as the file has it, where that says more than its message."""
    comma_may_be_decimal: bool = False
    left_out: int = 0


def interpret(records: Records, title: str, clock: Clock) -> Table:
    if records.cells.is_empty():
        raise Problem("no_rows")
    fields = _Fields(records, title)
    if fields.has("caller", "callee") and not fields.has("time"):
        calls = pl.DataFrame({"caller": fields["caller"], "callee": fields["callee"]})
        return _complete("calls", calls, ["caller", "callee"], records)
    times = _read_times(fields, clock)
    if _lists_changes(fields):
        changes = pl.DataFrame({"time": times, "service": fields["service"].fill_null(""), "change": fields["change"]})
        return _complete("changes", changes, ["time", "change"], records)
    if fields.has("duration") and (fields.has("span_id") or fields.has("trace_id", "id")) and not fields.has("message"):
        return _complete("spans", _spans(fields, times), ["time", "duration_ms"], records)
    if fields.has("value") and (fields.has("metric") or fields.has("name")):
        return _metrics_table(_long_metrics(fields, times), times, records)
    # A table of metrics may have a column for the odd remark, such as "deploy".
    if fields["message"].count() * 2 > len(times) or fields.has("status", "path"):
        return _complete("logs", _logs(fields, times), ["time", "message"], records)
    return _metrics_table(_wide_metrics(fields, times), times, records)


class _Fields:
    def __init__(self, records: Records, title: str) -> None:
        self.records = records
        self.title = title
        self.names = find_roles(records.cells.columns)

    def has(self, *roles: str) -> bool:
        return all(role in self.names for role in roles)

    def __getitem__(self, role: str) -> pl.Series:
        if role not in self.names:
            return pl.repeat(None, self.records.cells.height, dtype=pl.String, eager=True)
        return self.records.cells[self.names[role]].str.strip_chars().replace("", None)

    def services(self) -> pl.Series:
        return self["service"].fill_null(self["host"]).fill_null(self.title)

    def quantities(self, texts: pl.Series) -> pl.DataFrame:
        return read_quantities(texts, comma_may_be_decimal=self.records.comma_may_be_decimal)


def _lists_changes(fields: _Fields) -> bool:
    """Not a log with a field of that name, nor metrics with the odd remark or with a column of differences."""
    changes = fields["change"]
    if fields.has("message") or fields.has("value") or changes.count() * 2 <= len(changes):
        return False
    return fields.quantities(changes.drop_nulls())["value"].null_count() > 0


def _read_times(fields: _Fields, clock: Clock) -> pl.Series:
    if not fields.has("time") and not fields.has("date"):
        raise Problem("unknown_fields")
    texts = fields["time"].fill_null(fields["date"])
    if fields.has("time", "date") and texts.str.contains(r"^[0-9]{1,2}:").any():
        texts = fields["date"] + " " + texts
    times = clock.read(texts)
    unread = texts.filter(times.is_null()).drop_nulls()
    if len(unread) > times.count() or not times.count():
        raise Problem("unreadable_times", example=one_line(unread[0], 40)) if len(unread) else Problem("no_times")
    return times


def _complete(kind: Kind, rows: pl.DataFrame, required: list[str], records: Records) -> Table:
    usable = rows.drop_nulls(required)
    if usable.is_empty():
        first, second = required
        raise Problem("no_numbers") if kind == "spans" else Problem("no_whole_rows", first=first, second=second)
    return Table(kind, usable, records.left_out + rows.height - usable.height)


def _metrics_table(samples: pl.DataFrame, times: pl.Series, records: Records) -> Table:
    # An empty cell is an ordinary gap in a series, so only rows with no time count as left out.
    usable = samples.drop_nulls(["time", "metric", "value"])
    if usable.is_empty():
        raise Problem("no_numbers")
    unread = samples.filter(pl.col("time").is_not_null(), pl.col("value").is_null())["text"]
    unread = unread.filter(~unread.str.contains(_GAP))
    not_numbers = (len(unread), one_line(unread[0], 40)) if len(unread) else None
    return Table("metrics", usable.drop("text"), records.left_out + times.null_count(), not_numbers)


def _long_metrics(fields: _Fields, times: pl.Series) -> pl.DataFrame:
    names = fields["metric"].fill_null(fields["name"])
    texts = fields["value"]
    samples = fields.quantities(texts).with_columns(text=texts, time=times, service=fields.services(), metric=names)
    if fields.has("unit"):
        samples = samples.with_columns(unit=fields["unit"].fill_null(samples["unit"]))
    owner = fields.names.get("service") or fields.names.get("host")
    if labels := _labels(fields, samples.select("time", "service", "metric"), owner):
        samples = samples.with_columns(metric=names + fields.records.cells.select(labels).to_series())
    return samples if owner else _with_split_names(samples, fields.title)


def _labels(fields: _Fields, keys: pl.DataFrame, owner: str | None) -> list[pl.Expr]:
    """Where rows share their keys, the remaining text columns, such as a pod, tell the series apart."""
    if keys.hash_rows().n_unique() > 0.9 * keys.height:
        return []
    cells = fields.records.cells
    taken = {owner, *(fields.names.get(role) for role in ("time", "date", "metric", "name", "value", "unit"))}
    names = [name for name in cells.columns if name not in taken and _is_text(fields, cells[name])]
    pairs = [pl.lit(f'{name}="') + cells[name] + '"' for name in names[:_MAX_LABELS]]
    return ["{" + pl.concat_str(pairs, separator=", ", ignore_nulls=True) + "}"] if pairs else []


def _wide_metrics(fields: _Fields, times: pl.Series) -> pl.DataFrame:
    cells = fields.records.cells
    owners = [role for role in ("service", "host") if fields.has(role) and _is_text(fields, fields[role])]
    described = {fields.names.get(role) for role in ("time", "date", "id", "unit", *owners)}
    series = [name for name in cells.columns if name not in described and name.partition(" #")[0]]
    if not series:
        raise Problem("unknown_fields")
    stacked = pl.concat([cells[name] for name in series], rechunk=True)
    position = pl.int_range(len(stacked), eager=True)
    row = position % cells.height
    samples = fields.quantities(stacked).with_columns(
        text=stacked, time=times.gather(row), metric=pl.Series(series).gather(position // cells.height)
    )
    services = (
        fields[owners[0]].fill_null(fields.title) if owners else pl.repeat(fields.title, cells.height, eager=True)
    )
    samples = samples.with_columns(service=services.gather(row))
    if fields.has("value"):
        samples = samples.with_columns(pl.col("metric").replace(fields.names["value"], fields.title))
    if owners and (
        labels := _labels(fields, pl.DataFrame({"time": times, "service": services}), fields.names[owners[0]])
    ):
        samples = samples.with_columns(pl.col("metric") + cells.select(labels).to_series().gather(row))
    # A column with no number in it is a label or a remark.
    samples = samples.filter(pl.col("value").is_not_null().any().over("metric"))
    return samples if owners else _with_split_names(samples, fields.title)


def _is_text(fields: _Fields, column: pl.Series) -> bool:
    """A column called "app" or "server" may also be a series of numbers."""
    head = column.drop_nulls().head(50)
    return not head.is_empty() and fields.quantities(head)["value"].count() == 0


def _with_split_names(samples: pl.DataFrame, title: str) -> pl.DataFrame:
    names = samples["metric"].drop_nulls().unique().to_list()
    if len(names) > MAX_SERIES:
        raise Problem("too_many_series", limit=f"{MAX_SERIES:,}")
    parts = split_series_names(names, title)
    return samples.with_columns(
        pl.col("metric").replace(names, [part[index] for part in parts]).alias(column)
        for index, column in enumerate(("service", "metric"))
    )


def _logs(fields: _Fields, times: pl.Series) -> pl.DataFrame:
    request = fields["path"].fill_null("") + " status=" + fields["status"]
    message = fields["message"].fill_null(request)
    message += (": " + fields["error"]).fill_null("")
    message += (" status=" + fields["status"].str.extract(r"^(5[0-9]{2})$")).fill_null("")
    return pl.DataFrame(
        {
            "time": times,
            "service": fields.services(),
            "trace_id": fields["trace_id"],
            "span_id": fields["span_id"],
            "severity": find_severity(message, fields["level"]),
            "message": message,
            "line": message if fields.records.lines is None else fields.records.lines,
        }
    )


def _spans(fields: _Fields, times: pl.Series) -> pl.DataFrame:
    durations = fields.quantities(fields["duration"])
    stated = MILLISECONDS.get(duration_unit(fields.names["duration"]), 1.0)
    failed = fields["status"].str.contains(_FAILED) | fields["error"].str.contains(_FAILED + "|^1$")
    return durations.select(
        time=times,
        service=fields.services(),
        trace_id=fields["trace_id"].fill_null(""),
        span_id=fields["span_id"].fill_null(fields["id"]),
        parent_id=fields["parent_id"].str.replace(_NO_PARENT, "").replace("", None),
        operation=fields["operation"].fill_null(fields["name"]).fill_null(fields["path"]).fill_null("request"),
        duration_ms=pl.col("value") * pl.when(pl.col("unit") == "ms").then(1.0).otherwise(stated),
        failed=failed.fill_null(False),
    )
