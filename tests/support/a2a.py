"""The remote agent of tests/peers, and helpers for sessions that delegate to it."""

import subprocess
from pathlib import Path

import httpx2

from tests.support.script import Reply, tool_call
from tests.support.server import Stoppable, free_port
from tests.support.waiting import eventually

INSTRUCTIONS = "---\nsummary: Reads the fleet's metrics\n---\nAlways name the region."


class RemoteAgent(Stoppable):
    def __init__(self, binding="JSONRPC"):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        script = Path(__file__).parents[1] / "peers" / "a2a-agent.mjs"
        self.process = subprocess.Popen(["node", script, str(port), binding], stdout=subprocess.DEVNULL)
        self._http = httpx2.Client(trust_env=False, verify=False)
        eventually(self._answers, "the remote agent to start")

    def _answers(self):
        assert self.process.poll() is None, "run `make test-servers` once, to install tests/peers"
        try:
            return self.control()
        except httpx2.TransportError:
            return False

    def control(self, **settings):
        """Takes `finish`, `down`, `mute`, `credentials`, `card` and `reset`. Gives all that it has seen."""
        return self._http.post(f"{self.url}/control", json=settings).json()

    @property
    def texts(self):
        return [message["text"] for message in self.control()["messages"]]

    @property
    def credentials_seen(self):
        return {request["credential"] for request in self.control()["requests"]}

    def register(self, api, name="metrics", **fields):
        """Gives its id."""
        fields = {"agent_name": name, "instructions": INSTRUCTIONS, "card_url": self.url, **fields}
        return api.call("a2a-agent/create", **fields)["agent_id"]


def delegate(*prompts, to="metrics"):
    return Reply(calls=[tool_call("agent_dispatch", agent_name=to, prompt=prompt) for prompt in prompts])
