"""Requests and replies of the environment routes."""

import re
from collections import Counter
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from midwatch.accounts.scope import ScopedInfo, ScopedListRequest
from midwatch.environments.addresses import Policy, host_entry
from midwatch.environments.interface import EnvironmentKind
from midwatch.rules.ruleset import load_rules
from midwatch.runtimes.models import Status
from midwatch.shapes import HttpUrl, Identifier, Name, Number, Reply, Request, Text
from midwatch.text import shorten

MAX_SETUP_KB = 64
MAX_VARIABLES_KB = 32
MAX_HOSTS = 200

# Besides PATH and HOME: what bash refuses to set, what would run ahead of a judged command, and the proxy's own.
_RESERVED = re.compile(r"PATH|HOME|E?UID|PPID|SHELLOPTS|BASH\w*|(?i:(https?|no)_proxy)")


def variable_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w{0,127}", name, re.ASCII):
        raise ValueError(f"{shorten(name, 40)!r} is not a variable's name. Use letters, digits and _")
    if _RESERVED.fullmatch(name):
        raise ValueError(f"{name} can't be set")
    return name


def _setup_script(script: str) -> str:
    if len(script.encode()) > MAX_SETUP_KB * 1024:
        raise ValueError(f"it is over {MAX_SETUP_KB} KB")
    return script.removeprefix("\ufeff").replace("\r\n", "\n") if script.strip() else ""


def _rules(source: str) -> str:
    load_rules(source)
    return source


def _hosts(written: list[str]) -> list[str]:
    return list(dict.fromkeys(host_entry(line) for line in written if line.strip()))


class Variable(Request):
    name: Annotated[str, StringConstraints(strip_whitespace=True), AfterValidator(variable_name)]
    value: Text = ""
    secret: bool = True
    """It reads back as ****, and is masked in output."""


def _each_once(variables: list[Variable]) -> list[Variable]:
    for name, times in Counter(variable.name for variable in variables).items():
        if times > 1:
            raise ValueError(f"{name} is given twice")
    return variables


class TemplateFields(Request):
    """Omitted: left as it is."""

    variables: Annotated[list[Variable], Field(max_length=500), AfterValidator(_each_once)] | None = None
    setup_script: Annotated[Text, AfterValidator(_setup_script)] | None = None
    egress: Policy | None = None
    hosts: (
        Annotated[list[Annotated[Text, Field(max_length=300)]], Field(max_length=MAX_HOSTS), AfterValidator(_hosts)]
        | None
    ) = None
    rules: Annotated[Text, AfterValidator(_rules)] | None = None
    """YAML, as for a runner. What no rule matches is allowed."""


class CreateEnvironmentRequest(TemplateFields):
    name: Name
    team_id: Number = 0
    kind: EnvironmentKind = "byoc"
    """A runner, or `cloud` for a sandbox template."""


class EnvironmentRequest(Request):
    environment_id: Identifier


class UpdateEnvironmentRequest(EnvironmentRequest, TemplateFields):
    name: Name | None = None
    team_id: Number | None = None
    """A runner's can't change."""


class ListEnvironmentsRequest(ScopedListRequest):
    kind: Literal[EnvironmentKind, ""] = ""


class VariableInfo(Reply):
    name: str
    value: str
    secret: bool


Reported = Annotated[Text, AfterValidator(lambda text: shorten(text, 100))]


class HostInfo(Reply):
    """As the runner reports it."""

    hostname: Reported
    system: Reported
    user: Reported
    version: Reported
    rule_count: Number


class EnvironmentInfo(ScopedInfo):
    environment_id: str
    name: str
    kind: EnvironmentKind
    status: Status
    """A template is always online."""
    has_token: bool
    last_seen_at: int
    host: HostInfo | None
    variables: list[VariableInfo]
    setup_script: str
    egress: Policy
    hosts: list[str]
    private_hosts: list[str]
    """Those that an owner or admin listed. Only they may resolve to a private address."""
    rules: str


class IssuedEnvironment(EnvironmentInfo):
    token: str
    """A runner's. It is given only here."""
    command: str
    """Saves the token in a private file, and starts the runner."""


class EnvironmentList(Reply):
    environments: list[EnvironmentInfo]
    total: int


class CheckRequest(Request):
    environment_id: Identifier = ""
    """Omitted: the default sandbox."""
    url: Annotated[HttpUrl, StringConstraints(min_length=1)]
    as_command: bool = False
    """Holds an owner or admin to the egress policy too, as a command would be."""


class CheckResult(Reply):
    reachable: bool
    status_code: int
    message: str
    """Why it can't be reached."""
    duration_ms: int
