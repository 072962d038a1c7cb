"""Which tools a query is after."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from midwatch.mcp.definitions import Definition
from midwatch.mcp.models import ServerRow

NAME_WEIGHT = 3
SERVER_WEIGHT = 0.3
SHARE_OF_BEST = 0.4

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[\u4e00-\u9fff]+|[^\W\d_a-zA-Z\u4e00-\u9fff]+")
_FILLERS = {"a", "an", "the", "of", "for", "to", "in", "on", "and", "or", "from", "with", "by", "tool", "mcp", "server"}


@dataclass(frozen=True)
class Found:
    server: ServerRow
    tool: Definition
    alias: str


def terms_of(text: str) -> set[str]:
    """Words, split at `_` and at capitals, without a plural's ending. Chinese goes by pairs of characters."""
    terms = set()
    for word in _WORD.findall(text):
        if "\u4e00" <= word[0] <= "\u9fff":
            terms |= {word[at : at + 2] for at in range(max(1, len(word) - 1))}
        else:
            terms.add(re.sub(r"(?<=\w\w)ies$", "y", word.lower()).removesuffix("s") or "s")
    return terms - _FILLERS


def is_named(query: str, server: ServerRow) -> bool:
    name = terms_of(server.name)
    return name <= terms_of(query) if name else server.name.casefold() in query.casefold()


def is_settled(query: str, best: Found) -> bool:
    """Whether other servers need not be asked. A server's name, such as Logs, may have been meant as a word."""
    rest = terms_of(query) - terms_of(best.server.name)
    return best.alias in query or not rest or bool(rest & terms_of(best.tool.name))


def ranked(query: str, tools: Sequence[Found]) -> list[Found]:
    """The best first, without those that match far less well. Blocks."""
    words = {word.rpartition("/")[2] for word in re.split(r"[\s,;:\"'`]+", query)}
    # A name that is one plain word may be meant as a word, so the search goes on beside it.
    exact = [
        each for each in tools if each.alias in words or (each.tool.name in words and not each.tool.name.isalpha())
    ]
    if exact:
        return exact
    wanted = terms_of(query)
    matches = [
        [
            wanted & terms_of(text)
            for text in (each.tool.name, each.tool.description, f"{each.server.name} {each.server.description}")
        ]
        for each in tools
    ]
    counts = Counter(term for name, description, _ in matches for term in name | description)
    scores = [
        sum(
            math.log(1 + len(tools) / counts[term]) * (NAME_WEIGHT if term in name else 1)
            for term in name | description
        )
        + SERVER_WEIGHT * len(server)
        for name, description, server in matches
    ]
    best = max(scores, default=0)
    order = sorted(range(len(tools)), key=lambda at: (-scores[at], len(tools[at].tool.name)))
    return [tools[at] for at in order if scores[at] > SHARE_OF_BEST * best or not wanted]
