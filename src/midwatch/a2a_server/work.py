"""The part of a session's work that belongs to one task."""

from dataclasses import dataclass

from sqlalchemy import select

from midwatch.a2a_server.models import InboundMessage, InboundTask
from midwatch.db.base import Transaction
from midwatch.events.models import EventRow
from midwatch.events.store import kind_in, read_events
from midwatch.events.types import UserMessage
from midwatch.sessions.models import Envelope, SessionRow
from midwatch.sessions.task_listing import tasks_below
from midwatch.sessions.task_models import TaskRow
from midwatch.sessions.task_reports import unread_reports


@dataclass(frozen=True)
class Work:
    session: SessionRow
    messages: list[Envelope]
    turns: set[str]
    """Those of its messages, and those that its subagents' reports began."""
    agents: list[TaskRow]
    """At every level. Commands and monitors may run for ever, so a task doesn't wait for them."""
    unread: list[Envelope]
    """Its subagents' reports."""
    read_elsewhere: bool
    """One of those reports was held back, and went along with someone's later message."""

    @property
    def has_the_turn(self) -> bool:
        return self.session.invocation_id in self.turns

    @property
    def live_agents(self) -> list[TaskRow]:
        return [agent for agent in self.agents if not agent.ended_at]

    @property
    def queued(self) -> list[Envelope]:
        return [envelope for envelope in [*self.messages, *self.unread] if envelope.state == "waiting"]


def work_of(tx: Transaction, task: InboundTask) -> Work:
    session = tx.get_one(SessionRow, task.session_id)
    sent = select(InboundMessage.invocation_id).where(InboundMessage.task_id == task.id)
    messages = list(tx.scalars(select(Envelope).where(Envelope.invocation_id.in_(sent)).order_by(Envelope.seq)))
    turns, read_elsewhere = {envelope.invocation_id for envelope in messages}, False
    since = messages[0].seq
    agents = tasks_below(tx, session, TaskRow.kind.not_in(("shell", "monitor")), TaskRow.seq > since)
    if not agents:
        return Work(session, messages, turns, [], [], read_elsewhere)
    started_in = {agent.id: agent.root_invocation_id for agent in agents}
    for entry in read_events(tx, session.id, EventRow.seq > since, kind_in([UserMessage])):
        message = entry.event
        if isinstance(message, UserMessage) and any(started_in.get(each.task_id) in turns for each in message.reports):
            if message.source == "task":
                turns.add(entry.invocation_id)
            read_elsewhere |= entry.invocation_id not in turns
    agents = [agent for agent in agents if agent.root_invocation_id in turns]
    unread = tx.scalars(unread_reports(session.id).where(Envelope.task_id.in_([agent.id for agent in agents])))
    return Work(session, messages, turns, agents, list(unread), read_elsewhere)
