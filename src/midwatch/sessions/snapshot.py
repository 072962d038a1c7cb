"""Reading a session: one consistent page with the cursor to subscribe from, or one call."""

from midwatch.accounts.access import Caller
from midwatch.agent.reports import all_reports
from midwatch.db.base import Transaction
from midwatch.errors import ResourceNotFound
from midwatch.events.history import of_kind
from midwatch.events.models import EventRow
from midwatch.events.store import kind_in, read_events, read_last
from midwatch.events.types import ModelMessage, ToolCall, ToolResult, UserMessage
from midwatch.sessions.inbox import pending_messages
from midwatch.sessions.listing import describe_sessions
from midwatch.sessions.marks import feedback_of
from midwatch.sessions.models import SessionRow
from midwatch.sessions.projection import LISTED_KINDS, event_id, function_call, listed_event, seq_of
from midwatch.sessions.schemas import CallOutput, GetSessionRequest, OutputRequest, SessionPage
from midwatch.sessions.service import find_session
from midwatch.sessions.task_listing import describe_tasks, find_task, session_of_task, tasks_below
from midwatch.sessions.tree import root_of


def session_page(tx: Transaction, caller: Caller, request: GetSessionRequest) -> SessionPage:
    session = find_session(tx, caller, request.session_id, "view")
    conditions = [kind_in(LISTED_KINDS)]
    if request.search_after_ctx:
        conditions.append(EventRow.seq < seq_of(session.id, request.search_after_ctx, "search_after_ctx"))
    newest = read_events(tx, session.id, *conditions, newest_first=True, limit=request.limit + 1)
    events = [listed_event(session.id, entry, session.compacted_seq) for entry in reversed(newest[: request.limit])]
    has_more_older = len(newest) > request.limit
    return SessionPage(
        session=describe_sessions(tx, caller, [session])[0],
        events=events,
        has_more_older=has_more_older,
        search_after_ctx=events[0].event_id if has_more_older else "",
        pending_messages=pending_messages(tx, session.id),
        tasks=describe_tasks(tasks_below(tx, session)),
        last_event_id=event_id(session.id, session.last_seq),
        feedback=feedback_of(tx, caller, session.id),
    )


def call_output(tx: Transaction, caller: Caller, request: OutputRequest) -> CallOutput:
    session = find_session(tx, caller, request.session_id, "view")
    if request.task_id:
        session = session_of_task(tx, session, request.task_id)
    found = read_last(tx, session.id, kind_in([ToolResult]), EventRow.call_id == request.call_id)
    if found and isinstance(result := found.event, ToolResult):
        call = function_call(stored_call(tx, session.id, found.invocation_id, result.call_id))
        return CallOutput(call=call, status=result.status, output=result.output)
    return _reported_output(tx, session, request.call_id)


def _reported_output(tx: Transaction, session: SessionRow, report_id: str) -> CallOutput:
    """Shown as the output of the call that started the task."""
    messages = read_events(tx, session.id, kind_in([UserMessage]), EventRow.data.contains(report_id, autoescape=True))
    for report in all_reports([entry.event for entry in messages]):
        if report.report_id == report_id:
            task = find_task(tx, root_of(tx, session), report.task_id)
            call = function_call(stored_call(tx, task.session_id, task.invocation_id, task.call_id))
            return CallOutput(call=call, status="ok", output=report.text)
    raise ResourceNotFound(f"This session has no finished call with the id {report_id!r}.")


def stored_call(tx: Transaction, session_id: str, invocation_id: str, call_id: str) -> ToolCall:
    turn = read_events(tx, session_id, kind_in([ModelMessage]), EventRow.invocation_id == invocation_id)
    calls = (call for message in of_kind([entry.event for entry in turn], ModelMessage) for call in message.calls)
    return next(call for call in calls if call.call_id == call_id)
