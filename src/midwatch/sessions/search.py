"""Finding words in conversations. It matches substrings, so that part of a host's name or of a Chinese phrase works."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, and_, delete, exists, insert, select

from midwatch.agent.citations import with_footnotes
from midwatch.db.base import Transaction
from midwatch.events import types
from midwatch.events.models import EventRow
from midwatch.events.store import Logged, read_last
from midwatch.sessions.models import Passage, SessionRow
from midwatch.sessions.projection import function_call
from midwatch.sessions.schemas import SearchMatch

TOOL_CHARACTERS = 4000
PIECE = 500
SNIPPET_BEFORE, SNIPPET_AFTER = 30, 110

_TABLE_LINES = re.compile(r"\|(?:[-:| ]{3,200}\|)?")
_TERM = re.compile(r'["“]([^"”]+)["”]|(\S+)')


def _plain(text: str) -> str:
    """Without Markdown's emphasis and code marks, which a reader never saw."""
    # In pieces, since the cost is quadratic in a run of combining marks.
    pieces = (unicodedata.normalize("NFKC", text[at : at + PIECE]) for at in range(0, len(text), PIECE))
    return " ".join("".join(pieces).replace("**", "").replace("`", "").split())


def fold(text: str) -> str:
    """Done here, since SQLite's own lower() knows only ASCII."""
    return _plain(text).casefold()


def _values(arguments: Any) -> str:
    if isinstance(arguments, dict | list):
        items = arguments.values() if isinstance(arguments, dict) else arguments
        return " ".join(map(_values, items))[:TOOL_CHARACTERS]
    return str(arguments)[:TOOL_CHARACTERS]


def _words(event: types.Event) -> str:
    match event:
        case types.UserMessage():
            reported = (f"{report.description} {report.text[:TOOL_CHARACTERS]}" for report in event.reports)
            referenced = (f"{each.title} {each.id}" for each in event.refs)
            return " ".join([event.text, *(file.filename for file in event.files), *referenced, *reported])
        case types.ModelMessage():
            return " ".join(
                [
                    _TABLE_LINES.sub(" ", with_footnotes(event)),
                    *(_values(function_call(call).args) for call in event.calls),
                ]
            )
        case types.ToolResult():
            return event.output[:TOOL_CHARACTERS]
    return ""


def index(tx: Transaction, session: SessionRow, entries: Sequence[Logged]) -> None:
    rows = [
        {"session_id": session.id, "seq": entry.seq, "account_id": session.account_id, "folded": folded}
        for entry in entries
        if not session.incognito and (folded := fold(_words(entry.event)))
    ]
    if rows:
        tx.connection().execute(insert(Passage), rows)


def forget(tx: Transaction, session: SessionRow, events: ColumnElement[bool]) -> None:
    theirs = Passage.seq.in_(select(EventRow.seq).where(events))
    tx.connection().execute(delete(Passage).where(Passage.session_id == session.id, theirs))


def terms_of(keyword: str) -> list[str]:
    terms = (fold(phrase or word) or word for phrase, word in _TERM.findall(keyword))
    return list(dict.fromkeys(filter(None, terms)))


def matches_all(terms: Sequence[str]) -> ColumnElement[bool]:
    def matches(term: str) -> ColumnElement[bool]:
        inside = exists().where(Passage.session_id == SessionRow.id, Passage.folded.contains(term, autoescape=True))
        return SessionRow.folded_name.contains(term, autoescape=True) | inside

    return and_(*map(matches, terms))


def first_match(tx: Transaction, session: SessionRow, terms: Sequence[str]) -> SearchMatch | None:
    """For the longest term that the name doesn't explain."""
    term = max((term for term in terms if term not in session.folded_name), key=len, default=None)
    if term is None:
        return None
    holding = select(Passage.seq).where(
        Passage.session_id == session.id, Passage.folded.contains(term, autoescape=True)
    )
    entry = read_last(tx, session.id, EventRow.seq == holding.order_by(Passage.seq).limit(1).scalar_subquery())
    if entry is None:
        return None
    text = _plain(_words(entry.event))
    at = max(0, text.casefold().find(term))
    start, end = max(0, at - SNIPPET_BEFORE), at + SNIPPET_AFTER
    snippet = ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")
    return SearchMatch(invocation_id=entry.invocation_id, snippet=snippet)
