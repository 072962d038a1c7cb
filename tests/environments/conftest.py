import os
import pickle
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import pytest

from midwatch.environments.interface import Command, EnvironmentFault
from midwatch.environments.sandbox import SandboxLimits
from midwatch.environments.template import Template

USERS = {"root": 0, "ordinary": 54321} if os.geteuid() == 0 else {"ordinary": os.geteuid()}


class Server:
    """A process that owns sandboxes below a private data folder."""

    def __init__(self, user, data):
        self.user = user
        self.data = data
        self.process = None

    def launch(self, *, wrapper=(), python=sys.executable, **variables):
        self.stop()
        self.process = subprocess.Popen(
            [*wrapper, python, str(Path(__file__).with_name("server_process.py")), str(self.user)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PATH": "/usr/bin:/bin", "TMPDIR": "/tmp", **variables},
        )

    def stop(self):
        if self.process:
            with self.process:
                self.process.kill()

    def send(self, method, *arguments, session="one", limits=None, template=None, **options):
        if not self.process:
            self.launch()
        sandbox = (self.data / "sandboxes" / session, limits or SandboxLimits(), template or Template())
        request = (sandbox, method, arguments, options)
        pickle.dump(request, self.process.stdin)
        self.process.stdin.flush()

    def call(self, method, *arguments, **options):
        self.send(method, *arguments, **options)
        answer = pickle.load(self.process.stdout)
        if isinstance(answer, EnvironmentFault):
            raise answer
        return answer

    def run(self, script, *, seconds=30, session="one", template=None, **limits):
        command = Command(script, seconds, uuid.uuid4().hex, 1)
        return self.call("run", command, session=session, limits=SandboxLimits(**limits), template=template)

    def output(self, script, **options):
        return self.run(script, **options).output.decode()


@pytest.fixture(params=USERS)
def server(request):
    # Not tmp_path, which an ordinary user can't reach when the tests run as root. This folder is 0700 too.
    with tempfile.TemporaryDirectory(dir="/tmp") as data:
        os.chown(data, USERS[request.param], -1)
        server = Server(USERS[request.param], Path(data))
        yield server
        server.stop()
