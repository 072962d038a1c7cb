"""A real OpenSearch on loopback."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import httpx2

from tests.support.kubernetes import PATH
from tests.support.prometheus import is_up
from tests.support.server import Stoppable, clean_environment, free_port

START_SECONDS = 240


class OpenSearch(Stoppable):
    def __init__(self):
        # Not under pytest's own folder, which only its owner may enter.
        self._folder = folder = Path(tempfile.mkdtemp(prefix="midwatch-opensearch-"))
        user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        home = Path(shutil.which("opensearch", path=PATH)).resolve().parents[1]
        (home / "plugins").mkdir(exist_ok=True)  # a package has no empty folders, and the server may not make one
        self._configure(home, port := free_port())
        self.url = f"http://127.0.0.1:{port}"
        if user:
            for path in [folder, *folder.rglob("*")]:
                shutil.chown(path, user)
            if not all(parent.stat().st_mode & 1 for parent in home.parents):
                subprocess.run(["cp", "-a", home.parents[1] / "lib", home.parent, folder], check=True)
                home = folder / "libexec" / home.name
        java = home.parents[1] / "lib/jvm"
        variables = clean_environment(
            OPENSEARCH_PATH_CONF=folder / "config",
            OPENSEARCH_TMPDIR=folder,
            OPENSEARCH_JAVA_HOME=java if java.exists() else "",
        )
        with (folder / "output").open("w") as output:
            self.process = subprocess.Popen(
                [home / "bin/opensearch"], env=variables, user=user, cwd=folder, stdout=output, stderr=output
            )
        self._http = httpx2.Client(base_url=self.url, trust_env=False, timeout=START_SECONDS)

    def _configure(self, home, port):
        config = self._folder / "config"
        config.mkdir()
        shutil.copy(home / "config/log4j2.properties", config)
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": free_port(),
            "path.data": str(self._folder / "data"),
            "path.logs": str(self._folder / "logs"),
            "cluster.routing.allocation.disk.threshold_enabled": False,
        }
        (config / "opensearch.yml").write_text(json.dumps(settings))
        # Less those that write beside the program.
        usual = [line for line in (home / "config/jvm.options").read_text().splitlines() if "logs/" not in line]
        (config / "jvm.options").write_text("\n".join([*usual, "-XX:TieredStopAtLevel=1"]))

    def wait_until_ready(self):
        deadline = time.monotonic() + START_SECONDS
        while not is_up(f"{self.url}/_cluster/health?wait_for_status=yellow"):
            assert self.process.poll() is None and time.monotonic() < deadline, (self._folder / "output").read_text()
            time.sleep(0.1)

    def add(self, index, documents, properties=None):
        body = {
            "settings": {"number_of_shards": 2, "number_of_replicas": 0},
            "mappings": {"properties": properties or {}},
        }
        self._http.put(f"/{index}", json=body).raise_for_status()
        lines = "".join(f'{{"index":{{}}}}\n{json.dumps(document)}\n' for document in documents)
        headers = {"Content-Type": "application/x-ndjson"}
        added = self._http.post(
            f"/{index}/_bulk?refresh=true&filter_path=items.*.error", content=lines, headers=headers
        )
        assert added.json() == {}, added.text[:1000]

    def close(self):
        self._http.close()
        self.kill()
        shutil.rmtree(self._folder)
