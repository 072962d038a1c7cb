"""Text from outside, made fit to keep."""

import re

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and UTF-8 can't hold half a surrogate pair."""
    return _UNSTORABLE.sub("\ufffd", text)


def shorten(text: str, length: int) -> str:
    """The text on one line, at most `length` characters long."""
    line = " ".join(text[: length * 20].split())
    return line if len(line) <= length else line[: length - 1] + "…"
