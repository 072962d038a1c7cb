"""Any sequence of send, stop, tool failure and crash leaves a history that a strict provider accepts.

The loop, the gate, the inbox, the log and the providers' clients are the real ones. A stop or a crash is a
cancellation at a drawn point: before or after any write, at any token, or inside a tool.
"""

import asyncio
from collections import Counter
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from midwatch.accounts.access import load_caller
from midwatch.accounts.provision import NewMember, provision
from midwatch.agent.context import conversation
from midwatch.agent.limits import Limits
from midwatch.agent.loop import Agent
from midwatch.agent.pool import Pool
from midwatch.db.migrate import open_database
from midwatch.events.history import of_kind
from midwatch.events.live import Live
from midwatch.events.store import read_events
from midwatch.events.types import ModelMessage, ToolResult, TurnEnded, UserMessage
from midwatch.providers.clients import ModelClients
from midwatch.providers.config import ModelConfig
from midwatch.sessions import claims, inbox
from midwatch.sessions.journal import StoredJournal
from midwatch.sessions.schemas import MessageRequest, NewSessionFields
from midwatch.sessions.service import create_session
from midwatch.settings import Settings
from midwatch.tools.gate import Gate
from midwatch.tools.spec import Tool, ToolError, ToolOutput
from tests.support.script import Call, Reply, call, fail, say, tool_call

calls = st.sampled_from(
    [tool_call(name, ends=ends) for name in ("change", "look") for ends in ("well", "empty", "refused", "crashed")]
    + [tool_call("no_such_tool"), tool_call("change", wrong="argument")]
)
replies = st.one_of(
    st.builds(say, st.sampled_from(["The answer.", ""])),
    st.builds(Reply, text=st.sampled_from(["", " ", "Let me look."]), calls=st.lists(calls, min_size=1, max_size=3)),
    st.builds(
        Reply, reasoning=st.just("Hmm."), signature=st.just("sealed"), calls=st.lists(calls, min_size=1, max_size=2)
    ),
    st.just(say("cut off here", break_after=2)),
    st.sampled_from([fail(500), fail(400)]),
)
actions = st.one_of(st.just(("send", 0)), st.tuples(st.sampled_from(["stop", "crash"]), st.integers(0, 25)))


class Arguments(BaseModel):
    ends: str


class TrippedJournal(StoredJournal):
    countdown = None

    def tick(self):
        if self.countdown is not None:
            self.countdown -= 1
            if self.countdown < 0:
                raise asyncio.CancelledError

    async def append(self, *events):
        self.tick()
        await super().append(*events)
        self.tick()

    def stream(self, text, *, thought):
        super().stream(text, thought=thought)
        self.tick()


@dataclass
class Session:
    database: object
    caller: object
    model: object
    id: str
    changes: Counter
    turn: object = None
    sent: int = 0

    async def send(self):
        self.sent += 1
        request = MessageRequest(session_id=self.id, query=f"message {self.sent}")
        _, began = await self.database.write(inbox.send, self.caller, request, Settings.model_construct())
        self.turn = self.turn or began

    async def work(self, until="the end", after=None):
        claim = await self.database.write(claims.claim_turn, self.turn)
        journal = TrippedJournal(self.database, Live(self.database.signals), claim)
        journal.countdown = after
        await journal.load()

        async def run(arguments, context, changes):
            self.changes[context.call_id] += changes
            journal.tick()
            if arguments.ends in ("refused", "crashed"):
                raise ToolError("No.") if arguments.ends == "refused" else RuntimeError("A bug.")
            return ToolOutput("" if arguments.ends == "empty" else "Fine.")

        tools = [
            Tool("change", "Changes something.", Arguments, lambda *given: run(*given, 1), read_only=False),
            Tool("look", "Looks.", Arguments, lambda *given: run(*given, 0), read_only=True),
        ]
        gate = Gate(tools, journal, None, claim.epoch, "UTC", "en")
        agent = Agent(journal, Pool([self.model], first_wait_seconds=0), gate, Limits(max_steps=4), "en")
        task = asyncio.create_task(agent.run_turn())
        await asyncio.wait([task])
        assert task.cancelled() or task.result() is None
        if until != "crash":
            self.turn = await self.database.write(claims.end_turn, self.turn, claim.epoch, journal.draft)


@pytest.fixture
def database(tmp_path):
    opened = open_database(Settings.model_construct(data_dir=tmp_path))
    yield opened
    opened.close()


@pytest.mark.parametrize(
    ("provider", "name"),
    [("openai-compatible", "local"), ("anthropic", "claude-sonnet-5-5"), ("gemini", "gemini-3-pro-preview")],
)
def test_any_sequence_leaves_a_history_that_is_accepted(database, model, provider, name):
    with database.writing() as tx:
        owner = provision(tx, NewMember(account="a", email="owner@example.com", role="owner", team=[]), "")
        caller = load_caller(tx, owner.person_id)
    clients = ModelClients(Settings.model_construct())
    base_url = model.base_url if provider == "openai-compatible" else model.origin
    remote = clients.model(ModelConfig("mdl_1", provider, name, base_url, model.api_key))
    cut_arguments = [Reply(calls=[Call("change", '{"ends":"we')])] if provider != "gemini" else [say("Yes.")]
    statuses = Counter()

    async def play(steps, script):
        upcoming = iter(script)
        model.otherwise = lambda request: next(upcoming, say("Done."))
        row = await database.write(create_session, caller, NewSessionFields())
        session = Session(database, caller, remote, row.id, Counter())
        for action, after in steps:
            if action == "send" or session.turn is None:
                await session.send()
            if action != "send":
                await session.work(action, after)
        await session.send()
        while session.turn:
            await session.work()
        return session, [entry.event for entry in await database.read(read_events, row.id)]

    @settings(max_examples=40, suppress_health_check=list(HealthCheck))
    @example([("send", 0), ("crash", 6)], [call("change", ends="well")])  # dies inside the tool
    @given(
        st.lists(actions, min_size=2, max_size=6),
        st.lists(replies | st.sampled_from(cut_arguments), min_size=3, max_size=10),
    )
    def check(steps, script):
        session, events = runner.run(play(steps, script))

        assert model.refusals == []
        assert max(session.changes.values(), default=0) <= 1
        made = [call.call_id for message in of_kind(events, ModelMessage) for call in message.calls]
        assert [result.call_id for result in of_kind(events, ToolResult)] == made
        assert [message.text for message in of_kind(events, UserMessage)] == [
            f"message {n + 1}" for n in range(session.sent)
        ]
        assert len(of_kind(events, TurnEnded)) == session.sent
        whole = conversation(events)
        for position, event in enumerate(events, 1):
            if isinstance(event, UserMessage):  # what was sent then is still the start of what is sent now
                earlier = conversation(events[:position])
                assert whole[: len(earlier)] == earlier
        statuses.update(result.status for result in of_kind(events, ToolResult))

    with asyncio.Runner() as runner:
        check()
        runner.run(clients.close())
    assert set(statuses) == {"ok", "error", "interrupted", "unknown"}
