"""Creating, finding, listing and deleting sessions."""

from collections.abc import Sequence

from sqlalchemy import delete, false, select

from midwatch.accounts import access
from midwatch.accounts.access import Caller, SessionAction
from midwatch.accounts.models import Account, Team
from midwatch.db.base import Transaction
from midwatch.db.database import count_rows
from midwatch.db.signals import signal
from midwatch.events.live import LOG_CHANGED
from midwatch.ids import new_id, now_ms
from midwatch.sessions.models import SessionRow
from midwatch.sessions.schemas import (
    BoundEnvironment,
    ListSessionsRequest,
    NewSessionFields,
    SessionInfo,
    SessionList,
    TokenUsage,
)

SESSION_DELETED = "deleted"
SANDBOX = BoundEnvironment(kind="cloud", id="", name="Sandbox", status="online")


def create_session(tx: Transaction, caller: Caller, fields: NewSessionFields) -> SessionRow:
    access.require_usable_team(tx, caller, fields.team_id)
    session = SessionRow(
        id=new_id("s"),
        account_id=caller.account_id,
        person_id=caller.person_id,
        team_id=fields.team_id,
        entry_kind=fields.entry_kind,
        incognito=fields.incognito,
        language=fields.language or tx.get_one(Account, caller.account_id).language,
    )
    tx.add(session)
    tx.flush()
    return session


def find_session(
    tx: Transaction, caller: Caller, session_id: str, action: SessionAction, *, lock: bool = False
) -> SessionRow:
    session = access.find_in_account(tx, caller, SessionRow, session_id, "session", lock=lock)
    access.session_rights(caller, session).require(action)
    return session


def delete_session(tx: Transaction, caller: Caller, session_id: str) -> None:
    find_session(tx, caller, session_id, "manage", lock=True)
    tx.execute(delete(SessionRow).where(SessionRow.id == session_id))
    signal(tx, SESSION_DELETED, session_id)
    signal(tx, LOG_CHANGED, session_id)


def list_sessions(tx: Transaction, caller: Caller, request: ListSessionsRequest) -> SessionList:
    query = select(SessionRow).where(
        SessionRow.account_id == caller.account_id,
        access.in_callers_list(caller, SessionRow.person_id, SessionRow.team_id, request.team_ids),
    )
    if request.scope != "all":
        query = query.where(SessionRow.team_id == 0 if request.scope == "personal" else SessionRow.team_id != 0)
    if request.team_ids:
        query = query.where(SessionRow.team_id.in_(request.team_ids))
    if request.entry_kinds:
        query = query.where(SessionRow.entry_kind.in_(request.entry_kinds))
    if request.status == "archived":
        query = query.where(false())
    if keyword := request.keyword.strip().casefold():
        query = query.where(SessionRow.folded_name.contains(keyword, autoescape=True))
    order = SessionRow.created_at if request.orderby == "created_at" else SessionRow.updated_at
    page = query.order_by(order if request.asc else order.desc(), SessionRow.id).offset(request.offset)
    sessions = tx.scalars(page.limit(request.limit)).all()
    return SessionList(sessions=describe_sessions(tx, caller, sessions), total=count_rows(tx, query))


def describe_sessions(tx: Transaction, caller: Caller, sessions: Sequence[SessionRow]) -> list[SessionInfo]:
    team_ids = {session.team_id for session in sessions if session.team_id}
    teams = tx.scalars(select(Team).where(Team.id.in_(team_ids))) if team_ids else ()
    team_names = {team.id: team.name for team in teams}
    return [_describe(caller, session, team_names.get(session.team_id, "")) for session in sessions]


def _describe(caller: Caller, session: SessionRow, team_name: str) -> SessionInfo:
    rights = access.session_rights(caller, session)
    return SessionInfo(
        session_id=session.id,
        session_name=session.name,
        person_id=str(session.person_id),
        team_id=session.team_id,
        team_name=team_name,
        entry_kind=session.entry_kind,
        access_source=rights.source,
        is_mine=session.person_id == caller.person_id,
        can_view="view" in rights.allowed,
        can_continue="continue" in rights.allowed,
        can_manage="manage" in rights.allowed,
        can_fork=False,
        incognito=session.incognito,
        is_running=bool(session.turn_seq),
        created_at=session.created_at,
        updated_at=session.updated_at,
        context_window=session.context_window,
        current_context_tokens=session.context_tokens,
        current_turn_started_at=session.turn_started_at,
        current_turn_active_ms=max(0, now_ms() - session.turn_started_at) if session.turn_seq else 0,
        current_turn_tokens=session.turn_tokens,
        token_usage=TokenUsage.model_validate(session),
        bound_environment=SANDBOX if session.last_seq else None,
        language=session.language,
        model=session.model_name,
    )
