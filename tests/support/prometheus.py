"""A real Prometheus in a temporary folder."""

import json
import subprocess

import httpx2

from tests.support.server import free_port
from tests.support.waiting import eventually


def is_up(url):
    try:
        return httpx2.get(url, trust_env=False).status_code < 500
    except httpx2.TransportError:
        return False


def openmetrics(series):
    """From `{'name{label="value"}': [(seconds, value), ...]}`."""
    return (
        "".join(f"{name} {value} {time}\n" for name, samples in series.items() for time, value in samples) + "# EOF\n"
    )


class Prometheus:
    def __init__(self, folder, *, config=None, history="", flags=()):
        """`config` is prometheus.yml as a dict. `history` is OpenMetrics text, with times in seconds, to backfill."""
        folder.mkdir(parents=True, exist_ok=True)
        data, settings = folder / "data", folder / "prometheus.yml"
        settings.write_text(json.dumps(config or {}))
        if history:
            (folder / "history.txt").write_text(history)
            backfill = ["promtool", "tsdb", "create-blocks-from", "openmetrics", folder / "history.txt", data]
            done = subprocess.run(backfill, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
        address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{address}"
        command = [
            "prometheus",
            f"--config.file={settings}",
            f"--storage.tsdb.path={data}",
            "--storage.tsdb.retention.time=100y",
            f"--web.listen-address={address}",
            *flags,
        ]
        log = folder / "log"
        with log.open("w") as output:
            self._process = subprocess.Popen(command, stdout=output, stderr=output)
        eventually(lambda: self._process.poll() is not None or is_up(f"{self.url}/-/ready"))
        assert self._process.poll() is None, log.read_text()

    def register(self, api, name="metrics", **fields):
        return api.call("datasource/create", name=name, type="prometheus", url=self.url, **fields)["datasource_id"]

    def close(self):
        self._process.kill()
        self._process.wait()
