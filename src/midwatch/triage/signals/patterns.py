"""Reduces log messages to patterns, so that lines from one statement count together."""

import polars as pl

from midwatch.triage.reading.severity import SERVER_ERROR

_HEAD_LENGTH = 240
_WORDS_KEPT = 12
_MASKS = (
    (r"(?i-u)(?:trace|span|request|req|correlation)[_.-]?id\"?[=:] ?\"?[0-9a-z-]*\"?", ""),
    (r'"[A-Z]{3,7} (/[^ ?"]*)[^"]*".*', "$1"),
    (r"(?-u:\b)(msg|message|error|err)=\"([^\"]*)\"", "$2"),
    (r"(?-u:\b)[A-Za-z0-9_.:+-]*[0-9][A-Za-z0-9_.:+-]*|[0-9]+|\"[^\"]*\"|'[^' ]*'|[^ ]+@[^ ]+", "*"),
    (r"=[^ ,;)\]]+", "=*"),
    (r"^[\s*\[\]|,:-]+", ""),
)
_CODE_LOCATION = r"([A-Za-z_$\]]+(?:#|\.(?:go|py|java|js|ts|rb|rs|cc|cpp|kt|cs|php):)[0-9]+)"
_EXCEPTION = r"([A-Z][A-Za-z0-9]*(?:Exception|Error))(?-u:\b)"


def with_patterns(logs: pl.DataFrame) -> pl.DataFrame:
    """Adds `pattern`, which people can read, and `statement`, which is the same for all lines of one statement."""
    message = pl.col("message")
    grave = pl.when(pl.col("severity") > 0).then(message)
    parts = logs.lazy().select(
        "severity",
        rough=message.str.head(_HEAD_LENGTH).str.replace_all(r"[0-9][0-9a-f]*", "0"),
        outcome=pl.concat_str(grave.str.extract(_EXCEPTION), grave.str.extract(SERVER_ERROR), ignore_nulls=True),
        location=message.str.head(120).str.extract(_CODE_LOCATION),
    )
    lines = parts.collect(engine="streaming")
    # Most lines differ only in numbers and ids, so the costly masks need see only one of each.
    kinds = lines.lazy().unique().with_columns(words=_masked(pl.col("rough")))
    words, outcome = pl.col("words"), pl.col("outcome")
    kinds = kinds.with_columns(
        statement=pl.concat_str(pl.coalesce("location", words), outcome, "severity", separator=" "),
        pattern=pl.when(words.str.contains(outcome, literal=True))
        .then(words)
        .otherwise(pl.concat_str(words, outcome, separator=" … ")),
    )
    described = lines.lazy().join(kinds, on=lines.columns, how="left", nulls_equal=True, maintain_order="left")
    return logs.hstack(described.select("pattern", "outcome", "statement").collect(engine="streaming"))


def _masked(message: pl.Expr) -> pl.Expr:
    masked = message.str.extract(r"^(.*)")
    for pattern, replacement in _MASKS:
        masked = masked.str.replace_all(pattern, replacement)
    return masked.str.extract(rf"^((?:[^ \t]+[ \t]*){{0,{_WORDS_KEPT}}})").str.strip_chars()
