"""The route of the audit log."""

from midwatch.accounts import audit
from midwatch.accounts.auth import TheCaller
from midwatch.web.envelope import Ok, api_router
from midwatch.web.services import TheDatabase

router = api_router("Audit")

_EVERYTHING = audit.AuditRequest()


@router.post("/audit/list")
async def list_audit(
    caller: TheCaller, database: TheDatabase, body: audit.AuditRequest = _EVERYTHING
) -> Ok[audit.AuditList]:
    return Ok(data=await database.read(audit.page, caller, body))
