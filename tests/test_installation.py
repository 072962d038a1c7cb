"""Midwatch as a user installs it, outside the checkout."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from midwatch.sample import sample_files
from tests.support.api import answers
from tests.support.runner import begin, outputs
from tests.support.script import bash
from tests.support.server import Server, run_midwatch

CHECKOUT = Path(__file__).parents[1]
UV = Path(sys.executable).with_name("uv")

pytestmark = [pytest.mark.servers, pytest.mark.timeout(900)]


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a new repository, so that nothing built or ignored comes along."""
    copy = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT).split("\0"):
        if (CHECKOUT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(CHECKOUT / name, copy / name)
    run("git", "init", "--quiet", cwd=copy)
    run("git", "add", ".", cwd=copy)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "All", cwd=copy)
    return copy


def test_a_runner_needs_only_four_libraries(tmp_path, repository, api, model, new_runner):
    run(UV, "venv", "--python", sys.executable, tmp_path / "venv")
    install = [UV, "pip", "install", "--python", tmp_path / "venv", "-c", CHECKOUT / "requirements/run.txt"]
    run(*install, "--no-deps", repository, "websockets", "pyyaml", "tree-sitter", "tree-sitter-bash")
    runner = new_runner(api, program=tmp_path / "venv/bin/midwatch").start()
    model.script(bash("echo light"))
    assert outputs(api.settle(begin(api, runner.id))) == ["[Exit code 0]\nlight\n"]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_command_serves_the_console_and_investigates(source, repository, tmp_path, model):
    package = f"git+file://{repository}"
    if source == "wheel":
        run(UV, "build", "--out-dir", tmp_path / "dist", cwd=repository)  # by way of the source distribution
        (package,) = (tmp_path / "dist").glob("*.whl")
    run(UV, "venv", "--python", sys.executable, tmp_path / "venv")
    run(UV, "pip", "install", "--python", tmp_path / "venv", "-c", CHECKOUT / "requirements/run.txt", package)
    command = str(tmp_path / "venv/bin/midwatch")

    server = Server(tmp_path, command)
    try:
        api = server.start().member()
        script = re.search(r'<script[^>]* src="\./(assets/[^"]+)"', api.http.get(f"{server.url}/").text)[1]
        assert "javascript" in api.http.get(f"{server.url}/{script}").headers["content-type"]
        assert "Built-in analysis" in answers(api.settle(api.call("session/sample")["session_id"]))[0]
    finally:
        server.stop()

    files = [tmp_path / name for name, content in sample_files() if (tmp_path / name).write_bytes(content)]
    options = {"command": command, "cwd": tmp_path, **server.environment}
    assert "Built-in analysis" in run_midwatch("ask", "What broke?", *files, **options).stdout
    assert run_midwatch("ask", "Hello", **options, **model.environment).stdout == "Done.\n"
