"""Sessions as one member sees them."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, case, func, select, union_all

from midwatch.accounts import access
from midwatch.accounts.access import Caller
from midwatch.accounts.models import Team
from midwatch.db.base import Transaction
from midwatch.ids import now_ms
from midwatch.runtimes.models import EnvironmentRow
from midwatch.sessions import binding, search
from midwatch.sessions.marks import UNMARKED
from midwatch.sessions.models import Mark, SessionRow
from midwatch.sessions.schemas import ListSessionsRequest, SessionInfo, SessionList, TokenUsage
from midwatch.sessions.task_listing import LIVE, Activity, activities
from midwatch.sessions.task_models import NEEDS_A_PERSON, TaskRow
from midwatch.sessions.tree import root_of

Condition = ColumnElement[bool]

TEAMS_APART = 12
"""PostgreSQL reads and sorts all sessions of a part that has several teams, but each part takes time to plan."""
LOOKUPS_PER_SESSION_READ = 3

_OTHER = SessionRow.__table__.alias().c
_ASKING = union_all(
    select(_OTHER.id).where(_OTHER.waiting_since > 0),
    select(TaskRow.root_id).where(LIVE, TaskRow.status.in_(NEEDS_A_PERSON)),
)


def list_sessions(tx: Transaction, caller: Caller, request: ListSessionsRequest) -> SessionList:
    if terms := search.terms_of(request.keyword):
        search.prepare(tx)
    page, total = _page(tx, caller, request, terms)
    rows = sorted(tx.scalars(select(SessionRow).where(SessionRow.id.in_(page))), key=lambda row: page.index(row.id))
    sessions, matches = describe_sessions(tx, caller, rows), search.first_matches(tx, rows, terms)
    for session in sessions:
        session.match = matches.get(session.session_id)
    return SessionList(sessions=sessions, total=total)


def ids_to_report_on(caller: Caller, request: ListSessionsRequest) -> Select[str, int]:
    """The member's list, latest first, without what is incognito or is only there because they pinned it."""
    wanted = _checked(_listed(caller, request), _wanted(caller, request), ~SessionRow.incognito)
    return _merged([part & wanted for part in _parts(caller, request)], request)


def _page(tx: Transaction, caller: Caller, request: ListSessionsRequest, terms: list[str]) -> tuple[list[str], int]:
    """Its ids, and the total."""
    listed, wanted = _listed(caller, request), _wanted(caller, request)
    matching = search.holds_all(SessionRow.id, terms)
    pins = select(Mark.session_id).where(Mark.person_id == caller.person_id, Mark.pinned_at > 0)
    readable = listed | access.open_to_every_member(SessionRow.team_id, SessionRow.open_to_account)
    query = select(SessionRow.id, listed).where(SessionRow.id.in_(pins), _checked(readable, wanted), matching)
    pinned = dict(tx.execute(query.order_by(*_order(request))).all())

    shown, end = _checked(listed, wanted), request.offset + request.limit
    parts = [part & shown for part in _parts(caller, request)]
    if terms:
        # For an exact total it takes all its ids at once, since counting apart would search twice.
        found = _search(tx, request, parts, shown, terms, None if request.exact_total else end + 1)
    else:
        found = tx.scalars(_merged(parts, request, end + 1)).all()
    ids = [*pinned, *(session_id for session_id in found if session_id not in pinned)]
    total = len(ids) if request.exact_total else min(len(ids), end + 1)
    if request.exact_total and not terms and len(found) > end:
        counts = (select(func.count()).where(part).scalar_subquery() for part in parts)
        total = sum(tx.execute(select(*counts)).one()) + sum(not is_listed for is_listed in pinned.values())
    return ids[request.offset : end], total


def _search(
    tx: Transaction,
    request: ListSessionsRequest,
    parts: Sequence[Condition],
    shown: Condition,
    terms: Sequence[str],
    limit: int | None,
) -> Sequence[str]:
    """Reads down the list for as long as that is cheaper than the index, as it is for a common word or a short list."""
    lookup = search.cheapest_lookup(tx, terms)
    affordable = lookup.passages // LOOKUPS_PER_SESSION_READ
    others = [term for term in terms if term != lookup.term]
    terms = [lookup.term, *others]  # the rarest rules a session out soonest
    if limit:
        found, read = list[str](), 0
        while (reach := max(limit, read) * 3) <= affordable:
            stretch = _merged(parts, request, reach).offset(read).limit(reach - read).subquery()
            judged = select(stretch.c.id, search.holds_all(stretch.c.id, terms))
            rows = tx.execute(judged.order_by(*_order(request, stretch.c))).all()
            found += [session_id for session_id, holds in rows if holds]
            if len(found) >= limit or read + len(rows) < reach:
                return found
            read = reach
    elif not tx.scalar(union_all(*(select(SessionRow.id).where(part) for part in parts)).offset(affordable).limit(1)):
        return tx.scalars(_merged([part & search.holds_all(SessionRow.id, terms) for part in parts], request)).all()
    holding = SessionRow.id.in_(search.looked_up(tx, lookup.term))
    query = select(SessionRow.id).where(holding, shown, search.holds_all(SessionRow.id, others))
    return tx.scalars(query.order_by(*_order(request)).limit(limit)).all()


def _listed(caller: Caller, request: ListSessionsRequest) -> Condition:
    return access.in_callers_list(caller, SessionRow.person_id, SessionRow.team_id, request.team_ids)


def _checked(*conditions: Condition) -> Condition:
    """For each row, and never through an index. SQLite has no statistics, and would walk the whole account's."""
    return case((and_(*conditions), 1), else_=0) > 0


def _parts(caller: Caller, request: ListSessionsRequest) -> list[Condition]:
    """Where to look for the member's list, in parts that don't overlap and that each follow one index."""
    if request.incident_id:
        return [SessionRow.incident_id == request.incident_id]
    if request.needs_input:
        return [SessionRow.id.in_(_ASKING)]
    parts: list[Condition] = []
    team_ids = () if request.scope == "personal" else request.team_ids or caller.team_ids
    if len(team_ids) > TEAMS_APART:
        parts.append(SessionRow.team_id.in_(team_ids))
    else:
        parts += [SessionRow.team_id == team_id for team_id in set(team_ids)]
    if not (team_ids and request.team_ids):
        parts.append((SessionRow.person_id == caller.person_id) & SessionRow.team_id.not_in(team_ids))
    return parts


def _order(request: ListSessionsRequest, columns: Any = SessionRow) -> list[ColumnElement[Any]]:
    return [column if request.asc else column.desc() for column in (getattr(columns, request.orderby), columns.id)]


def _merged(parts: Sequence[Condition], request: ListSessionsRequest, limit: int | None = None) -> Select[str, int]:
    """Ids, each with what it is ordered by."""
    queries = [select(SessionRow.id, getattr(SessionRow, request.orderby)).where(part) for part in parts]
    if limit:
        queries = [query.order_by(*_order(request)).limit(limit).subquery().select() for query in queries]
    both = union_all(*queries).subquery()
    return select(both.c.id, both.c[request.orderby]).order_by(*_order(request, both.c)).limit(limit)


def _wanted(caller: Caller, request: ListSessionsRequest) -> Condition:
    conditions = [
        SessionRow.account_id == caller.account_id,
        ~SessionRow.unlisted,
        ~SessionRow.incognito | (SessionRow.person_id == caller.person_id),
    ]
    if request.updated_after:
        conditions.append(SessionRow.updated_at > request.updated_after)
    if request.scope != "all":
        conditions.append(SessionRow.team_id == 0 if request.scope == "personal" else SessionRow.team_id != 0)
    if request.team_ids:
        conditions.append(SessionRow.team_id.in_(request.team_ids))
    if request.incident_id:
        conditions.append(SessionRow.incident_id == request.incident_id)
    if request.entry_kinds:
        conditions.append(SessionRow.entry_kind.in_(request.entry_kinds))
    if request.needs_input:
        conditions.append(SessionRow.id.in_(_ASKING))
    if not request.include_subagent_sessions:
        conditions.append(SessionRow.root_id.is_(None))
    if request.status != "all":
        conditions.append(SessionRow.archived_at == 0 if request.status == "active" else SessionRow.archived_at > 0)
    return and_(*conditions)


def describe_sessions(tx: Transaction, caller: Caller, sessions: Sequence[SessionRow]) -> list[SessionInfo]:
    team_names = {team.id: team.name for team in _load(tx, Team, (session.team_id for session in sessions))}
    own_marks = select(Mark).where(Mark.person_id == caller.person_id, Mark.session_id.in_(s.id for s in sessions))
    marks = {mark.session_id: mark for mark in tx.scalars(own_marks)}
    roots = _load(tx, SessionRow, (session.root_id for session in sessions))
    # Held here, so that the transaction has each at hand when a row asks for it.
    _environments = _load(tx, EnvironmentRow, (each.environment_id for each in (*sessions, *roots)))
    return [
        _describe(tx, caller, session, team_names.get(session.team_id, ""), marks.get(session.id, UNMARKED), activity)
        for session, activity in zip(sessions, activities(tx, sessions), strict=True)
    ]


def _load(tx: Transaction, table: Any, ids: Iterable[str | int | None]) -> Sequence[Any]:
    wanted = set(filter(None, ids))
    return tx.scalars(select(table).where(table.id.in_(wanted))).all() if wanted else ()


def _describe(
    tx: Transaction, caller: Caller, session: SessionRow, team_name: str, mark: Mark, activity: Activity
) -> SessionInfo:
    root = root_of(tx, session)
    rights, is_root = access.session_rights(caller, root), not session.root_id
    now = now_ms()
    waited_ms = session.turn_wait_ms + (max(0, now - session.waiting_since) if session.waiting_since else 0)
    return SessionInfo(
        session_id=session.id,
        session_name=session.name,
        person_id=str(session.person_id),
        team_id=session.team_id,
        team_name=team_name,
        incident_id=root.incident_id,
        parent_session_id=session.parent_id or "",
        root_session_id=session.root_id or "",
        entry_kind=session.entry_kind,
        access_source=rights.source,
        is_mine=session.person_id == caller.person_id,
        can_view="view" in rights.allowed,
        can_continue=is_root and "continue" in rights.allowed,
        can_manage=is_root and "manage" in rights.allowed,
        can_fork=is_root and "view" in rights.allowed and not session.turn_seq and session.turn_last_seq > 0,
        share_enabled=bool(session.share_token),
        share_version=session.share_version,
        shared_at=session.shared_at,
        shared_by=session.shared_by,
        archived_at=session.archived_at,
        pinned_at=mark.pinned_at,
        has_unread=is_root and session.reply_seq > mark.read_seq,
        needs_input=bool(activity.asked_at),
        asked_at=activity.asked_at,
        incognito=session.incognito,
        is_running=activity.running,
        standing_tasks=activity.standing_tasks,
        created_at=session.created_at,
        updated_at=session.updated_at,
        context_window=session.context_window,
        current_context_tokens=session.context_tokens,
        current_turn_started_at=session.turn_started_at,
        current_turn_active_ms=max(0, now - session.turn_started_at - waited_ms) if session.invocation_id else 0,
        current_turn_wait_ms=waited_ms,
        current_turn_tokens=session.turn_tokens,
        token_usage=TokenUsage.model_validate(session),
        bound_environment=binding.describe_binding(tx, caller, root),
        approved_patterns=root.approved_patterns,
        language=session.language,
        model=session.model_name,
    )
