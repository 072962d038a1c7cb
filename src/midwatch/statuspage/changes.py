"""Reading a page's incidents and maintenance, as they stand at a given time."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import get_args

from sqlalchemy import ColumnElement, Select, or_, select

from midwatch.accounts.access import Caller
from midwatch.db.base import Transaction
from midwatch.db.database import count_rows
from midwatch.errors import ResourceNotFound
from midwatch.ids import now_ms
from midwatch.statuspage import schemas
from midwatch.statuspage.models import PAGES, ChangeRow, PageRow, UpdateRow
from midwatch.statuspage.rules import CLOSED
from midwatch.statuspage.schemas import ComponentStatus, StatusChange, StatusUpdate

_NEWEST_FIRST = (ChangeRow.created_at.desc(), ChangeRow.id)


def is_active(now: int) -> ColumnElement[bool]:
    return or_(ChangeRow.closes_at == 0, ChangeRow.closes_at > now)


def has_appeared(now: int) -> ColumnElement[bool]:
    return or_(UpdateRow.automatic.is_(False), UpdateRow.published_at <= now)


def newest_first(page: PageRow, *conditions: ColumnElement[bool]) -> Select[ChangeRow]:
    return select(ChangeRow).where(ChangeRow.page_id == page.id, *conditions).order_by(*_NEWEST_FIRST)


def describe(tx: Transaction, rows: Sequence[ChangeRow], now: int) -> list[StatusChange]:
    timelines = defaultdict(list)
    updates = select(UpdateRow).where(UpdateRow.change_id.in_([row.id for row in rows]), has_appeared(now))
    for update in tx.scalars(updates.order_by(UpdateRow.number.desc())):
        timelines[update.change_id].append(describe_update(update))
    return [_described(row, timelines[row.id]) for row in rows]


def describe_update(row: UpdateRow) -> StatusUpdate:
    stored = {name: getattr(row, name) for name in StatusUpdate.model_fields.keys() - {"update_id"}}
    return StatusUpdate(update_id=row.id, **stored)


def _described(row: ChangeRow, updates: list[StatusUpdate]) -> StatusChange:
    return StatusChange(
        change_id=row.id,
        page_id=row.page_id,
        type=row.type,
        title=row.title,
        status=updates[0].status,
        active=updates[0].status not in CLOSED,
        affected_components=updates[0].affected_components,
        start_at_seconds=row.start_at_seconds,
        end_at_seconds=row.end_at_seconds,
        auto_advance=row.auto_advance,
        created_at=row.created_at,
        updates=updates,
    )


def find(tx: Transaction, page: PageRow, change_id: str) -> ChangeRow:
    row = tx.get(ChangeRow, change_id)
    if row is None or row.page_id != page.id:
        raise ResourceNotFound(f"This status page has no incident or maintenance with the id {change_id!r}.")
    return row


def active(tx: Transaction, page: PageRow, now: int) -> list[StatusChange]:
    return active_by_page(tx, [page], now)[page.id]


def active_by_page(tx: Transaction, pages: Sequence[PageRow], now: int) -> dict[str, list[StatusChange]]:
    found: dict[str, list[StatusChange]] = {page.id: [] for page in pages}
    query = select(ChangeRow).where(ChangeRow.page_id.in_(found), is_active(now))
    for event in describe(tx, tx.scalars(query.order_by(*_NEWEST_FIRST)).all(), now):
        found[event.page_id].append(event)
    return found


def worst(statuses: Iterable[ComponentStatus]) -> ComponentStatus:
    return max(statuses, key=get_args(ComponentStatus).index, default="operational")


def component_statuses(page: PageRow, events: Sequence[StatusChange]) -> list[schemas.StatusComponent]:
    """Each has the worst status that an active event gives it. Maintenance counts once it has begun."""
    given = defaultdict(list)
    for event in events:
        for each in event.affected_components if event.status != "scheduled" else ():
            given[each.component_id].append(each.status)
    return [schemas.StatusComponent(**each, status=worst(given[each["component_id"]])) for each in page.components]


def get(tx: Transaction, caller: Caller, request: schemas.StatusChangeRequest) -> StatusChange:
    page = PAGES.find(tx, caller, request.page_id, "use")
    return describe(tx, [find(tx, page, request.change_id)], now_ms())[0]


def listed(tx: Transaction, caller: Caller, request: schemas.ListStatusChangesRequest) -> schemas.StatusChangeList:
    query, now = newest_first(PAGES.find(tx, caller, request.page_id, "use")), now_ms()
    if request.type:
        query = query.where(ChangeRow.type == request.type)
    if request.active is not None:
        query = query.where(is_active(now) if request.active else ~is_active(now))
    rows = tx.scalars(query.offset(request.offset).limit(request.limit)).all()
    return schemas.StatusChangeList(changes=describe(tx, rows, now), total=count_rows(tx, query))
