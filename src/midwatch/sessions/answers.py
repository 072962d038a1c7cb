"""Answers to the agent's questions. The first resumes the turn, and a late one becomes a plain message."""

from midwatch.accounts.access import Caller
from midwatch.db.base import Transaction
from midwatch.errors import InvalidParameter, ResourceNotFound
from midwatch.events.history import open_calls
from midwatch.events.models import EventRow
from midwatch.events.store import kind_in, read_last
from midwatch.events.types import Asked, ToolCall
from midwatch.sessions import inbox
from midwatch.sessions.inbox import TurnKey
from midwatch.sessions.models import SessionRow
from midwatch.sessions.schemas import Accepted, AnswerRequest
from midwatch.sessions.service import find_session
from midwatch.tools.gate import validated_arguments
from midwatch.tools.questions import ASK_USER, AskArguments, answer_as_message, answer_result
from midwatch.tools.spec import ToolError


def answer(tx: Transaction, caller: Caller, request: AnswerRequest) -> tuple[Accepted, TurnKey | None]:
    session = find_session(tx, caller, request.session_id, "continue", lock=True)
    if repeat := inbox.sent_before(tx, caller, session.id, request.client_msg_id):
        return _as_first_accepted(tx, session, repeat, request.call_id), None
    call = next((call for call in open_calls(inbox.turn_events(tx, session)) if call.call_id == request.call_id), None)
    asked = _question(tx, session, request.call_id, call)
    answers = [[text.strip() for text in given if text.strip()] for given in request.answers]
    message = inbox.written_by(caller, answer_as_message(answers), request.client_msg_id)
    if call and all(result.call_id != call.call_id for _, result in inbox.waiting_answers(tx, session.id)):
        _check(asked, answers)
        inbox.enqueue(tx, session, message, answer_result(asked, answers, "user_skipped"))
        accepted = Accepted(session_id=session.id, invocation_id=session.invocation_id)
    else:
        accepted = inbox.accepted(inbox.enqueue(tx, session, message))
    return accepted, None if session.turn_seq else inbox.begin_next_turn(tx, session)


def _as_first_accepted(tx: Transaction, session: SessionRow, repeat: Accepted, call_id: str) -> Accepted:
    """An answer in time has no turn of its own: it belongs to its question's."""
    if read_last(tx, session.id, EventRow.invocation_id == repeat.invocation_id):
        return repeat
    call = read_last(tx, session.id, EventRow.call_id == call_id)
    return Accepted(session_id=session.id, invocation_id=call.invocation_id if call else session.invocation_id)


def _question(tx: Transaction, session: SessionRow, call_id: str, call: ToolCall | None) -> Asked:
    found = read_last(tx, session.id, kind_in([Asked]), EventRow.call_id == call_id)
    if found and isinstance(found.event, Asked):
        return found.event
    if call and call.name == ASK_USER.name:  # a program can answer as soon as it sees the call
        try:
            arguments: AskArguments = validated_arguments(ASK_USER, call.arguments)
        except ToolError as error:
            raise InvalidParameter(f"The model's question is malformed. {error}") from None
        return arguments.asked(call_id)
    raise ResourceNotFound(f"This session has no question with the call id {call_id!r}.")


def _check(asked: Asked, answers: list[list[str]]) -> None:
    if answers and len(answers) != len(asked.questions):
        raise InvalidParameter(f"answers: give one list for each of the {len(asked.questions)} questions.")
    for number, question in enumerate(asked.questions, 1):
        given = answers[number - 1] if answers else []
        if question.required and not given:
            raise InvalidParameter(f"answers: question {number} is required.")
        if len(given) > 1 and not question.multi:
            raise InvalidParameter(f"answers: question {number} takes one answer.")
