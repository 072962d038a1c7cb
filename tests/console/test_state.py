"""A snapshot plus frames equals a fresh load: the real server's recordings, through the console's real reducer."""

import json
import random
import subprocess
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.browser.tasks import delegate
from tests.support.api import of_kind, parts, tokens
from tests.support.runner import await_approval
from tests.support.script import Hold, Reply, bash, call, say, tool_call
from tests.support.tasks import cast
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers

HERE = Path(__file__).parent
SEEDS, STEPS = range(4), 20
SMALL_PAGE = 7
SO_FAR = "Still looking"
WEIGHTS = {
    **dict.fromkeys(["send", "queue", "answer", "skip", "edit", "withdraw"], 4),
    **dict.fromkeys(["stop", "finish"], 2),
    **dict.fromkeys(["compact", "rename", "rewind", "late answer"], 1),
}


@pytest.fixture
def replay():
    with subprocess.Popen(
        ["node", HERE / "reducer.mjs"], cwd=HERE.parents[1] / "web", stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as node:

        def state_of(tab):
            recording = {"pages": tab.pages, "connections": [stream.frames for stream in tab.streams]}
            node.stdin.write(json.dumps(recording).encode() + b"\n")
            node.stdin.flush()
            return json.loads(node.stdout.readline())

        yield state_of


class Tab:
    """Loads the session as the console does, and follows it."""

    def __init__(self, api, session_id):
        self.api, self.session_id, self.streams, self.connection = api, session_id, [], ExitStack()
        self.pages = [api.get(session_id, limit=SMALL_PAGE)]
        if cursor := self.pages[-1]["search_after_ctx"]:
            self.pages.append(api.get(session_id, search_after_ctx=cursor))
        self.connect()

    @property
    def cursor(self):
        stored = (frame["event_id"] for stream in self.streams for frame in stream.frames if "event_id" in frame)
        return max(stored, default=self.pages[0]["last_event_id"])

    def connect(self):
        self.streams.append(
            self.connection.enter_context(self.api.stream(self.session_id, last_event_id=self.cursor, follow=True))
        )
        self.connected = True

    def disconnect(self):
        self.connection.close()
        self.connected = False

    def catch_up(self, page):
        running = page["events"][-1]["invocation_id"] if page["session"]["is_running"] else None

        def has_reply_so_far(frames):
            return tokens([frame for frame in frames if frame["invocation_id"] == running]).endswith(SO_FAR)

        self.streams[-1].until(
            lambda frames: self.cursor == page["last_event_id"] and (not running or has_reply_so_far(frames))
        )


class Responder:
    """Does to a session whatever a person can. Each message's last word tells the model how to reply."""

    def __init__(self, api, model, draw):
        self.api, self.draw, self.hold = api, draw, Hold()
        model.otherwise = self.reply
        self.session_id = api.new_session()
        api.ask("The first", session_id=self.session_id)

    def reply(self, request):
        if request.last.role == "tool":
            return self.slowly() if "A: slow" in request.last.text else say("It is done [[1: Saved]].")
        match request.last.text.split()[-1]:
            case "slow":
                return self.slowly()
            case "ask":
                return call("ask_user", questions=[{"question": "How?", "options": ["slow", "fast"]}])
            case "plan":
                return Reply(reasoning="Plan first.", calls=[tool_call("write_todos", todos=[{"content": "Look"}])])
        return say("Here it is.")

    def slowly(self):
        self.hold = Hold()
        return say(f"{SO_FAR} into it.", holds={2: self.hold})

    def at_rest(self):
        """The session, once it is idle or its model is held."""

        def page_if_resting():
            hold = self.hold
            held = hold.reached.is_set() and not hold.released.is_set()
            page = self.api.get(self.session_id)
            return (held or not page["session"]["is_running"]) and page

        return eventually(page_if_resting)

    def act(self, page):
        """Takes one of the actions that the page offers, and names it."""
        draw, session, hold = self.draw, page["session"], self.hold
        text = f"Message {draw.randrange(1000)} {draw.choice(['plain', 'plan', 'ask', 'ask', 'slow', 'slow'])}"
        turns = [event["invocation_id"] for event in of_kind(page["events"], "user_message")]
        asked = [event["detail"]["call_id"] for event in of_kind(page["events"], "asked")]
        queued = [message["invocation_id"] for message in page["pending_messages"]]

        actions = {
            "queue" if session["is_running"] else "send": ("message", {"query": text}),
            "rename": ("rename", {"session_name": text}),
        }
        if not session["needs_input"]:
            actions["compact"] = ("message", {"query": "/compact"})
        if earlier := turns[:-1] if session["is_running"] else turns:
            actions["rewind"] = ("rewind", {"invocation_id": draw.choice(earlier[-3:]), "query": text})
        if session["is_running"]:
            actions |= {"stop": ("interrupt", {}), "finish": (None, {})}
        if queued:
            actions["edit"] = ("message/edit", {"invocation_id": draw.choice(queued), "query": text})
            actions["withdraw"] = ("message/cancel", {"invocation_id": draw.choice(queued)})
        if asked:
            answer = ("answer", {"call_id": asked[-1], "answers": [[draw.choice(["slow", "fast"])]]})
            skip = ("answer", {"call_id": asked[-1], "answers": []})
            actions |= {"answer": answer, "skip": skip} if session["needs_input"] else {"late answer": answer}

        weights = [WEIGHTS[name] for name in actions]
        (name,) = draw.choices(list(actions), weights)
        route, body = actions[name]
        if route:
            self.api.call(f"session/{route}", session_id=self.session_id, **body)
        if name in ("stop", "finish", "rewind"):
            hold.release()
        return name


def test_a_snapshot_plus_frames_equals_a_fresh_load(api, model, replay):
    taken, kinds = Counter(), set()
    for seed in SEEDS:
        draw = random.Random(seed)
        responder = Responder(api, model, draw)
        tabs, history = [Tab(api, responder.session_id)], []
        page = responder.at_rest()
        for _ in range(STEPS):
            history.append(responder.act(page))
            # Loaded while the action is still taking effect. The first tab stays for the whole session.
            tabs.append(Tab(api, responder.session_id))
            if len(tabs) > 3:
                tabs.pop(draw.randrange(1, 3)).disconnect()
            page = responder.at_rest()

            fresh = Tab(api, responder.session_id)
            fresh.catch_up(page)
            fresh.disconnect()
            expected, session = replay(fresh), page["session"]
            assert expected["running"] == session["is_running"]
            assert expected["waiting"] == expected["asking"] == session["needs_input"]
            assert expected["draft"] == (SO_FAR if session["is_running"] else None)
            kinds.update(event["detail"]["kind"] for event in page["events"])

            for tab in tabs:
                if tab is not tabs[0] and draw.random() < 0.3:
                    tab.disconnect() if tab.connected else tab.connect()
                if tab.connected:
                    tab.catch_up(page)
                    assert replay(tab) == expected, f"seed {seed}, after {history}"
        for tab in tabs:
            tab.disconnect()
        api.call("session/delete", session_id=responder.session_id)
        taken.update(history)

    assert set(taken) == set(WEIGHTS)
    assert kinds >= {"asked", "compacting", "compacted", "interrupted", "tool_result"}


def test_so_it_does_with_tasks(api, model, replay):
    first, second = Hold(), Hold()
    question = call("ask_user", questions=[{"question": "Where?"}])
    watch = tool_call("monitor", command="sleep 600", description="Pool use")
    cast(
        model,
        Begin=[Reply(calls=[watch, delegate("Wait")]), question],
        Wait=[bash("true"), say("Still here", holds={1: first})],
        Delegate=[Reply(calls=[delegate("Ask")]), say("Sent.")],
        Ask=[question, say("Still here", holds={1: second})],
    )
    session_id = api.new_session()
    api.call("session/rename", session_id=session_id, session_name="Outage")
    tabs = [Tab(api, session_id)]

    def act(route, statuses, asking=False, hold=None, **body):
        """Compares the tabs once the tasks have come to these states, and the root's turns have ended."""
        api.call(f"session/{route}", session_id=session_id, **body)
        tabs.append(Tab(api, session_id))
        if hold:
            hold.wait_until_reached()

        def page_if_resting():
            page = api.get(session_id)
            last = page["events"][-1]
            ended = last["detail"]["kind"] == "asked" if asking else last["turn_complete"]
            return ended and [task["status"] for task in page["tasks"]] == statuses.split() and page

        def agree():
            page = eventually(page_if_resting, statuses)
            fresh = Tab(api, session_id)
            fresh.disconnect()
            for tab in tabs:
                tab.streams[-1].until(lambda _, tab=tab: tab.cursor >= page["last_event_id"])
            states = [replay(tab) for tab in (fresh, *tabs)]
            # A report may have begun another turn meanwhile.
            if api.get(session_id)["last_event_id"] != page["last_event_id"]:
                return None
            assert states == [{**states[0], "tasks": page["tasks"], "running": False, "asking": asking}] * len(states)
            return page

        return eventually(agree)

    page = act("message", "running running", asking=True, hold=first, query="Begin")
    assert page["session"]["is_running"]
    model.script(Reply(calls=[delegate("Delegate")]))
    page = act("message", "running running running awaiting_input", query="Go on")
    later, (_, held, _, asker) = page["events"][-1]["invocation_id"], page["tasks"]
    answer = {"task_id": asker["task_id"], "call_id": asker["question"]["call_id"], "answers": [["EU"]]}
    act("answer", "running running running running", hold=second, **answer)
    act("task/stop", "running interrupted running running", task_id=held["task_id"])
    act("interrupt", "running interrupted interrupted interrupted")
    act("rewind", "running interrupted", invocation_id=later, query="Never mind")
    for tab in tabs:
        tab.disconnect()
    api.call("session/delete", session_id=session_id)


@pytest.mark.parametrize("entry_kind", ["web", "automation"])
def test_so_it_does_with_approvals(api, model, new_runner, replay, entry_kind):
    runner, attended = new_runner(api).start(), entry_kind == "web"
    calls = [tool_call("bash", command=f"mkdir {name}") for name in ("one", "two", "three")]
    cast(model, go=[Reply(calls=calls)])
    session_id = api.new_session(entry_kind=entry_kind)
    api.call("session/rename", session_id=session_id, session_name="Outage")
    api.send(session_id, "go", environment_id=runner.id)
    tabs = [Tab(api, session_id)]

    for number, approved in enumerate([False, True, False]):
        if attended:
            call_id = await_approval(api, session_id)["call_id"]
        else:
            call_id = parts(api.settle(session_id), "function_call")[number]["id"]
        api.call("session/answer", session_id=session_id, call_id=call_id, approved=approved)
        tabs.append(Tab(api, session_id))
        api.settle(session_id)
        page, fresh = api.get(session_id), Tab(api, session_id)
        fresh.disconnect()
        expected = replay(fresh)
        assert (expected["running"], expected["asking"]) == (False, attended and number < 2)
        assert len(expected["turns"]) == len(of_kind(page["events"], "user_message"))
        assert len(expected["lateDecisions"]) == (0 if attended else number + 1)
        for tab in tabs:
            tab.catch_up(page)
            assert replay(tab) == expected
    for tab in tabs:
        tab.disconnect()
