"""A real Alertmanager that sends every alert to one webhook."""

import json
import shutil
import subprocess

from tests.support.prometheus import is_up
from tests.support.server import free_port
from tests.support.waiting import eventually


class Alertmanager:
    def __init__(self, folder, webhook, key, group_by):
        folder.mkdir(parents=True, exist_ok=True)
        hook = {"url": webhook, "http_config": {"authorization": {"credentials": key}}}
        route = {"receiver": "midwatch", "group_by": group_by, "group_wait": "1s", "group_interval": "1s"}
        settings, log = folder / "alertmanager.yml", folder / "log"
        settings.write_text(
            json.dumps({"route": route, "receivers": [{"name": "midwatch", "webhook_configs": [hook]}]})
        )
        self.address = f"127.0.0.1:{free_port()}"
        command = [
            shutil.which("prometheus-alertmanager") or "alertmanager",  # Debian renames it
            f"--config.file={settings}",
            f"--storage.path={folder}",
            f"--web.listen-address={self.address}",
            "--cluster.listen-address=",
        ]
        with log.open("w") as output:
            self._process = subprocess.Popen(command, stdout=output, stderr=output)
        eventually(lambda: self._process.poll() is not None or is_up(f"http://{self.address}/-/ready"))
        assert self._process.poll() is None, log.read_text()

    def close(self):
        self._process.kill()
        self._process.wait()
