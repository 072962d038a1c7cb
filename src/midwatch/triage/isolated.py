"""Runs an analysis in a child process. Light to import."""

from midwatch.isolation.parent import ChildFailed, run_child
from midwatch.triage.report import Report, TriageError
from midwatch.triage.request import TriageRequest
from midwatch.triage.wording import say


async def analyse_isolated(
    request: TriageRequest, *, timeout_seconds: float = 120, memory_limit_mb: int = 4096
) -> Report:
    encoded = request.model_dump_json().encode()
    try:
        output = await run_child("midwatch.triage.worker", encoded, seconds=timeout_seconds, memory_mb=memory_limit_mb)
    except ChildFailed as failure:
        if failure.how == "refused":
            raise TriageError(str(failure)) from None
        details = {"seconds": f"{timeout_seconds:g}", "limit": memory_limit_mb, "cause": failure}
        raise TriageError(say(request.language, failure.how, **details)) from None
    return Report.model_validate_json(output)
