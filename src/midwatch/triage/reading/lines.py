"""Cuts text into lines a part at a time, since a list of them all would take several times its size."""

from collections.abc import Iterator
from itertools import chain, islice

_BATCH_LENGTH = 1024**2


def line_batches(text: str) -> Iterator[list[str]]:
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BATCH_LENGTH)
        end = len(text) if end < 0 else end
        yield text[start:end].split("\n")
        start = end + 1


def first_lines(text: str, count: int) -> list[str]:
    return list(islice(chain.from_iterable(line_batches(text)), count))
