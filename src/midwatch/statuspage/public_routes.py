"""What anyone can read, with no sign-in."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import HTMLResponse

from midwatch.db.base import Transaction
from midwatch.errors import ResourceNotFound
from midwatch.ids import now_ms
from midwatch.statuspage import addresses, changes, feed, service
from midwatch.statuspage.views import POLICY, Views, missing_page
from midwatch.text import storable
from midwatch.web.services import TheDatabase, TheSettings

router = APIRouter(prefix=f"{addresses.PUBLIC_PREFIX}/{{url_name}}", include_in_schema=False)

READING = ["GET", "HEAD"]
# A browser always asks again. A proxy may take the crowd that an outage brings.
HEADERS = {"Content-Security-Policy": POLICY, "Cache-Control": "max-age=0, s-maxage=10"}


def _html(document: str, status: int = 200) -> Response:
    return HTMLResponse(document, status, HEADERS)


@dataclass(frozen=True)
class Visit:
    url_name: str
    database: TheDatabase
    settings: TheSettings

    async def answer(self, show: Callable[[Views], Response]) -> Response:
        def shown(tx: Transaction) -> Response:
            page = service.by_url_name(tx, storable(self.url_name.lower()))
            if page is None or not page.enabled:
                return _html(missing_page(), 404)
            return show(Views(tx, page, urlsplit(self.settings.public_url).path, now_ms()))

        return await self.database.read(shown)


TheVisit = Annotated[Visit, Depends(Visit)]


@router.api_route("", methods=READING)
@router.api_route("/", methods=READING)
async def show_status(visit: TheVisit) -> Response:
    return await visit.answer(lambda views: _html(views.front()))


@router.api_route("/history", methods=READING)
async def show_status_history(visit: TheVisit, p: Annotated[int, Query(ge=1, le=1_000_000)] = 1) -> Response:
    return await visit.answer(lambda views: _html(views.archive(p)))


@router.api_route("/events/{change_id}", methods=READING)
async def show_status_event(visit: TheVisit, change_id: str) -> Response:
    def show(views: Views) -> Response:
        try:
            return _html(views.event(changes.find(views.tx, views.page, storable(change_id))))
        except ResourceNotFound:
            return _html(views.missing_event(), 404)

    return await visit.answer(show)


@router.api_route(f"/{addresses.FEED}", methods=READING)
async def show_status_feed(visit: TheVisit) -> Response:
    def show(views: Views) -> Response:
        document = feed.atom_feed(views.tx, views.page, visit.settings.public_url, views.now)
        return Response(document, headers=HEADERS, media_type=f"{feed.MEDIA_TYPE}; charset=utf-8")

    return await visit.answer(show)
