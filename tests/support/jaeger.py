"""A real Jaeger on loopback, which keeps its traces in memory."""

import re
import shutil
import subprocess

import httpx2

from tests.support.kubernetes import PATH
from tests.support.prometheus import is_up
from tests.support.server import Stoppable, clean_environment, free_port
from tests.support.waiting import eventually

# It listens on every address unless it is given each of these.
_LISTENERS = (
    "admin.http.host-port",
    "collector.grpc-server.host-port",
    "collector.http-server.host-port",
    "collector.zipkin.host-port",
    "http-server.host-port",
    "processor.jaeger-binary.server-host-port",
    "processor.jaeger-compact.server-host-port",
    "processor.zipkin-compact.server-host-port",
    "query.grpc-server.host-port",
    "query.http-server.host-port",
)


class Jaeger(Stoppable):
    def __init__(self, folder):
        addresses = {flag: f"127.0.0.1:{free_port()}" for flag in _LISTENERS}
        self.url, self._zipkin, self._admin = (
            f"http://{addresses[f'{name}.host-port']}"
            for name in ("query.http-server", "collector.zipkin", "admin.http")
        )
        flags = [f"--{flag}={address}" for flag, address in addresses.items()]
        # Its traces of its own queries go to its own agent.
        agent_port = addresses["processor.jaeger-compact.server-host-port"].rpartition(":")[2]
        variables = clean_environment(JAEGER_AGENT_HOST="127.0.0.1", JAEGER_AGENT_PORT=agent_port)
        variables["JAEGER_SAMPLING_ENDPOINT"] = f"http://{addresses['http-server.host-port']}/sampling"
        log = folder / "log"
        with log.open("w") as output:
            command = [shutil.which("jaeger-all-in-one", path=PATH), "--collector.queue-size=200000", *flags]
            self.process = subprocess.Popen(command, env=variables, stdout=output, stderr=output)
        eventually(lambda: self.process.poll() is not None or all(map(is_up, [self._admin, self.url, self._zipkin])))
        assert self.process.poll() is None, log.read_text()

    def add(self, spans):
        """In Zipkin's form. Returns once they can be found."""
        expected = self._saved() + len(spans)
        sent = httpx2.post(f"{self._zipkin}/api/v2/spans", json=spans, trust_env=False, timeout=60)
        assert sent.is_success, sent.text
        eventually(lambda: self._saved() >= expected, "the spans to be saved")

    def _saved(self):
        metrics = httpx2.get(f"{self._admin}/metrics", trust_env=False).text
        counts = re.findall(r'^jaeger_\w*spans_saved_by_svc_total\{.*svc="(?!jaeger).*\} (\S+)', metrics, re.M)
        return sum(map(float, counts))
