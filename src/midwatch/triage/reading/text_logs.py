"""Reads a plain-text log: a time near the start of each entry, and stack traces on the lines below it."""

import polars as pl

from midwatch.triage.reading.clock import CLOCK_LAYOUT, DATED_LAYOUTS, EPOCH_LAYOUT, Clock, without_groups
from midwatch.triage.reading.lines import line_batches
from midwatch.triage.reading.log_services import find_services
from midwatch.triage.reading.severity import find_severity
from midwatch.triage.telemetry import Table
from midwatch.triage.wording import Problem

_LINE_LENGTH_READ = 1000
_LINES_SAMPLED = 2000
_EXCEPTION_LINE = r"^(?:\S+ +\| )?(?:Caused by: |panic: |[\w.$]*(?:Exception|Error)\b)"
# The time may follow a level, a client's address or a container's name, but not a whole sentence.
_BEFORE_TIME = r"(?:[^0-9 \t]|[^ \t].{0,90}?[^0-9])??"


def log_lines(text: str) -> pl.Series:
    batches = (pl.Series([line[:_LINE_LENGTH_READ] for line in batch]) for batch in line_batches(text))
    return pl.concat(batch.str.replace_all("[\x00\u00a0\u202f]", " ") for batch in batches)


def read_text_log(lines: pl.Series, title: str, clock: Clock, *, one_of_several: bool) -> Table:
    layout = _find_layout(lines)
    stamped = pl.LazyFrame({"line": lines}).with_columns(stamp=pl.col("line").str.extract(layout)).collect()
    stamped = stamped.with_columns(time=clock.read(stamped["stamp"]))
    if not stamped["time"].count():
        raise Problem("no_times")
    entries = _fold_continuations(stamped)
    message = pl.col("message")
    messages = entries.lazy().with_columns(message=_without_stamp() + pl.col("exception"))
    rows = messages.select(
        "time",
        message,
        trace_id=message.str.extract(r'(?i-u)trace[_.-]?id"?[=:] ?"?([0-9a-f-]{8,})'),
        span_id=message.str.extract(r'(?i-u)span[_.-]?id"?[=:] ?"?([0-9a-f]{8,})'),
        line=pl.when(pl.col("exception") == "").then("line").otherwise(pl.col("line") + pl.col("exception")),
    ).collect()
    rows = rows.with_columns(
        service=find_services(rows["message"], title, one_of_several=one_of_several),
        severity=find_severity(rows["message"], pl.repeat(None, rows.height, dtype=pl.String, eager=True)),
    )
    return Table("logs", rows)


def _find_layout(lines: pl.Series) -> str:
    """A pattern whose one group is an entry's time, made of the spellings that this file uses."""
    sample = lines.gather_every(len(lines) // _LINES_SAMPLED + 1)
    dated = [without_groups(layout) for layout in DATED_LAYOUTS]
    used = [layout for layout in dated if sample.str.contains(f"^{_BEFORE_TIME}{layout}").any()]
    bare = rf"^\[?(?:[A-Za-z]+[ =]\[?)?({EPOCH_LAYOUT}|{without_groups(CLOCK_LAYOUT)})"
    if not used:
        return bare
    with_date = f"^{_BEFORE_TIME}({'|'.join(used)})"
    return bare if sample.str.contains(bare).sum() > sample.str.contains(with_date).sum() else with_date


def _fold_continuations(lines: pl.DataFrame) -> pl.DataFrame:
    """One row an entry. Of a stack trace, the last exception named is kept, which is the root in Java."""
    numbered = lines.with_columns(entry=pl.col("time").is_not_null().cum_sum())
    exceptions = (
        numbered.filter(pl.col("time").is_null() & pl.col("line").str.contains(_EXCEPTION_LINE))
        .group_by("entry")
        .agg(exception=" … " + pl.col("line").last())
    )
    entries = numbered.drop_nulls("time").join(exceptions, on="entry", how="left", maintain_order="left")
    return entries.with_columns(pl.col("exception").fill_null(""))


def _without_stamp() -> pl.Expr:
    start = pl.col("line").str.find(pl.col("stamp"), literal=True)
    before = pl.col("line").cast(pl.Binary).bin.head(start).cast(pl.String)
    return before + pl.col("line").str.slice(before.str.len_chars() + pl.col("stamp").str.len_chars())
