"""Finds which service wrote each line of a text log."""

import polars as pl

from midwatch.triage.reading.severity import LEVEL_WORDS

_NAME = r"[A-Za-z\p{Han}][A-Za-z0-9_\p{Han}-]*"
_LEVEL = rf"\[?(?i:{LEVEL_WORDS}) *\]?:?"
_START = r"^[\[\] \t|-]*"
_GAP = r"[ \t|-]+"

_STATED = (
    r'(?:^|[ \t\[{,])"?(?:service(?:[._]name)?|svc|app)"?(?:=|":) ?"?([^ \t",\]}]+)',
    rf"^({_NAME}?)(?:[-_][0-9]+)? +\| ",  # Docker Compose
    r"^\[pod/[^/ ]+/([^\] ]+)\]",  # kubectl logs --prefix
    rf"^(?:<[0-9]+>)? (?:[a-z0-9][A-Za-z0-9_.-]*) ({_NAME})(?:\[[0-9]+\])?: ",  # syslog
    rf" --- \[({_NAME})\] \[",  # Spring Boot
)
# A name beside the level may just as well be a thread or a module.
_BESIDE_LEVEL = (
    rf"{_START}{_LEVEL}{_GAP}\[({_NAME})[\],]",
    rf"{_START}({_NAME})\]?:?{_GAP}{_LEVEL}[ \t]",
    rf"{_START}{_LEVEL}{_GAP}({_NAME})(?::|\t| [ |-])",
    rf"^[\[\] ]*\[({_NAME})\]",
)
_FIRST_WORDS = rf"{_START}{_LEVEL}{_GAP}([a-z][a-z0-9_-]*) ([^ ]+)"
_NOT_A_SERVICE = rf"(?i)^(?:main|root|{LEVEL_WORDS})$|thread|exec-|pool-|worker-[0-9]|^nio|^req-"
_GENERIC_TITLES = {"app", "application", "all", "combined", "log", "logs", "messages", "output", "server", "services"}
_MAX_SERVICES = 100
_LINES_SAMPLED = 2000


def find_services(messages: pl.Series, title: str, *, one_of_several: bool) -> pl.Series:
    """The file's title serves for lines that name none. Among several logs, it also outranks a doubtful name."""
    sample = messages.gather_every(len(messages) // _LINES_SAMPLED + 1)
    pattern = next((pattern for pattern in _STATED if _names_services(sample, pattern, share=0.5)), None)
    if pattern is None and (not one_of_several or title.lower() in _GENERIC_TITLES):
        pattern = next((pattern for pattern in _BESIDE_LEVEL if _names_services(sample, pattern, share=0.8)), None)
        if pattern is None and _first_words_are_services(sample):
            pattern = _FIRST_WORDS
    if pattern is None:
        return pl.repeat(title, len(messages), eager=True)
    return messages.to_frame().lazy().select(pl.first().str.extract(pattern).fill_null(title)).collect().to_series()


def _names_services(sample: pl.Series, pattern: str, *, share: float) -> bool:
    names = sample.str.extract(pattern).drop_nulls()
    plausible = names.filter(~names.str.contains(_NOT_A_SERVICE))
    return len(plausible) >= share * len(sample) and plausible.n_unique() <= _MAX_SERVICES


def _first_words_are_services(sample: pl.Series) -> bool:
    """Sentences start with all sorts of words. Services look like names, or say the same things as each other."""
    if not _names_services(sample, _FIRST_WORDS, share=0.98):
        return False
    words = sample.str.extract_groups(_FIRST_WORDS).struct.rename_fields(["first", "second"]).struct.unnest()
    shaped_like_names = pl.col("first").str.contains("-|(?:service|svc|api|gateway|db)$").mean() > 0.5
    sharing_phrases = (pl.col("first").n_unique().over("second") > 1).mean() > 0.5
    return bool(words.select(shaped_like_names | sharing_phrases).item())
