"""The real `midwatch` command, in its own process."""

import itertools
import os
import re
import secrets
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
from pydantic import SecretStr

from midwatch.accounts.provision import NewMember, provision
from midwatch.db.database import Database, database_url
from midwatch.settings import Settings
from tests.support.api import Api
from tests.support.forked import Forked
from tests.support.script import PATIENCE_SECONDS
from tests.support.waiting import eventually

MIDWATCH = str(Path(sys.executable).with_name("midwatch"))


def clean_environment(**extra):
    """Without the developer's own settings, keys and proxies."""
    unwanted = re.compile(
        r"(MIDWATCH|ANTHROPIC|OPENAI|GOOGLE)_.*|.*_API_KEY|.*_PROXY|PYTHONDONTWRITEBYTECODE", re.IGNORECASE
    )
    kept = {name: value for name, value in os.environ.items() if not unwanted.fullmatch(name)}
    return kept | {name: str(value) for name, value in extra.items()}


def run_midwatch(*arguments, command=MIDWATCH, cwd=None, **environment):
    return subprocess.run(
        [command, *map(str, arguments)],
        env=clean_environment(**environment),
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS * 2,
    )


def _own_ports():
    """Below those that the kernel gives to any socket that asks, and apart from the other workers'."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    ports = range(20000 + worker, 32768, int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1")))
    # Shuffled, so that two runs at once don't go in step.
    return itertools.cycle(secrets.SystemRandom().sample(ports, len(ports)))


_PORTS = _own_ports()


def free_port():
    """It stays free until its server has started, and while that restarts."""
    for port in itertools.islice(_PORTS, 100):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError("Nothing can listen on loopback.")


class Stoppable:
    process = None

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGCONT)
            self.process.terminate()
            try:
                self.process.wait(PATIENCE_SECONDS)
            finally:
                self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()


class Server(Stoppable):
    """`environment` holds its settings, such as MIDWATCH_MODEL. It keeps its port across restarts.

    Without a `command` it is forked, which is quicker, but too late for settings of Python itself.
    """

    def __init__(self, folder, command=None, **environment):
        self.environment = {"MIDWATCH_DATA_DIR": str(folder / "data"), "MIDWATCH_DRAIN_SECONDS": 0, **environment}
        self.data_dir = Path(self.environment["MIDWATCH_DATA_DIR"])
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._command = command
        self._folder = folder
        self._log = folder / f"server-{self.port}.log"
        self.process = None

    @property
    def output(self):
        return self._log.read_text()

    @property
    def setup_link(self):
        return re.findall(r"\S+/setup#token=\S+", self.output)[-1]

    def start(self):
        self.launch()
        return self.wait_until_ready()

    def launch(self):
        arguments, environment = ["serve", "--port", str(self.port)], clean_environment(**self.environment)
        with self._log.open("a") as log:
            if self._command:
                command = [self._command, *arguments]
                self.process = subprocess.Popen(command, env=environment, cwd=self._folder, stdout=log, stderr=log)
            else:
                self.process = Forked(arguments, environment, self._folder, self._log)

    def wait_until_ready(self):
        eventually(self._ready, "the server to start")
        return self

    def _ready(self):
        assert self.process.poll() is None, self.output
        try:
            with Api(self.url).http as http:
                return http.get(f"{self.url}/healthz").is_success
        except httpx2.TransportError:
            return False

    @contextmanager
    def database(self):
        url = SecretStr(self.environment.get("MIDWATCH_DATABASE_URL", ""))
        database = Database(database_url(Settings.model_construct(data_dir=self.data_dir, database_url=url)))
        try:
            yield database
        finally:
            database.close()

    def member(self, role="owner", account=None, teams=(), email=None):
        """A client for a new member: by default, the owner of a new account."""
        account = account or f"account-{secrets.token_hex(4)}"
        email = email or f"{role}-{secrets.token_hex(4)}@example.com"
        with self.database() as database, database.writing() as tx:
            added = provision(tx, NewMember(account=account, email=email, role=role, team=list(teams)), self.url)
        return Api(self.url, added, account)

    def workspace(self, session_id):
        return self.data_dir / "sandboxes" / session_id / "workspace"
