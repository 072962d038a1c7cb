"""The route that gives a draft. Unlike the others, it is a GET and not under /safari."""

from fastapi import APIRouter

from midwatch.accounts.auth import TheCaller
from midwatch.shapes import Identifier
from midwatch.statuspage import drafts
from midwatch.statuspage.schemas import StatusDraftInfo
from midwatch.web.envelope import Failed, Ok
from midwatch.web.services import TheDatabase, TheSettings

router = APIRouter(tags=["Status pages"], responses={"default": {"model": Failed, "description": "A failure"}})


@router.get("/status-page/draft/info")
async def get_status_draft(
    draft_id: Identifier, caller: TheCaller, database: TheDatabase, settings: TheSettings
) -> Ok[StatusDraftInfo]:
    return Ok(data=await database.read(drafts.info, settings.public_url, caller, draft_id))
