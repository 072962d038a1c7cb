"""The real `midwatch runner`, in its own process, and sessions on it."""

import secrets
import subprocess

from tests.support.api import of_kind, results
from tests.support.server import MIDWATCH, Stoppable, clean_environment
from tests.support.waiting import eventually

ALLOW_ALL = 'permission:\n  "*": allow\n'


class Runner(Stoppable):
    """Registered by `api`, but not started yet."""

    def __init__(
        self, api, folder, rules=None, url=None, wrapper=(), flags=(), variables=None, program=MIDWATCH, **fields
    ):
        self.api, self.url, self.wrapper, self.variables = api, url or api.url, wrapper, variables or {}
        self.program = program
        self.name = fields.pop("name", f"runner-{secrets.token_hex(3)}")
        created = api.call("environment/create", name=self.name, **fields)
        self.id, self.token, self.command = created["environment_id"], created["token"], created["command"]
        self.folder = folder / self.id
        self.folder.mkdir()
        self.workdir, self.flags, self.process = self.folder / "work", list(flags), None
        if rules:
            (self.folder / "rules.yaml").write_text(rules)
            self.flags += ["--rules", self.folder / "rules.yaml"]

    @property
    def output(self):
        return (self.folder / "log").read_text()

    @property
    def status(self):
        return self.api.call("environment/get", environment_id=self.id)["status"]

    def launch(self):
        (self.folder / "token").write_text(self.token)
        arguments = ["--url", self.url, "--token-file", self.folder / "token", "--workdir", self.workdir, *self.flags]
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                [*self.wrapper, self.program, "runner", *map(str, arguments)],
                env=clean_environment(**self.variables),
                stdout=log,
                stderr=log,
            )
        return self

    def start(self):
        before = self.connections
        self.launch()
        self.await_connection(before + 1)
        return self

    @property
    def connections(self):
        return self.output.count("Connected to") if self.process else 0

    def await_connection(self, number):
        def connected():
            assert self.process.poll() is None, self.output
            return self.connections >= number

        eventually(connected, "the runner to connect")

    def await_status(self, status):
        eventually(lambda: self.status == status, f"the runner to be {status}")

    def workspace(self, session_id):
        return self.workdir / "sessions" / session_id / "workspace"


def begin(api, environment_id, query="go", **fields):
    """Gives the id of a new session there."""
    return api.call("session/message", query=query, environment_id=environment_id, **fields)["session_id"]


def outputs(events):
    return [result.get("output") or result["error"] for result in results(events)]


def await_approval(api, session_id):
    """Gives the request that the session waits on."""
    events = api.settle(session_id)
    assert api.get(session_id)["session"]["needs_input"], outputs(events)
    return of_kind(events, "asked")[-1]["detail"]


def decide(api, session_id, approved=True, **fields):
    """On the request that the session waits on. Gives its events once it is idle again."""
    call_id = await_approval(api, session_id)["call_id"]
    api.call("session/answer", session_id=session_id, call_id=call_id, approved=approved, **fields)
    return api.settle(session_id)


def audited(api, **filters):
    """Oldest first."""
    return api.call("audit/list", limit=100, **filters)["entries"][::-1]
