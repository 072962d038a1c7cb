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
from midwatch.events.history import of_kind
from midwatch.events.models import EventRow
from midwatch.events.store import Logged, kind_in, read_events
from midwatch.events.team_context import Briefed
from midwatch.features import feature_modules
from midwatch.ids import new_id
from midwatch.runtimes.choosing import choose
from midwatch.sessions import binding, state
from midwatch.sessions.attachments import blob_prefix
from midwatch.sessions.models import SessionRow
from midwatch.sessions.schemas import ForkRequest, NewSessionFields
from midwatch.sessions.service import create_session, find_session
from midwatch.sessions.task_copies import SourceTasks, copy_tasks, source_tasks
from midwatch.sessions.tree import child_id

_LEFT_BEHIND = (types.QueueChanged, types.Renamed, types.Rewound, types.EnvironmentStep, *types.TASK_EVENTS)

Histories = dict[str, list[Logged]]
"""By session."""


async def fork(database: Database, blobs: Blobs, caller: Caller, request: ForkRequest) -> str:
    histories, tasks = await database.read(_source, caller, request)
    fork_id = new_id("s")
    new_ids = {source_id: child_id() for source_id in histories} | {request.session_id: fork_id}
    copied: Histories = {}
    rows: list[Base] = []
    try:
        for source_id, history in histories.items():
            events = [entry.event for entry in history]
            for feature in feature_modules("file_copies"):
                events, more = await feature.copy_files(database, blobs, source_id, new_ids[source_id], fork_id, events)
                rows += more
            copied[new_ids[source_id]] = [replace(old, event=new) for old, new in zip(history, events, strict=True)]
        await database.write(_create, caller, request, new_ids, copied, tasks, rows)
    except Exception:
        await blobs.delete_below(blob_prefix(fork_id))
        raise
    return fork_id


def _source(tx: Transaction, caller: Caller, request: ForkRequest) -> tuple[Histories, SourceTasks]:
    source = find_session(tx, caller, request.session_id, "view")
    history = _history(tx, caller, source, request)
    tasks = source_tasks(tx, source, history)
    children = [task.child_session_id for task in tasks.rows if task.child_session_id]
    return {source.id: history} | {child: read_events(tx, child, ~kind_in(_LEFT_BEHIND)) for child in children}, tasks


def _history(tx: Transaction, caller: Caller, source: SessionRow, request: ForkRequest) -> list[Logged]:
    if source.root_id:
        raise InvalidParameter(f"A subagent's session can't be forked. Fork its root, {source.root_id}.")
    access.require_usable_team(tx, caller, request.team_id)
    choose(tx, caller, request.team_id, request.environment_kind, request.environment_id)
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
    tx: Transaction,
    caller: Caller,
    request: ForkRequest,
    new_ids: dict[str, str],
    histories: Histories,
    tasks: SourceTasks,
    rows: Sequence[Base],
) -> None:
    source = find_session(tx, caller, request.session_id, "view")
    # Whoever forks a chat's or an automation's session goes on in the console.
    entry_kind = source.entry_kind if source.entry_kind == "api" else "web"
    fields = NewSessionFields(
        entry_kind=entry_kind, team_id=request.team_id, incognito=source.incognito, language=source.language
    )
    session: SessionRow = create_session(tx, caller, fields, new_ids[source.id])
    binding.bind(tx, caller, session, request.environment_kind, request.environment_id)
    session.incident_id = source.incident_id
    copied = histories[session.id]
    state.adopt(tx, session, copied)
    briefings = of_kind([entry.event for entry in copied], Briefed)
    session.mounted_team_ids = list(dict.fromkeys(each.team_id for each in briefings if each.mounted))
    copy_tasks(tx, session, tasks, new_ids, histories)
    tx.add_all(rows)
    divider = types.Forked(
        source_session_id=source.id, source_invocation_id=copied[-1].invocation_id, source_name=source.name
    )
    state.append(tx, session, "", [types.Renamed(name=_fork_name(source), generated=True)])
    state.append(tx, session, new_id("inv"), [divider])


def _fork_name(source: SessionRow) -> str:
    """The mark leads, since a list cuts long names short."""
    lead = phrase("fork_lead", source.language)
    return state.as_name(lead + source.name.removeprefix(lead))
