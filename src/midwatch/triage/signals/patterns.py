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
    masked = message.str.head(_HEAD_LENGTH).str.extract(r"^(.*)")
    for pattern, replacement in _MASKS:
        masked = masked.str.replace_all(pattern, replacement)
    words = masked.str.extract(rf"^((?:[^ \t]+[ \t]*){{0,{_WORDS_KEPT}}})").str.strip_chars()
    grave = pl.when(pl.col("severity") > 0).then(message)
    outcome = pl.concat_str(grave.str.extract(_EXCEPTION), grave.str.extract(SERVER_ERROR), ignore_nulls=True)
    location = message.str.head(120).str.extract(_CODE_LOCATION)
    return logs.with_columns(pattern=words, outcome=outcome).with_columns(
        statement=pl.concat_str(pl.coalesce(location, "pattern"), "outcome", "severity", separator=" "),
        pattern=pl.when(pl.col("pattern").str.contains(pl.col("outcome"), literal=True))
        .then("pattern")
        .otherwise(pl.concat_str("pattern", "outcome", separator=" … ")),
    )
