"""A person's decision on a command, and the patterns that stay approved for a session."""

from dataclasses import dataclass
from typing import Any

from midwatch.accounts import access, audit
from midwatch.accounts.access import Caller
from midwatch.accounts.audit import Actor
from midwatch.agent.wording import phrase
from midwatch.db.base import Transaction
from midwatch.errors import AccessDenied, InvalidParameter
from midwatch.events.history import of_kind
from midwatch.events.models import EventRow
from midwatch.events.store import read_events
from midwatch.events.types import Approval, ApprovedCall, Asked, Decided, ToolResult
from midwatch.sessions import binding, inbox, state
from midwatch.sessions.models import SessionRow
from midwatch.sessions.schemas import Accepted, AnswerRequest, ForgetApprovalRequest
from midwatch.sessions.service import find_session
from midwatch.sessions.snapshot import stored_call
from midwatch.sessions.task_lifecycle import carry_on
from midwatch.sessions.tree import root_of
from midwatch.text import code_block

MAX_PATTERNS = 200


@dataclass(frozen=True)
class _Request:
    approval: Approval
    invocation_id: str
    waits: bool


def _open_request(tx: Transaction, session: SessionRow, call_id: str) -> _Request:
    entries = read_events(tx, session.id, EventRow.call_id == call_id)
    events = [entry.event for entry in entries]
    holder = next((each for each in events if isinstance(each, Asked | ToolResult) and each.approval), None)
    if holder is None or holder.approval is None:
        raise InvalidParameter(f"call_id: the call {call_id!r} has not asked for approval.")
    queued = [answer for _, answer in inbox.waiting_answers(tx, session.id) if answer.call_id == call_id]
    for earlier in of_kind([*events, *queued], Decided):
        raise InvalidParameter(f"{earlier.person_name} has already {'approved' if earlier.approved else 'denied'} it.")
    if isinstance(holder, Asked) and of_kind(events, ToolResult):
        raise InvalidParameter("The session has moved on, and the command was not run. Ask the agent for it again.")
    return _Request(holder.approval, entries[0].invocation_id, waits=isinstance(holder, Asked))


def decide(tx: Transaction, caller: Caller, session: SessionRow, request: AnswerRequest) -> Accepted:
    """`session` is the one that made the call."""
    root, approved = root_of(tx, session), bool(request.approved)
    binding.require_use(tx, caller, root, available=False)
    if approved and not access.may_approve(caller, root, binding.environment_team(tx, root)):
        raise AccessDenied("Only the session's creator, its team, or an owner or admin can approve a command.")
    asked = _open_request(tx, session, request.call_id)
    if approved:
        if asked.approval.environment_id != root.environment_id:
            raise InvalidParameter("It was asked for in another environment, before the session was forked.")
        binding.require_use(tx, caller, root)
    decided = Decided(
        call_id=request.call_id,
        approved=approved,
        reason=request.reason.strip(),
        patterns=_remember(root, asked.approval) if approved and request.remember else (),
        person_id=caller.person_id,
        person_name=caller.name,
    )
    detail = decided.model_dump(include={"call_id", "reason", "patterns"}) | {"command": asked.approval.command}
    _audit(tx, caller, root, "approval.granted" if approved else "approval.denied", detail)
    if asked.waits:
        inbox.enqueue(tx, session, inbox.written_by(caller, "", request.client_msg_id), decided)
        accepted = Accepted(session_id=session.id, invocation_id=asked.invocation_id)
        if not session.turn_seq:
            carry_on(tx, session)
        return accepted
    state.append(tx, session, "", [decided])
    if not approved:
        return Accepted(session_id=session.id, invocation_id=asked.invocation_id)
    call = stored_call(tx, session.id, asked.invocation_id, request.call_id)
    text = f"{phrase('approved_later', root.language)}\n\n{code_block(asked.approval.command)}"
    message = inbox.written_by(caller, text, request.client_msg_id)
    again = ApprovedCall(name=call.name, arguments=call.arguments)
    envelope = inbox.enqueue(tx, root, message.model_copy(update={"approved_call": again}))
    if not root.turn_seq:
        carry_on(tx, root)
    return inbox.accepted(envelope)


def _remember(root: SessionRow, approval: Approval) -> tuple[str, ...]:
    if not approval.patterns:
        raise InvalidParameter("remember: this command can only be approved once, since it has no fixed pattern.")
    root.approved_patterns = list(dict.fromkeys([*root.approved_patterns, *approval.patterns]))[-MAX_PATTERNS:]
    return approval.patterns


def forget_patterns(tx: Transaction, caller: Caller, request: ForgetApprovalRequest) -> None:
    root = find_session(tx, caller, request.session_id, "manage", lock=True)
    if forgotten := [pattern for pattern in root.approved_patterns if request.pattern in ("", pattern)]:
        root.approved_patterns = [pattern for pattern in root.approved_patterns if pattern not in forgotten]
        _audit(tx, caller, root, "approval.withdrawn", {"patterns": forgotten})


def _audit(tx: Transaction, caller: Caller, root: SessionRow, action: str, detail: dict[str, Any]) -> None:
    actor = Actor(caller.account_id, caller.person_id, root.id)
    audit.record(tx, actor, action, root.environment_id, root.environment_name, detail)
