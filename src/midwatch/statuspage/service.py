"""Creating, changing and listing status pages."""

import re
import secrets
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError

from midwatch.accounts.access import Caller
from midwatch.accounts.scope import ScopedListRequest, scope_fields
from midwatch.db.base import Transaction
from midwatch.errors import InvalidParameter
from midwatch.ids import new_id, now_ms
from midwatch.statuspage import addresses, changes, schemas
from midwatch.statuspage.models import PAGES, PageRow
from midwatch.statuspage.schemas import StatusPageInfo


def create(tx: Transaction, base: str, caller: Caller, request: schemas.CreateStatusPageRequest) -> StatusPageInfo:
    row = PAGES.blank(caller, "page")
    PAGES.place(tx, caller, row, request.team_id, request.name)
    row.description, row.language = request.description, request.language
    row.components = _components([], request.components)
    _save_at(tx, row, request.url_name or _free_url_name(tx, request.name))
    PAGES.changed(tx, caller, row, "created", team_id=row.team_id, url=addresses.page_url(base, row.url_name))
    return _describe(tx, base, caller, row)


def update(tx: Transaction, base: str, caller: Caller, request: schemas.UpdateStatusPageRequest) -> StatusPageInfo:
    row = PAGES.find_to_update(tx, caller, request.page_id, request.team_id)
    former = PAGES.move(tx, caller, row, request.team_id, request.name)
    row.language = request.language or row.language
    if request.description is not None:
        row.description = request.description
    if request.components is not None:
        row.components = _components(row.components, request.components)
    _save_at(tx, row, request.url_name or row.url_name)
    PAGES.changed(tx, caller, row, "updated", team_id=row.team_id, url=addresses.page_url(base, row.url_name), **former)
    return _describe(tx, base, caller, row)


def get(tx: Transaction, base: str, caller: Caller, page_id: str) -> StatusPageInfo:
    return _describe(tx, base, caller, PAGES.find(tx, caller, page_id, "use"))


def listed(tx: Transaction, base: str, caller: Caller, request: ScopedListRequest) -> schemas.StatusPageList:
    rows, total = PAGES.page(tx, caller, request)
    events = changes.active_by_page(tx, rows, now_ms())
    return schemas.StatusPageList(pages=[_info(tx, base, caller, row, events[row.id]) for row in rows], total=total)


def by_url_name(tx: Transaction, url_name: str) -> PageRow | None:
    return tx.scalar(select(PageRow).where(PageRow.url_name == url_name))


def _free_url_name(tx: Transaction, name: str) -> str:
    words = "-".join(re.findall("[a-z0-9]+", name.lower()[:50]))
    return words if words and not by_url_name(tx, words) else f"{words or 'page'}-{secrets.token_hex(3)}"


def _save_at(tx: Transaction, row: PageRow, url_name: str) -> None:
    """Addresses are shared by all accounts, so only the constraint can tell that one is free."""
    row.url_name = url_name
    tx.add(row)
    try:
        tx.flush()
    except IntegrityError:
        raise InvalidParameter(f"url_name: another status page on this server has the address {url_name!r}.") from None


def _components(
    stored: Sequence[dict[str, str]], given: Sequence[schemas.StatusComponentFields]
) -> list[dict[str, str]]:
    unclaimed, names = {each["component_id"] for each in stored}, set()
    for each in given:
        if each.component_id and each.component_id not in unclaimed:
            raise InvalidParameter(f"components: the id of {each.name} is not on this page, or is listed twice.")
        if each.name.casefold() in names:
            raise InvalidParameter(f"components: two are called {each.name}.")
        unclaimed.discard(each.component_id)
        names.add(each.name.casefold())
    return [each.model_dump() | {"component_id": each.component_id or new_id("comp")} for each in given]


def _describe(tx: Transaction, base: str, caller: Caller, row: PageRow) -> StatusPageInfo:
    return _info(tx, base, caller, row, changes.active(tx, row, now_ms()))


def _info(
    tx: Transaction, base: str, caller: Caller, row: PageRow, events: Sequence[schemas.StatusChange]
) -> StatusPageInfo:
    components = changes.component_statuses(row, events)
    return StatusPageInfo(
        **scope_fields(tx, caller, row),
        page_id=row.id,
        name=row.name,
        url_name=row.url_name,
        description=row.description,
        language=row.language,
        public_url=addresses.page_url(base, row.url_name),
        feed_url=addresses.feed_url(base, row.url_name),
        status=changes.worst(each.status for each in components),
        components=components,
        active_incidents=sum(event.type == "incident" for event in events),
        active_maintenance=sum(event.type == "maintenance" for event in events),
    )
