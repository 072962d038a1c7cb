"""Finding words in conversations. It matches substrings, so that part of a host's name or of a Chinese phrase works."""

import random
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, ScalarSelect, Select, and_, delete, func, insert, select, true
from sqlalchemy.orm import InstrumentedAttribute

from midwatch.agent.citations import with_footnotes
from midwatch.db import text_index
from midwatch.db.base import Transaction
from midwatch.events import types
from midwatch.events.models import EventRow
from midwatch.events.store import Logged
from midwatch.sessions.models import Passage, SessionRow
from midwatch.sessions.projection import function_call
from midwatch.sessions.schemas import SearchMatch

TOOL_CHARACTERS = 4000
PIECE = 500
SNIPPET_BEFORE, SNIPPET_AFTER = 30, 110
NAME_SEQ = 0
SAMPLE = 300

SessionId = InstrumentedAttribute[str] | ColumnElement[str]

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
    if not session.incognito:
        _add(tx, session, {entry.seq: _words(entry.event) for entry in entries})


def rename(tx: Transaction, session: SessionRow, name: str) -> None:
    if session.name:
        tx.connection().execute(delete(Passage).where(Passage.session_id == session.id, Passage.seq == NAME_SEQ))
    _add(tx, session, {NAME_SEQ: name})


def _add(tx: Transaction, session: SessionRow, words_by_seq: dict[int, str]) -> None:
    rows = [
        {"session_id": session.id, "seq": seq, "account_id": session.account_id, "folded": folded + text_index.PADDING}
        for seq, words in words_by_seq.items()
        if (folded := fold(words))
    ]
    if rows:
        # With RETURNING, many rows go as one statement. SQLite writes a piece of the index for each statement.
        tx.connection().execute(insert(Passage).returning(Passage.id), rows).close()


def forget(tx: Transaction, session: SessionRow, events: ColumnElement[bool]) -> None:
    theirs = Passage.seq.in_(select(EventRow.seq).where(events))
    tx.connection().execute(delete(Passage).where(Passage.session_id == session.id, theirs))


def terms_of(keyword: str) -> list[str]:
    terms = (fold(phrase or word) or word for phrase, word in _TERM.findall(keyword))
    return list(dict.fromkeys(filter(None, terms)))


class Lookup(NamedTuple):
    term: str
    passages: int
    """About how many the index would give for it, from all accounts."""


def cheapest_lookup(tx: Transaction, terms: Sequence[str]) -> Lookup:
    """Judged by a sample, since to count a common word in the index costs as much as to look it up."""
    first, last = tx.execute(select(*(select(end(Passage.id)).scalar_subquery() for end in (func.min, func.max)))).one()
    ids = range(first or 0, (last or 0) + 1)
    drawn = random.Random(0).sample(ids, min(SAMPLE, len(ids)))
    texts = tx.scalars(select(func.substr(Passage.folded, 1, TOOL_CHARACTERS)).where(Passage.id.in_(drawn))).all()

    def lookup(term: str) -> Lookup:
        holding = texts
        for gram in text_index.grams_of(term):
            holding = [text for text in holding if gram in text]
        return Lookup(term, len(holding) * len(ids) // len(drawn))

    return min(map(lookup, terms), key=lambda each: (each.passages, -len(each.term)))


def looked_up(tx: Transaction, term: str) -> Select[str]:
    """The ids of the sessions that hold it, in every account."""
    # A bitmap that outgrows its memory would have PostgreSQL take the trigrams of whole pages again.
    _plan_with(tx, enable_bitmapscan="on", enable_seqscan="off", work_mem="64MB")
    candidate = text_index.may_hold(tx, Passage.id, Passage.folded, term)
    holding = select(Passage.session_id).where(candidate, Passage.folded.contains(term, autoescape=True))
    return holding.cte().prefix_with("MATERIALIZED").select()


def prepare(tx: Transaction) -> None:
    """PostgreSQL compiles a search for longer than that saves, and its bitmap scans read past the first match."""
    _plan_with(tx, jit="off", enable_bitmapscan="off")


def _plan_with(tx: Transaction, **settings: str) -> None:
    if tx.get_bind().dialect.name == "postgresql":
        tx.execute(select(*(func.set_config(name, value, True) for name, value in settings.items())))


def holds_all(session_id: SessionId, terms: Sequence[str]) -> ColumnElement[bool]:
    """By reading the session's passages."""
    return and_(true(), *(_first_holding(session_id, term).is_not(None) for term in terms))


def _first_holding(session_id: SessionId, term: str) -> ScalarSelect[int]:
    """Not EXISTS, which PostgreSQL may answer by reading the passages of every session in every account."""
    holding = select(Passage.seq).where(
        Passage.session_id == session_id, Passage.folded.contains(term, autoescape=True)
    )
    return holding.order_by(Passage.seq).limit(1).scalar_subquery()


def first_matches(tx: Transaction, sessions: Sequence[SessionRow], terms: Sequence[str]) -> dict[str, SearchMatch]:
    """By session, for the longest term that its name doesn't explain."""
    ids_by_term = defaultdict(list)
    for session in sessions:
        if term := max((term for term in terms if term not in fold(session.name)), key=len, default=None):
            ids_by_term[term].append(session.id)
    matches = {}
    for term, ids in ids_by_term.items():
        first = (EventRow.session_id == SessionRow.id) & (EventRow.seq == _first_holding(SessionRow.id, term))
        query = select(SessionRow.id, EventRow.invocation_id, EventRow.data).join_from(SessionRow, EventRow, first)
        for session_id, invocation_id, data in tx.execute(query.where(SessionRow.id.in_(ids))):
            snippet = _snippet(types.EVENT_READER.validate_json(data), term)
            matches[session_id] = SearchMatch(invocation_id=invocation_id, snippet=snippet)
    return matches


def _snippet(event: types.Event, term: str) -> str:
    text = _plain(_words(event))
    at = max(0, text.casefold().find(term))
    start, end = max(0, at - SNIPPET_BEFORE), at + SNIPPET_AFTER
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")
