"""What a feature adds to a turn besides fixed tools."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from midwatch.environments.interface import Environment
from midwatch.tools.spec import Tool


class Equipment:
    """A subclass overrides what it needs."""

    async def begin(self, environment: Callable[[], Awaitable[Environment]]) -> None:
        """Before the model is asked. It is called again whenever the turn is taken up."""

    async def reaches_live_data(self) -> bool:
        """Whether it lets `triage` gather from data sources. It is asked with no model too, and so before `begin`."""
        return False

    def tools(self, others: Sequence[Tool[Any]]) -> Sequence[Tool[Any]]:
        """All the tools as of now, with its own added and others wrapped."""
        return others

    def objection(self, tool: Tool[Any], arguments: Any) -> str:
        """Why the call may not be made. Blank if it may."""
        return ""

    async def stage(self, environment: Environment) -> None:
        """Puts its files in the workspace. It is called before each use of that."""
