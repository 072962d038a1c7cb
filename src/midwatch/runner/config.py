"""What a runner is started with, checked before it connects."""

import ctypes
import fcntl
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from midwatch.errors import MidwatchError
from midwatch.rules.ruleset import MAX_RULES_KB, BrokenRules, RuleSet, load_rules

PR_SET_DUMPABLE = 4

_PASSED_ON = re.compile(
    r"PATH|HOME|USER|LOGNAME|LANG|LC_\w+|TZ|TMPDIR|XDG_RUNTIME_DIR|SSL_CERT_(FILE|DIR)|(?i:(https?|no)_proxy)"
    r"|KUBECONFIG|KUBERNETES_SERVICE_(HOST|PORT)|DOCKER_HOST|AWS_(PROFILE|REGION|DEFAULT_REGION)"
)


@dataclass(frozen=True)
class RunnerConfig:
    url: str
    token: str = field(repr=False)
    workdir: Path
    rules: RuleSet
    variables: Mapping[str, str] = field(repr=False)
    """All that commands get."""
    private: tuple[Path, ...]


def load_config(
    url: str, token: str, token_file: Path | None, workdir: Path, rules_file: Path | None, passed: Sequence[str]
) -> RunnerConfig:
    if not _is_server_url(url):
        raise MidwatchError(f"--url: {url!r} is not the server's address, such as https://midwatch.example.com.")
    token = (_read(token_file, "token").decode("utf-8-sig", "replace") if token_file else token).strip()
    if not re.fullmatch(r"[\w-]+", token, re.ASCII):
        raise MidwatchError(
            "Give the runner's token, from Settings → Environments, by --token-file, --token or MIDWATCH_RUNNER_TOKEN."
        )
    try:
        rules = load_rules(_read(rules_file, "rules")) if rules_file else RuleSet()
    except BrokenRules as error:
        raise MidwatchError(f"{rules_file}: {error}") from None
    workdir = workdir.expanduser().resolve()
    private = (workdir, *([token_file.resolve()] if token_file else []))
    return RunnerConfig(url, token, workdir, rules, _command_variables(passed), private)


def _is_server_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return (
            url.startswith(("http://", "https://"))
            and bool(parts.hostname)
            and parts.port != 0
            and not (parts.query or parts.fragment or parts.username)
        )
    except ValueError:
        return False


def _read(path: Path, noun: str) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_RULES_KB * 1024 + 1)
    except OSError as error:
        raise MidwatchError(f"Can't read the {noun} file {path}: {error.strerror}.") from None


def _command_variables(passed: Sequence[str]) -> dict[str, str]:
    for name in passed:
        if name not in os.environ or name.startswith("MIDWATCH_"):
            raise MidwatchError(f"--pass-env: {name} is not set, or is the runner's own.")
    variables = {name: value for name, value in os.environ.items() if _PASSED_ON.fullmatch(name) or name in passed}
    # A relative folder would let a file in the workspace pass for a program that is allowed.
    folders = [folder for folder in variables.get("PATH", "").split(":") if folder.startswith("/")]
    return variables | {"PATH": ":".join(folders) or os.defpath}


def hide_from_commands() -> None:
    """Commands have the runner's user, and could otherwise read its memory and variables through /proc."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)


@contextmanager
def only_runner_in(workdir: Path) -> Iterator[None]:
    try:
        workdir.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = (workdir / "runner.lock").open("w")
    except OSError as error:
        raise MidwatchError(f"Can't write in the work folder {workdir}: {error.strerror}.") from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise MidwatchError(f"Another runner is using {workdir}. Stop it, or choose another --workdir.") from None
        yield
