"""All that changes the events on a page. Each takes a person who is signed in."""

from dataclasses import dataclass

from sqlalchemy import delete

from midwatch.accounts.access import Caller
from midwatch.db.base import Transaction
from midwatch.db.database import count_rows
from midwatch.errors import AccessDenied, InvalidParameter, ResourceNotFound
from midwatch.ids import new_id, now_ms
from midwatch.statuspage import changes, drafts, rules, schemas
from midwatch.statuspage.models import PAGES, ChangeRow, PageRow, UpdateRow
from midwatch.statuspage.schemas import Status, StatusChange

MAX_ACTIVE_EVENTS = 50
MAX_UPDATES = 200


@dataclass(frozen=True)
class Publisher:
    caller: Caller
    by_key: bool

    def lock(self, tx: Transaction, page_id: str) -> PageRow:
        page = PAGES.find(tx, self.caller, page_id, "edit")
        if self.by_key:  # a key can be given to a program, or to the agent
            raise AccessDenied("Only a person who is signed in to the console can publish. An API key can't.")
        return page

    def record(self, tx: Transaction, page: PageRow, change: ChangeRow, how: str, **detail: str) -> None:
        PAGES.changed(tx, self.caller, page, how, change_id=change.id, title=change.title, **detail)


def publish_change(tx: Transaction, publisher: Publisher, request: schemas.PublishChangeRequest) -> StatusChange:
    page, now = publisher.lock(tx, request.page_id), now_ms()
    change = ChangeRow(
        id=new_id("event"),
        account_id=page.account_id,
        page_id=page.id,
        type=request.type,
        title=request.title,
        start_at_seconds=request.start_at_seconds,
        end_at_seconds=request.end_at_seconds,
        auto_advance=request.auto_advance and request.type == "maintenance",
        created_at=now,
    )
    _check(change, now, is_rescheduled=True)
    if count_rows(tx, changes.newest_first(page, changes.is_active(now))) >= MAX_ACTIVE_EVENTS:
        raise InvalidParameter(f"A page has at most {MAX_ACTIVE_EVENTS} active events. Close one first.")
    tx.add(change)
    tx.flush()
    return _announce(tx, publisher, page, change, None, request, now)


def publish_update(tx: Transaction, publisher: Publisher, request: schemas.PublishUpdateRequest) -> StatusChange:
    page, now = publisher.lock(tx, request.page_id), now_ms()
    change = changes.find(tx, page, request.change_id)
    (event,) = changes.describe(tx, [change], now)
    if len(event.updates) >= MAX_UPDATES and not (event.active and request.status in rules.CLOSED):
        raise InvalidParameter(f"After {MAX_UPDATES} updates, an event can only be closed.")
    return _announce(tx, publisher, page, change, event, request, now)


def correct_change(tx: Transaction, publisher: Publisher, request: schemas.CorrectChangeRequest) -> StatusChange:
    page, now = publisher.lock(tx, request.page_id), now_ms()
    change = changes.find(tx, page, request.change_id)
    (before,) = changes.describe(tx, [change], now)
    change.title = change.title if request.title is None else request.title
    change.start_at_seconds = request.start_at_seconds or change.start_at_seconds
    change.end_at_seconds = request.end_at_seconds or change.end_at_seconds
    if request.auto_advance is not None:
        change.auto_advance = request.auto_advance and change.type == "maintenance"
    moved = (change.end_at_seconds, change.auto_advance) != (before.end_at_seconds, before.auto_advance)
    _check(change, now, is_rescheduled=moved and before.active)
    publisher.record(tx, page, change, "corrected")
    return _plan(tx, change, now)


def correct_update(tx: Transaction, publisher: Publisher, request: schemas.CorrectUpdateRequest) -> StatusChange:
    page, now = publisher.lock(tx, request.page_id), now_ms()
    change, update = changes.find(tx, page, request.change_id), tx.get(UpdateRow, request.update_id)
    if update is None or update.change_id != change.id or update.automatic:
        raise ResourceNotFound(f"This event has no written update with the id {request.update_id!r}.")
    update.message, update.html, update.edited_at = request.message, rules.rendered_message(request.message).html, now
    publisher.record(tx, page, change, "corrected")
    return changes.describe(tx, [change], now)[0]


def withdraw(tx: Transaction, publisher: Publisher, request: schemas.StatusChangeRequest) -> None:
    page = publisher.lock(tx, request.page_id)
    change = changes.find(tx, page, request.change_id)
    publisher.record(tx, page, change, "withdrawn")
    tx.delete(change)


def _check(change: ChangeRow, now: int, *, is_rescheduled: bool) -> None:
    start, end = change.start_at_seconds, change.end_at_seconds
    if not change.title:
        raise InvalidParameter("title: an event needs one.")
    rules.check_window(start, end, allowed=change.type == "maintenance")
    if change.type == "maintenance" and not (start and end):
        raise InvalidParameter(f"{'end' if start else 'start'}_at_seconds: maintenance needs a start and an end.")
    if is_rescheduled and change.auto_advance and end * 1000 <= now:
        raise InvalidParameter("end_at_seconds: that time has passed, so it can't advance on schedule.")


def _announce(
    tx: Transaction,
    publisher: Publisher,
    page: PageRow,
    change: ChangeRow,
    event: StatusChange | None,
    request: schemas.Announcement,
    now: int,
) -> StatusChange:
    if request.draft_id:
        drafts.use_up(tx, publisher.caller, request.draft_id, change, is_new=event is None)
    status = rules.next_status(change.type, request.status, event)
    components = rules.next_components(page, change.type, status, request.affected_components, event)
    update = _update(change, len(event.updates) if event else 0, status, components, now)
    update.message, update.html = request.message, rules.rendered_message(request.message).html
    update.person_name = publisher.caller.name
    tx.add(update)
    if event is None or event.active:  # a postscript doesn't move the end
        change.closes_at = now
    publisher.record(tx, page, change, "published", status=status, draft_id=request.draft_id)
    return _plan(tx, change, now)


def _update(
    change: ChangeRow, number: int, status: Status, components: list[schemas.AffectedComponent], at: int
) -> UpdateRow:
    return UpdateRow(
        id=new_id("update"),
        account_id=change.account_id,
        page_id=change.page_id,
        change_id=change.id,
        number=number,
        status=status,
        affected_components=[each.model_dump() for each in components],
        published_at=at,
    )


def _plan(tx: Transaction, change: ChangeRow, now: int) -> StatusChange:
    """Replaces the updates that the schedule has yet to make, and notes when the event closes."""
    tx.execute(delete(UpdateRow).where(UpdateRow.change_id == change.id, ~changes.has_appeared(now)))
    (event,) = changes.describe(tx, [change], now)
    if not event.active:
        return event
    start, end = change.start_at_seconds * 1000, change.end_at_seconds * 1000
    change.closes_at = end if change.auto_advance and end > now else 0
    if change.closes_at:
        restored = [each.model_copy(update={"status": "operational"}) for each in event.affected_components]
        planned = [_update(change, len(event.updates), "ongoing", event.affected_components, max(start, now))]
        planned = planned if event.status == "scheduled" else []
        planned.append(_update(change, len(event.updates) + len(planned), "completed", restored, end))
        for update in planned:
            update.automatic = True
        tx.add_all(planned)
    return changes.describe(tx, [change], now)[0]
