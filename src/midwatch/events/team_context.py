"""The events that bring knowledge, skills, MCP tools and remote agents into a session."""

from typing import Any, Literal

from pydantic import Field

from midwatch.events.stored import Stored


class Briefed(Stored):
    """What the agent is told of one scope. It replaces the last for that scope."""

    kind: Literal["briefed"] = "briefed"
    team_id: int
    text: str
    mounted: bool = False


class Mounted(Stored):
    kind: Literal["mounted"] = "mounted"
    team_id: int
    team_name: str


class SkillLoaded(Stored):
    kind: Literal["skill_loaded"] = "skill_loaded"
    name: str
    allowed_tools: tuple[str, ...] = ()
    text: str = ""
    """What a slash command adds to its message. After a call, the result has it instead."""


class LoadedTool(Stored):
    alias: str
    server_id: str
    name: str
    description: str
    read_only: bool
    parameters: dict[str, Any]
    renamed: dict[str, str] = Field(default={})
    """The server's own names of the parameters that a provider would refuse."""


class ToolsLoaded(Stored):
    kind: Literal["tools_loaded"] = "tools_loaded"
    tools: tuple[LoadedTool, ...]


class AgentIntroduced(Stored):
    """The result that follows has the body of a remote agent's instructions."""

    kind: Literal["agent_introduced"] = "agent_introduced"
    name: str
    digest: str


class RemoteStatus(Stored):
    """In the session of a task that a remote agent works on."""

    kind: Literal["remote_status"] = "remote_status"
    state: Literal["working", "unreachable"]
    text: str
