"""The built-in subagents."""

from dataclasses import dataclass

from midwatch.events.types import AttachedFile

DISPATCH = "agent_dispatch"

SUBAGENT_TOOLS: dict[str, tuple[str, ...] | None] = {"general": None, "explore": ("grep", "glob", "read")}
"""None is all that the session has."""


@dataclass(frozen=True)
class Subagent:
    name: str
    task_id: str
    attachments: tuple[AttachedFile, ...]
    """Those of the root session, whose workspace it shares."""
    remote_agent_id: str = ""

    def forbids(self, tool_name: str) -> str:
        """Why it may not use the tool. Blank if it may."""
        allowed = None if self.remote_agent_id else SUBAGENT_TOOLS[self.name]
        if allowed is None or tool_name in allowed:
            return ""
        return f"The {self.name} subagent may not use {tool_name}. Its tools are: {', '.join(allowed)}."
