"""What a skill's `allowed-tools` lets through, in Midwatch's spelling and in that of the common format."""

import fnmatch
import re
from collections.abc import Sequence
from typing import Any

from midwatch.rules.judge import judge
from midwatch.rules.ruleset import Rule, RuleSet
from midwatch.tools.spec import Tool

SKILL = "skill"
TOOL_SEARCH = "tool_search"

_OTHER_NAMES = {
    "todowrite": "write_todos",
    "askuserquestion": "ask_user",
    "task": "agent_dispatch",
    "agent": "agent_dispatch",
    "multiedit": "edit",
    "toolsearch": TOOL_SEARCH,
}
_RELATIVE_PATH = re.compile(r"(?<!\S)(?:\./|(?=[\w-]+/))")
_ENTRY = re.compile(r"(\w+)\s*\((.*)\)", re.DOTALL)


def permits(entries: Sequence[str], folder: str, tool: Tool[Any], arguments: Any) -> bool:
    """Loading another skill is always allowed, since that can only narrow the tools further."""
    if not entries or "*" in entries or tool.name == SKILL:
        return True
    of_servers = [entry for entry in entries if entry.lower().startswith(("mcp:", "mcp__"))]
    if tool.origin:
        return any(_names_tool(entry, tool) for entry in of_servers)
    if tool.name == TOOL_SEARCH and of_servers:
        return True
    patterns = [pattern for name, pattern in map(_split, entries) if name == tool.name]
    if "*" in patterns:
        return True
    if tool.runs_commands and patterns:
        return _covers(patterns, folder, arguments.command)
    path = str(getattr(arguments, "path", "")).removeprefix("./")
    return ".." not in path.split("/") and any(fnmatch.fnmatchcase(path, each.removeprefix("./")) for each in patterns)


def _split(entry: str) -> tuple[str, str]:
    found = _ENTRY.fullmatch(entry)
    name, pattern = (found[1], found[2].strip()) if found else (entry, "")
    return _OTHER_NAMES.get(name.lower(), name.lower()), pattern or "*"


def _names_tool(entry: str, tool: Tool[Any]) -> bool:
    """`mcp:server/tool` or `mcp__server__tool`. A `*`, or no tool at all, stands for any."""
    name, separator = (tool.origin, "/") if entry[3] == ":" else (tool.name, "__")
    glob = entry.casefold().replace("[", "[[]")
    return any(fnmatch.fnmatchcase(name.casefold(), each) for each in (glob, f"{glob}{separator}*"))


def _covers(patterns: Sequence[str], folder: str, command: str) -> bool:
    """Every stage of the command must match one, as with a runner's rules. A relative path may be one in the skill."""
    in_skill = (_RELATIVE_PATH.sub(f"{lead}{folder}/", each) for each in patterns for lead in ("", "./"))
    patterns = [*patterns, *in_skill, f"cd {folder}"]
    allowed = (Rule(re.sub(r":\*$", " *", pattern), "allow") for pattern in patterns)
    return judge(command, RuleSet((*allowed, Rule("*", "deny"))), None).verdict == "allow"
