"""A new session from another's finished turns. It has its own copy of everything, and outlives its source."""

from collections.abc import Sequence
from dataclasses import replace

from midwatch.accounts import access
from midwatch.accounts.access import Caller
from midwatch.agent.wording import phrase
from midwatch.db.base import Base, Transaction
from midwatch.db.blobs import Blobs
from midwatch.db.database import Database
from midwatch.errors import InvalidParameter, ResourceNotFound
from midwatch.events import types
from midwatch.events.models import EventRow
from midwatch.events.store import Logged, kind_in, read_events
from midwatch.features import feature_modules
from midwatch.ids import new_id
from midwatch.sessions import state
from midwatch.sessions.attachments import blob_prefix
from midwatch.sessions.models import SessionRow
from midwatch.sessions.schemas import ForkRequest, NewSessionFields
from midwatch.sessions.service import create_session, find_session, require_environment
from midwatch.text import shorten

_LEFT_BEHIND = (types.QueueChanged, types.Renamed, types.Rewound, types.EnvironmentStep)


async def fork(database: Database, blobs: Blobs, caller: Caller, request: ForkRequest) -> str:
    history = await database.read(_history, caller, request)
    fork_id = new_id("s")
    events, rows = [entry.event for entry in history], []
    try:
        for feature in feature_modules("file_copies"):
            events, more_rows = await feature.copy_files(database, blobs, request.session_id, fork_id, events)
            rows += more_rows
        copied = [replace(entry, event=event) for entry, event in zip(history, events, strict=True)]
        await database.write(_create, caller, request, fork_id, copied, rows)
    except Exception:
        await blobs.delete_below(blob_prefix(fork_id))
        raise
    return fork_id


def _history(tx: Transaction, caller: Caller, request: ForkRequest) -> list[Logged]:
    source = find_session(tx, caller, request.session_id, "view")
    access.require_usable_team(tx, caller, request.team_id)
    require_environment(request.environment_kind, request.environment_id)
    if source.turn_seq:
        raise InvalidParameter("The session is still running. Stop it, or wait for it to end, and fork then.")
    endings = read_events(tx, source.id, kind_in([types.TurnEnded]))
    chosen = [ending for ending in endings if request.invocation_id in ("", ending.invocation_id)]
    if request.invocation_id and not chosen:
        raise ResourceNotFound(f"This session has no turn with the id {request.invocation_id!r}.")
    completed = [ending for ending in chosen if ending.event == types.TurnEnded(outcome="completed")]
    if not completed:
        raise InvalidParameter("Only a completed turn can be forked from.")
    return read_events(tx, source.id, EventRow.seq <= completed[-1].seq, ~kind_in(_LEFT_BEHIND))


def _create(
    tx: Transaction, caller: Caller, request: ForkRequest, fork_id: str, copied: Sequence[Logged], rows: Sequence[Base]
) -> None:
    source = find_session(tx, caller, request.session_id, "view")
    # Whoever forks a chat's or an automation's session goes on in the console.
    entry_kind = source.entry_kind if source.entry_kind == "api" else "web"
    fields = NewSessionFields(
        entry_kind=entry_kind, team_id=request.team_id, incognito=source.incognito, language=source.language
    )
    session: SessionRow = create_session(tx, caller, fields, fork_id)
    tx.add_all(rows)
    state.adopt(tx, session, copied)
    divider = types.Forked(
        source_session_id=source.id, source_invocation_id=copied[-1].invocation_id, source_name=source.name
    )
    state.append(tx, session, "", [types.Renamed(name=_fork_name(source), generated=True)])
    state.append(tx, session, new_id("inv"), [divider])


def _fork_name(source: SessionRow) -> str:
    """The mark leads, since a list cuts long names short."""
    lead = phrase("fork_lead", source.language)
    return shorten(lead + source.name.removeprefix(lead), types.MAX_NAME_CHARACTERS)
