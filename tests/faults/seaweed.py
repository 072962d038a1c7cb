"""A real S3 server on loopback, which checks signatures: SeaweedFS."""

import json
import secrets
import shutil
import subprocess
from contextlib import suppress

import httpx2

from tests.support.kubernetes import PATH
from tests.support.server import Stoppable, clean_environment, free_port
from tests.support.waiting import eventually

_PARTS = ("master", "volume", "filer", "s3")


class Seaweed(Stoppable):
    def __init__(self, folder):
        folder.mkdir()
        self._key, self._secret = secrets.token_hex(8), secrets.token_hex(16)
        credentials = [{"accessKey": self._key, "secretKey": self._secret}]
        identity = {"name": "midwatch", "credentials": credentials, "actions": ["Admin"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        self._ports = {f"{part}.{port}": free_port() for part in _PARTS for port in ("port", "port.grpc")}
        flags = {"ip": "127.0.0.1", "ip.bind": "127.0.0.1", "s3.ip.bind": "127.0.0.1", "dir": folder, **self._ports}
        flags |= {"s3": "true", "s3.config": folder / "s3.json", "s3.port.iceberg": 0, "master.telemetry": "false"}
        flags |= {"master.volumeSizeLimitMB": 8, "master.raftHashicorp": "true", "volume.minFreeSpace": "1MiB"}
        command = [shutil.which("weed", path=PATH), "server", *(f"-{flag}={value}" for flag, value in flags.items())]
        self._log = folder / "log"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(command, cwd=folder, env=clean_environment(), stdout=log, stderr=log)

    @property
    def environment(self):
        return {
            "MIDWATCH_BLOB_URL": "s3://midwatch/files",
            "AWS_ENDPOINT": f"http://127.0.0.1:{self._ports['s3.port']}",
            "AWS_ALLOW_HTTP": "true",
            "AWS_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": self._key,
            "AWS_SECRET_ACCESS_KEY": self._secret,
        }

    def make_bucket(self):
        """To SeaweedFS, a bucket is a folder below /buckets."""

        def made():
            assert self.process.poll() is None, self._log.read_text()
            with suppress(httpx2.TransportError), httpx2.Client(trust_env=False) as http:
                http.get(self.environment["AWS_ENDPOINT"])
                url = f"http://127.0.0.1:{self._ports['filer.port']}/buckets/midwatch/first"
                return http.put(url, content=b"It makes the folder.").is_success
            return False

        eventually(made, "SeaweedFS to start", pause=0.2)
