import uuid

import pytest

from midwatch.environments.sandbox import Sandbox, SandboxLimits, sandbox_problem
from midwatch.tools.spec import ToolContext


@pytest.fixture
def sandbox_limits():
    return SandboxLimits()


@pytest.fixture
async def sandbox(tmp_path, sandbox_limits):
    sandbox = Sandbox(tmp_path / "session", sandbox_limits)
    await sandbox.start()
    return sandbox


@pytest.fixture
def call(sandbox):
    """Calls a tool directly, with no gate."""

    async def environment():
        return sandbox

    async def call(tool, **arguments):
        context = ToolContext(uuid.uuid4().hex, 1, environment, "UTC", "en")
        return await tool.run(tool.arguments(**arguments), context)

    return call


@pytest.fixture
def without_bubblewrap(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    sandbox_problem.cache_clear()
    yield
    sandbox_problem.cache_clear()
