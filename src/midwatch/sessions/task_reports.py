"""Reports in an inbox. All that wait are read in one turn, so twenty subagents don't cost twenty turns."""

from collections.abc import Sequence

from sqlalchemy import Select, select

from midwatch.db.base import Transaction
from midwatch.events.types import TaskReport, UserMessage
from midwatch.ids import new_id, now_ms
from midwatch.sessions.models import Envelope, SessionRow
from midwatch.sessions.task_models import TaskRow
from midwatch.sessions.tree import root_of
from midwatch.text import clip

BATCH_CHARACTERS = 4000
TURN_CHARACTERS = 60_000


def report_of(task: TaskRow, text: str) -> TaskReport:
    fields = ("kind", "agent_name", "remote_agent_id", "description", "status", "citations", "exit_code", "note")
    return TaskReport(
        report_id=new_id("rep"), task_id=task.id, text=text, **{field: getattr(task, field) for field in fields}
    )


def final_report(task: TaskRow) -> TaskReport:
    """A monitor's output has been reported already."""
    return report_of(task, "" if task.kind == "monitor" else task.result)


def unread_reports(session_id: str) -> Select[Envelope]:
    return select(Envelope).where(
        Envelope.session_id == session_id, Envelope.state.in_(("waiting", "held")), Envelope.task_id != ""
    )


def post(
    tx: Transaction,
    session: SessionRow,
    task: TaskRow,
    reports: Sequence[TaskReport],
    *,
    wakes: bool,
    older: bool = False,
) -> None:
    """A task has one envelope at most, and the batches in it are joined, however long the agent is busy."""
    envelope = tx.scalar(unread_reports(session.id).where(Envelope.task_id == task.id))
    if envelope is None:
        seq = root_of(tx, session).last_seq
        envelope = Envelope(invocation_id=new_id("inv"), session_id=session.id, task_id=task.id, seq=seq)
        envelope.account_id, envelope.person_id = task.account_id, task.person_id
    else:
        unread = UserMessage.model_validate_json(envelope.message).reports
        reports = [*reports, *unread] if older else [*unread, *reports]
    if len(batches := [report for report in reports if report.status == "running"]) > 1:
        text = clip("\n".join(batch.text for batch in batches), BATCH_CHARACTERS)
        reports = [batches[0].model_copy(update={"text": text}), *reports[len(batches) :]]
    envelope.state = "waiting" if wakes else "held"
    envelope.message = UserMessage(
        text="",
        source="task",
        reports=tuple(reports),
        person_id=task.person_id,
        sent_at=now_ms(),
        timezone=task.timezone,
    ).model_dump_json()
    tx.add(envelope)


def take_reports(tx: Transaction, session_id: str, *, only_held: bool) -> tuple[TaskReport, ...]:
    """The oldest, as many as one turn should read."""
    taken: list[TaskReport] = []
    query = unread_reports(session_id).order_by(Envelope.seq, Envelope.task_id)
    for envelope in tx.scalars(query.where(Envelope.state == "held") if only_held else query).all():
        reports = UserMessage.model_validate_json(envelope.message).reports
        if taken and sum(len(report.text) for report in [*taken, *reports]) > TURN_CHARACTERS:
            break
        taken += reports
        tx.delete(envelope)
    return tuple(taken)


def hold_reports(tx: Transaction, session_id: str) -> None:
    for envelope in tx.scalars(unread_reports(session_id)):
        envelope.state = "held"
