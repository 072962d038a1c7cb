"""Reading and writing rows of the log. `midwatch.sessions.state` is the only writer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, insert, select

from midwatch.db.base import Transaction
from midwatch.events.models import EventRow
from midwatch.events.types import EVENT_READER, VERSION, Event, ToolResult, ToolStarted
from midwatch.events.waiting import Asked, Decided


@dataclass(frozen=True)
class Logged:
    seq: int
    invocation_id: str
    created_at: int
    event: Event


def insert_events(tx: Transaction, account_id: int, session_id: str, entries: Sequence[Logged]) -> None:
    rows = [
        {
            "session_id": session_id,
            "seq": entry.seq,
            "account_id": account_id,
            "invocation_id": entry.invocation_id,
            "kind": entry.event.kind,
            "version": VERSION,
            "call_id": entry.event.call_id
            if isinstance(entry.event, ToolStarted | Asked | Decided | ToolResult)
            else None,
            "created_at": entry.created_at,
            "data": entry.event.model_dump_json(exclude_none=True),
        }
        for entry in entries
    ]
    tx.connection().execute(insert(EventRow), rows)


def kind_in(kinds: Iterable[type[Event]]) -> ColumnElement[bool]:
    return EventRow.kind.in_([kind.model_fields["kind"].default for kind in kinds])


def read_events(
    tx: Transaction,
    session_id: str,
    *conditions: ColumnElement[bool],
    newest_first: bool = False,
    limit: int | None = None,
    offset: int | None = None,
) -> list[Logged]:
    """Leaves out what was rewound."""
    query = (
        select(EventRow.seq, EventRow.invocation_id, EventRow.created_at, EventRow.data)
        .where(EventRow.session_id == session_id, ~EventRow.rewound, *conditions)
        .order_by(EventRow.seq.desc() if newest_first else EventRow.seq)
        .limit(limit)
        .offset(offset)
    )
    return [
        Logged(seq, invocation_id, created_at, EVENT_READER.validate_json(data))
        for seq, invocation_id, created_at, data in tx.execute(query)
    ]


def read_last(tx: Transaction, session_id: str, *conditions: ColumnElement[bool]) -> Logged | None:
    return next(iter(read_events(tx, session_id, *conditions, newest_first=True, limit=1)), None)
