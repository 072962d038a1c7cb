"""What the skill routes take and give."""

from typing import Literal

from midwatch.accounts.scope import ScopedInfo, ScopedListRequest
from midwatch.environments.interface import EnvironmentKind
from midwatch.shapes import Identifier, Number, Reply, Request, Text


class SkillRequest(Request):
    skill_id: Identifier


class MoveSkillRequest(SkillRequest):
    team_id: Number | None = None


class ListSkillsRequest(ScopedListRequest):
    include_builtin: bool = False
    """They count as shared, and come after the stored ones."""


class SaveSkillRequest(Request):
    file_id: Identifier
    """Of a presented file or a published artifact, or an attachment's id."""
    share_token: Identifier = ""
    team_id: Number = 0
    replace: bool = False


class ArchiveRequest(Request):
    """Names a skill, or a file that holds one."""

    skill_id: Identifier = ""
    file_id: Identifier = ""
    share_token: Identifier = ""


class ArchivedFileRequest(ArchiveRequest):
    path: Text


class AvailableSkillsRequest(Request):
    session_id: Identifier = ""
    team_id: Number = 0
    """Of a chat that has no session yet."""
    environment_kind: EnvironmentKind | Literal["auto"] | None = None
    """Counts until a session's first message settles it."""


class SkillInfo(ScopedInfo):
    skill_id: str
    skill_name: str
    name: str
    description: str
    content: str
    """All of SKILL.md. Blank in a list."""
    version: str
    author: str
    license: str
    tags: list[str]
    tools: list[str]
    """`allowed-tools`. Empty is unrestricted."""
    venues: list[str]
    """Empty is all."""
    checksum: str
    """The archive's SHA-256, in hex."""
    filename: str
    size: int
    """Of the archive."""
    file_count: int
    status: Literal["enabled", "disabled"]
    builtin: bool


class SkillList(Reply):
    skills: list[SkillInfo]
    total: int


class ArchivedFile(Reply):
    path: str
    size: int
    executable: bool


class ArchiveListing(Reply):
    files: list[ArchivedFile]
    skill_name: str
    description: str
    problem: str
    """Why its SKILL.md would be refused, or blank."""


class AvailableSkill(Reply):
    name: str
    description: str
    builtin: bool


class AvailableSkills(Reply):
    skills: list[AvailableSkill]
