"""Routes that manage status pages."""

import asyncio
from typing import Annotated

from fastapi import Depends

from midwatch.accounts.auth import TheCaller, TheCredential
from midwatch.accounts.scope import ScopedListRequest
from midwatch.statuspage import changes, publishing, schemas, service
from midwatch.statuspage.markdown import render
from midwatch.statuspage.models import PAGES
from midwatch.statuspage.schemas import StatusChange, StatusPageInfo, StatusPageRequest
from midwatch.web.envelope import Ok, api_router
from midwatch.web.services import TheDatabase, TheSettings

router = api_router("Status pages")

_ALL = ScopedListRequest()


async def _publisher(caller: TheCaller, credential: TheCredential) -> publishing.Publisher:
    return publishing.Publisher(caller, by_key=credential.is_key)


ThePublisher = Annotated[publishing.Publisher, Depends(_publisher)]


@router.post("/status-page/list")
async def list_status_pages(
    caller: TheCaller, database: TheDatabase, settings: TheSettings, body: ScopedListRequest = _ALL
) -> Ok[schemas.StatusPageList]:
    return Ok(data=await database.read(service.listed, settings.public_url, caller, body))


@router.post("/status-page/get")
async def get_status_page(
    body: StatusPageRequest, caller: TheCaller, database: TheDatabase, settings: TheSettings
) -> Ok[StatusPageInfo]:
    return Ok(data=await database.read(service.get, settings.public_url, caller, body.page_id))


@router.post("/status-page/create")
async def create_status_page(
    body: schemas.CreateStatusPageRequest, caller: TheCaller, database: TheDatabase, settings: TheSettings
) -> Ok[StatusPageInfo]:
    return Ok(data=await database.write(service.create, settings.public_url, caller, body))


@router.post("/status-page/update")
async def update_status_page(
    body: schemas.UpdateStatusPageRequest, caller: TheCaller, database: TheDatabase, settings: TheSettings
) -> Ok[StatusPageInfo]:
    return Ok(data=await database.write(service.update, settings.public_url, caller, body))


@router.post("/status-page/enable")
async def enable_status_page(body: StatusPageRequest, caller: TheCaller, database: TheDatabase) -> Ok[None]:
    return Ok(data=await database.write(PAGES.set_enabled, caller, body.page_id, True))


@router.post("/status-page/disable")
async def disable_status_page(body: StatusPageRequest, caller: TheCaller, database: TheDatabase) -> Ok[None]:
    return Ok(data=await database.write(PAGES.set_enabled, caller, body.page_id, False))


@router.post("/status-page/delete")
async def delete_status_page(body: StatusPageRequest, caller: TheCaller, database: TheDatabase) -> Ok[None]:
    return Ok(data=await database.write(PAGES.delete, caller, body.page_id))


@router.post("/status-page/preview")
async def preview_status_message(body: schemas.PreviewMessageRequest, caller: TheCaller) -> Ok[schemas.MessagePreview]:
    rendered = await asyncio.to_thread(render, body.message)
    return Ok(data=schemas.MessagePreview(html=rendered.html, dropped_markdown=rendered.dropped))


@router.post("/status-page/change/list")
async def list_status_changes(
    body: schemas.ListStatusChangesRequest, caller: TheCaller, database: TheDatabase
) -> Ok[schemas.StatusChangeList]:
    return Ok(data=await database.read(changes.listed, caller, body))


@router.post("/status-page/change/get")
async def get_status_change(
    body: schemas.StatusChangeRequest, caller: TheCaller, database: TheDatabase
) -> Ok[StatusChange]:
    return Ok(data=await database.read(changes.get, caller, body))


@router.post("/status-page/change/create")
async def publish_status_change(
    body: schemas.PublishChangeRequest, publisher: ThePublisher, database: TheDatabase
) -> Ok[StatusChange]:
    return Ok(data=await database.write(publishing.publish_change, publisher, body))


@router.post("/status-page/change/update")
async def correct_status_change(
    body: schemas.CorrectChangeRequest, publisher: ThePublisher, database: TheDatabase
) -> Ok[StatusChange]:
    return Ok(data=await database.write(publishing.correct_change, publisher, body))


@router.post("/status-page/change/delete")
async def withdraw_status_change(
    body: schemas.StatusChangeRequest, publisher: ThePublisher, database: TheDatabase
) -> Ok[None]:
    return Ok(data=await database.write(publishing.withdraw, publisher, body))


@router.post("/status-page/change/timeline/create")
async def publish_status_update(
    body: schemas.PublishUpdateRequest, publisher: ThePublisher, database: TheDatabase
) -> Ok[StatusChange]:
    return Ok(data=await database.write(publishing.publish_update, publisher, body))


@router.post("/status-page/change/timeline/update")
async def correct_status_update(
    body: schemas.CorrectUpdateRequest, publisher: ThePublisher, database: TheDatabase
) -> Ok[StatusChange]:
    return Ok(data=await database.write(publishing.correct_update, publisher, body))
