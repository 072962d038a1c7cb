"""Puts a caller's message in a session's inbox: as a new task, as an answer, or as more for a task at work."""

import re
from contextlib import suppress
from dataclasses import dataclass

from a2a.utils.errors import UnsupportedOperationError
from sqlalchemy import select
from sqlalchemy.orm import aliased

from midwatch.a2a_server import tasks, wire
from midwatch.a2a_server.incoming import Incoming
from midwatch.a2a_server.models import TERMINAL, InboundMessage, InboundTask
from midwatch.a2a_server.standing import Standing, Status, standing_of
from midwatch.a2a_server.work import work_of
from midwatch.accounts.access import Caller
from midwatch.accounts.models import Member
from midwatch.db.base import Transaction
from midwatch.db.database import count_rows
from midwatch.errors import InvalidParameter, RequestTooFrequently, ResourceNotFound
from midwatch.ids import new_id, now_ms
from midwatch.incidents.models import Incident
from midwatch.sessions import answers, inbox, incident_binding
from midwatch.sessions.attachments import Uploads
from midwatch.sessions.models import SessionRow
from midwatch.sessions.reference_schemas import MAX_REFERENCES, ReferencePart
from midwatch.sessions.referring import Secrets
from midwatch.sessions.schemas import AnswerRequest, FilePart, FileReference, MessageRequest, NewSessionFields
from midwatch.sessions.service import create_session, delete_session, find_session
from midwatch.settings import Settings

MAX_MESSAGES_PER_TASK = 200
SEE_THE_FIRST = "(see the answer to the first question)"

_SESSION_ID = re.compile(r"s_[0-9a-f]{24}")
_INCIDENT_ID = re.compile(r"(?<![0-9A-Za-z])inc_[0-9a-f]{24}(?![0-9A-Za-z])")
_NUMBERED = re.compile(r"^[ \t]*([0-9]{1,2})[.)][ \t]+", re.MULTILINE)


@dataclass(frozen=True)
class Admission:
    uploads: Uploads
    secrets: Secrets
    caller: Caller
    message: Incoming

    async def admit(self) -> tasks.Seen:
        database = self.uploads.database
        if not self.message.files:
            return await database.write(self._admit, "", [])
        if repeated := await database.read(self._repeated):
            return repeated
        # Files are stored under their session, so it has to exist before the message does.
        session_id, is_new = await database.write(self._session_for_files)
        try:
            files = [
                await self.uploads.attach(self.caller, session_id, name, content, inline=True)
                for name, content in self.message.files
            ]
            seen = await database.write(self._admit, session_id, [file.object_key for file in files])
            is_new &= seen.task.session_id != session_id
            return seen
        finally:
            if is_new:
                with suppress(ResourceNotFound):
                    await database.write(delete_session, self.caller, session_id)

    @property
    def _settings(self) -> Settings:
        return self.uploads.settings

    def _repeated(self, tx: Transaction) -> tasks.Seen | None:
        """A caller who has since cancelled or answered the task got its reply, and so is not retrying."""
        message = self.message
        query = select(InboundTask.id).join(InboundMessage).where(InboundTask.person_id == self.caller.person_id)
        query = query.where(InboundMessage.digest == message.digest)
        if message.task_id:
            query = query.where(InboundTask.id == message.task_id, InboundMessage.number > 0)
        else:
            later = aliased(InboundMessage)
            went_on = select(later.number).where(later.task_id == InboundTask.id, later.number > 0).exists()
            query = query.where(InboundMessage.number == 0, ~went_on, InboundTask.state != "canceled")
        if message.context_id:
            query = query.where(InboundTask.context_id == message.context_id)
        task_id = tx.scalar(query.order_by(InboundTask.created_at).limit(1))
        return tasks.see(tx, self.caller, task_id) if task_id else None

    def _session_for_files(self, tx: Transaction) -> tuple[str, bool]:
        if self.message.task_id:
            return self._open_task(tx)[0].session_id, False
        known = self._session_of_context(tx)
        return known or self._new_session(tx), not known

    def _admit(self, tx: Transaction, files_session_id: str, object_keys: list[str]) -> tasks.Seen:
        # There may be no session to lock yet. This lock doesn't hold up rows that refer to the member.
        tx.get(Member, self.caller.person_id, with_for_update={"key_share": True})
        if repeated := self._repeated(tx):
            return repeated
        if self.message.task_id:
            task, status = self._open_task(tx)
        else:
            session_id = self._session_of_context(tx) or files_session_id or self._new_session(tx)
            if files_session_id not in ("", session_id):
                raise RequestTooFrequently("Another message has just begun this context. Send this one again.", 1)
            task, status = self._new_task(tx, session_id)
        self._require_same_options(tx.get_one(SessionRow, task.session_id))
        number = count_rows(tx, select(InboundMessage.number).where(InboundMessage.task_id == task.id))
        if number >= MAX_MESSAGES_PER_TASK:
            raise InvalidParameter(f"A task takes at most {MAX_MESSAGES_PER_TASK} messages. Begin another.")
        question = wire.status_message(task, status, self._settings.public_url) if status.asked else None
        own = self.message.kept | {"taskId": task.id, "contextId": task.context_id}
        tx.add(
            InboundMessage(
                task_id=task.id,
                number=number,
                account_id=task.account_id,
                digest=self.message.digest,
                invocation_id=self._deliver(tx, task.session_id, status, object_keys),
                history=[question, own] if question and status.state == "input_required" else [own],
            )
        )
        tx.flush()
        return tasks.see(tx, self.caller, task.id)

    def _open_task(self, tx: Transaction) -> tuple[InboundTask, Status]:
        task = tasks.find_task(tx, self.caller, self.message.task_id, lock=True)
        if self.message.context_id not in ("", task.context_id):
            raise InvalidParameter("message.contextId: this task belongs to another context.")
        status = standing_of(tx, task, work_of(tx, task)).status
        if status.state in TERMINAL:
            raise UnsupportedOperationError(
                f"This task is {status.state} and takes no more messages. To go on, send its contextId with no taskId."
            )
        return task, status

    def _session_of_context(self, tx: Transaction) -> str:
        """A name that the caller chose is theirs alone. A session's id must be that of a session of theirs."""
        context_id, person_id = self.message.context_id, self.caller.person_id
        if _SESSION_ID.fullmatch(context_id):
            if not tx.scalar(select(SessionRow.id).filter_by(id=context_id, person_id=person_id)):
                raise InvalidParameter("message.contextId: there is no such context. Leave it out to begin one.")
            return context_id
        named = select(InboundTask.session_id).filter_by(context_id=context_id, person_id=person_id)
        return tx.scalar(named.limit(1)) or ""

    def _new_session(self, tx: Transaction) -> str:
        options = self.message.options
        fields = NewSessionFields(entry_kind="api", incognito=options.incognito is not False)
        session = create_session(tx, self.caller, fields)
        session.unlisted, session.open_to_account = session.incognito, options.visibility == "account"
        return session.id

    def _new_task(self, tx: Transaction, session_id: str) -> tuple[InboundTask, Status]:
        session = find_session(tx, self.caller, session_id, "continue", lock=True)
        status = Status(state="submitted", at=now_ms())
        task = InboundTask(
            id=new_id("a2a"),
            session_id=session.id,
            account_id=session.account_id,
            person_id=self.caller.person_id,
            context_id=self.message.context_id or session.id,
            created_at=status.at,
            status_at=status.at,
            standing=Standing(status=status).model_dump_json(),
        )
        tx.add(task)
        tx.flush()
        return task, status

    def _require_same_options(self, session: SessionRow) -> None:
        is_open = session.open_to_account or session.team_id
        fixed = {"incognito": session.incognito, "visibility": "account" if is_open else "private"}
        for name, value in fixed.items():
            if getattr(self.message.options, name) not in (None, value):
                raise InvalidParameter(f"message.metadata: {name} was fixed by this context's first message.")

    def _deliver(self, tx: Transaction, session_id: str, status: Status, object_keys: list[str]) -> str:
        """Gives the turn that the message begins, if it begins one."""
        text, asked, options = self.message.text, status.asked, self.message.options
        if asked and options.incident_id:
            session = find_session(tx, self.caller, session_id, "manage", lock=True)
            incident_binding.attach(tx, self.caller, session, options.incident_id, with_team=False)
        if asked and asked.needs_decision:
            return ""  # in the inbox, it would pass over the call that a person has yet to see
        # An answer has no room for files. A plain message brings them, and takes the place of the session's own answer.
        if asked and (status.asker or not object_keys):
            given = _as_answers(text.strip() or "(sent files)", len(asked.questions))
            # Not validated: a form's limit on an answer's length is lower than a message's.
            answer = AnswerRequest.model_construct(
                session_id=session_id, call_id=asked.call_id, task_id=status.asker, answers=given
            )
            answers.answer(tx, self.caller, answer)
            if not object_keys:
                return ""
        files = [FilePart(type="file", file=FileReference(object_key=key)) for key in object_keys]
        request = MessageRequest(
            session_id=session_id,
            query=text,
            parts=[*files, *self._mentioned_incidents(tx)],
            incident_id=options.incident_id,
            incident_team=options.visibility != "private",
            environment_kind=options.environment,
            environment_id=options.environment_id,
        )
        return inbox.send(tx, self.caller, request, self._settings, self.secrets).invocation_id

    def _mentioned_incidents(self, tx: Transaction) -> list[ReferencePart]:
        """Many calling agents can send only text. An id that is not of this account stays mere text."""
        named = [*dict.fromkeys(_INCIDENT_ID.findall(self.message.text))][: MAX_REFERENCES - 1]  # and the bound one
        query = select(Incident.id).where(Incident.account_id == self.caller.account_id, Incident.id.in_(named))
        known = set(tx.scalars(query)) if named else set()
        return [ReferencePart(type="ref", ref=incident_binding.incident_key(each)) for each in named if each in known]


def _as_answers(text: str, questions: int) -> list[list[str]]:
    """Lines numbered as the questions were answer one each. Any other text answers them all."""
    before, *pieces = _NUMBERED.split(text)
    numbers, texts = [int(number) for number in pieces[::2]], pieces[1::2]
    if questions > 1 and not before.strip() and numbers == [*range(1, questions + 1)] and all(map(str.strip, texts)):
        return [[each] for each in texts]
    return [[text], *([SEE_THE_FIRST] for _ in range(questions - 1))]
