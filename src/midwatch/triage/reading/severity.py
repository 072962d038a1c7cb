"""How grave a log line is: by its level, its HTTP status or, lacking both, its words."""

import polars as pl

from midwatch.triage.telemetry import Severity

_LEVELS = {
    Severity.INFO: "trace debug dbg fine info inf information notice log i d 10 20 30 信息",
    Severity.WARNING: "warn warning wrn w 40 警告",
    Severity.ERROR: "error err eror severe e 50 错误",
    Severity.FATAL: "fatal ftl critical crit alert emerg panic f 60 致命",
}
_SEVERITIES = {name: int(severity) for severity, names in _LEVELS.items() for name in names.split()}
LEVEL_WORDS = "|".join(sorted((name for name in _SEVERITIES if len(name) > 2), key=len, reverse=True))
_LEVEL_IN_TEXT = (
    rf"(?-u:\b)({LEVEL_WORDS.upper()})(?-u:\b)",
    rf"(?i)(?:(?:level|lvl|severity)\"?[=:] ?\"?|[\[<:]|^\W*)({LEVEL_WORDS})(?:[\]>:\" \t]|$)",
    r"^\W*([IWEF]) ",
    r"\[(信息|警告|错误|致命)\]",
)
SERVER_ERROR = r'(?:HTTP/[0-9.]+"? |\bstatus(?:_?code)?"?[=: ] ?|\b(?:GET|POST|PUT|PATCH|DELETE) \S+ )(5[0-9]{2})\b'
_FATAL_WORDS = r"(?i)out ?of ?memory|oom-?kill|segfault|segmentation fault|\bpanic:|no space left"
_ERROR_WORDS = (
    r"(?i)exception\b|error\b|traceback|\bfail(?:ed|ure)\b|timed out|refused|denied|unreachable|错误|失败|异常|超时"
)


def find_severity(messages: pl.Series, levels: pl.Series) -> pl.Series:
    severities = _named(levels)
    for pattern in _LEVEL_IN_TEXT:
        if severities.null_count():
            severities = severities.fill_null(_named(messages.str.head(100).str.extract(pattern)))
    message, stated = pl.col("message"), pl.col("stated")
    implied = (
        pl.when(message.str.contains(_FATAL_WORDS))
        .then(int(Severity.FATAL))
        .when(message.str.contains(_ERROR_WORDS) & ~message.str.contains(r'HTTP/[0-9.]+"? [1-4]'))
        .then(int(Severity.ERROR))
    )
    severity = pl.coalesce(stated, implied, 0) if severities.null_count() else stated
    by_status = pl.when(message.str.contains(SERVER_ERROR)).then(int(Severity.ERROR))
    lines = pl.DataFrame({"message": messages, "stated": severities})
    return lines.select(pl.max_horizontal(severity, by_status).cast(pl.Int8)).to_series()


def _named(levels: pl.Series) -> pl.Series:
    return levels.str.to_lowercase().replace_strict(_SEVERITIES, default=None, return_dtype=pl.Int8)
