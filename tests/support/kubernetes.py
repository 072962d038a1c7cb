"""A real kube-apiserver and etcd on loopback. Tests stage what a kubelet or a controller would write."""

import json
import os
import secrets
import shutil
import subprocess
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.server import clean_environment, free_port
from tests.support.waiting import eventually

PATH = f"{Path(__file__).parents[2] / '.tools/servers/bin'}:{os.environ['PATH']}"


def _program(name):
    found = shutil.which(name, path=PATH)
    assert found, f"{name} is not installed. `make test-servers` installs it."
    return found


class Cluster:
    def __init__(self, folder):
        self._folder, self._processes = folder, []
        self.variables = {"KUBECONFIG": folder / "kubeconfig", "PATH": PATH, "HOME": folder}

    def start(self):
        folder, token, port = self._folder, secrets.token_hex(16), free_port()
        store, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        (folder / "tokens").write_text(f"{token},oncall,1,system:masters\n")
        encoding = (
            serialization.Encoding.PEM,
            serialization.PrivateFormat.TraditionalOpenSSL,
            serialization.NoEncryption(),
        )
        (folder / "key").write_bytes(ec.generate_private_key(ec.SECP256R1()).private_bytes(*encoding))
        self._launch(
            "etcd",
            data_dir=folder / "etcd",
            listen_client_urls=store,
            advertise_client_urls=store,
            listen_peer_urls=peers,
            initial_advertise_peer_urls=peers,
            initial_cluster=f"default={peers}",
        )
        self._launch(
            "kube-apiserver",
            etcd_servers=store,
            bind_address="127.0.0.1",
            advertise_address="127.0.0.1",
            secure_port=port,
            cert_dir=folder / "certs",
            token_auth_file=folder / "tokens",
            service_account_key_file=folder / "key",
            service_account_signing_key_file=folder / "key",
            service_account_issuer="tests",
            service_cluster_ip_range="10.0.0.0/24",
            endpoint_reconciler_type="none",
            disable_admission_plugins="ServiceAccount",
        )
        cluster = {"server": f"https://127.0.0.1:{port}", "insecure-skip-tls-verify": True}
        config = {
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        (folder / "kubeconfig").write_text(json.dumps(config))
        eventually(self._ready, "the API server to start")
        return self

    def _launch(self, name, **flags):
        arguments = [f"--{flag.replace('_', '-')}={value}" for flag, value in flags.items()]
        with (self._folder / "log").open("a") as log:
            self._processes.append(subprocess.Popen([_program(name), *arguments], stdout=log, stderr=log))

    def _ready(self):
        assert all(process.poll() is None for process in self._processes), (self._folder / "log").read_text()[-3000:]
        return self._run("get", "--raw", "/readyz").returncode == 0

    def _run(self, *arguments, given=None):
        command, environment = [_program("kubectl"), *arguments], clean_environment(**self.variables)
        return subprocess.run(command, input=given, env=environment, capture_output=True, text=True)

    def kubectl(self, *arguments, given=None):
        done = self._run(*arguments, "-o", "json", given=given and json.dumps(given))
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def close(self):
        for process in self._processes:
            process.kill()
            process.wait()
