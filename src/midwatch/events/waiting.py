"""The events of a call that waits for a person."""

import hashlib
from typing import Literal

from midwatch.environments.interface import EnvironmentKind
from midwatch.events.stored import Stored
from midwatch.rules.verdicts import Why

ApprovalKind = Literal["command", "tool", "change"]
"""Running a command, calling an MCP server's tool, or changing a knowledge file."""


class Concern(Stored):
    """A part of a command that needs approval, and why."""

    why: Why
    part: str
    rule: str = ""


class Approval(Stored):
    kind: ApprovalKind = "command"
    command: str
    """Or the tool's name, or the file's path."""
    environment_kind: EnvironmentKind
    environment_id: str
    environment_name: str
    concerns: tuple[Concern, ...] = ()
    patterns: tuple[str, ...] = ()
    """What approving it for the session would cover. With none, only the one call can be approved."""
    resource_id: str = ""
    resource_name: str = ""
    """Of the pack, or of the MCP server that is called or started."""
    arguments: str = ""
    diff: str = ""
    team_id: int = 0
    """Of the pack. Only those who can edit it may approve."""
    person_id: int = 0
    """If the call would use a member's own credential. Then nobody else may approve."""

    @property
    def digest(self) -> str:
        """A decision holds for this alone, so a file that has changed meanwhile is asked about again."""
        whose = "team_id" if self.kind == "change" else "resource_id"  # the pack may not have existed yet
        places = {"patterns"} if self.kind == "tool" else set()  # which name where the call goes
        subject = self.model_dump_json(
            include={"kind", "command", "environment_id", "arguments", "diff", "person_id", whose} | places
        )
        return hashlib.sha256(subject.encode()).hexdigest()


class Authorization(Stored):
    """A service needs a member's own credential."""

    method: Literal["secret", "oauth", "remote"]
    """Remote: an A2A agent asks for something to be done on its side, which `message` describes."""
    message: str = ""
    resource_id: str
    resource_name: str
    destination: str
    person_id: int
    person_name: str
    help_url: str = ""
    rejected: bool = False
    """The member has given one, and the service has refused it."""
    expires_at: int = 0


class Question(Stored):
    question: str
    options: tuple[str, ...] = ()
    multi: bool = False
    required: bool = False


class Asked(Stored):
    """The call waits for a person: for the answers that are its result, or for what it needs to run."""

    kind: Literal["asked"] = "asked"
    call_id: str
    questions: tuple[Question, ...] = ()
    approval: Approval | None = None
    authorization: Authorization | None = None
    number: int = 1
    """Among the call's requests. It may need a credential first, and then an approval."""

    @property
    def needs_decision(self) -> bool:
        return bool(self.approval or self.authorization)


class Decided(Stored):
    """On a call's latest request for approval or authorization."""

    kind: Literal["decided"] = "decided"
    call_id: str
    approved: bool
    reason: str = ""
    patterns: tuple[str, ...] = ()
    """Those that were approved for the session with it."""
    subject: str = ""
    """The digest of the approval."""
    person_id: int
    person_name: str


class Resumed(Stored):
    """A turn that waited goes on."""

    kind: Literal["resumed"] = "resumed"
    person_id: int = 0
    """Who answered its question, and so leads the turn from here."""
