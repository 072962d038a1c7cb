"""The tool that runs commands."""

from pydantic import BaseModel, Field

from midwatch.environments.interface import CommandOutcome
from midwatch.tools.spec import Tool, ToolContext, ToolOutput

DEFAULT_SECONDS = 120
MAX_SECONDS = 1800


class BashArguments(BaseModel):
    command: str = Field(min_length=1)
    timeout: float = Field(DEFAULT_SECONDS, gt=0, le=MAX_SECONDS, description="Seconds")


async def run_to_end(arguments: BashArguments, context: ToolContext) -> ToolOutput:
    environment = await context.environment()
    outcome = await environment.run(context.command(arguments.command, arguments.timeout))
    stop = _reason_for_stop(outcome, arguments.timeout)
    status = f"Exit code {outcome.exit_code}" + (f": {stop}" if stop else "")
    # The status leads, so that it is still there when long output is cut to a preview.
    return ToolOutput(
        f"[{status}]\n{outcome.output.decode(errors='replace') or '(no output)'}",
        failed=outcome.exit_code != 0 or stop is not None,
        display={"exit_code": outcome.exit_code},
    )


def _reason_for_stop(outcome: CommandOutcome, seconds: float) -> str | None:
    if outcome.timed_out:
        return f"stopped at the time limit of {seconds:g} s"
    if outcome.output_capped:
        return f"stopped at the output cap of {len(outcome.output):,} bytes. Filter the output or send it to a file"
    if outcome.memory_capped:
        return "stopped at the memory cap"
    if outcome.disk_capped:
        return "stopped at the workspace's size limit. Delete files to make room"
    return None


BASH = Tool(
    name="bash",
    description="Run a bash command. Each call is a new shell, in the workspace.",
    arguments=BashArguments,
    run=run_to_end,
    read_only=False,
    runs_commands=True,
)
