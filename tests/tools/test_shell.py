import pytest
from pydantic import ValidationError

from midwatch.environments.interface import EnvironmentFault
from midwatch.environments.sandbox import SandboxLimits
from midwatch.tools.shell import BASH

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize(
    ("command", "text", "failed"),
    [
        ("echo 你好", "[Exit code 0]\n你好\n", False),
        ("true", "[Exit code 0]\n(no output)", False),
        ("echo broken >&2; exit 2", "[Exit code 2]\nbroken\n", True),
        (r"printf 'a\377b'", "[Exit code 0]\na\ufffdb", False),
    ],
)
async def test_the_exit_code_leads_the_output(call, command, text, failed):
    output = await call(BASH, command=command)
    assert (output.text, output.failed) == (text, failed)


async def test_the_time_limit_is_named(call):
    output = await call(BASH, command="sleep 60", timeout=0.1)
    assert output.failed
    assert output.text.startswith("[Exit code 137: stopped at the time limit of 0.1 s]")


async def test_the_output_cap_is_named(call):
    output = await call(BASH, command="yes | head -c 20M")
    assert output.failed
    assert "output cap of 10,485,760 bytes" in output.text[:100]


@pytest.mark.parametrize("sandbox_limits", [SandboxLimits(memory_mb=16)])
async def test_the_memory_cap_is_named(call):
    output = await call(BASH, command="for _ in 1 2 3 4; do { head -c 6M /dev/zero; sleep 20; } | tail & done; wait")
    assert output.failed
    assert "memory cap" in output.text


def test_the_time_limit_has_a_default_and_a_stated_maximum():
    timeout = BASH.arguments.model_json_schema()["properties"]["timeout"]
    assert timeout["default"] == 120
    with pytest.raises(ValidationError):
        BASH.arguments(command="true", timeout=timeout["maximum"] + 1)


async def test_without_bubblewrap_the_reason_is_given(call, without_bubblewrap):
    with pytest.raises(EnvironmentFault, match="bubblewrap is not installed"):
        await call(BASH, command="true")
