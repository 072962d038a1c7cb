"""What may be said of an event. A draft and the form that publishes it are held to the same rules."""

from collections.abc import Sequence

from midwatch.errors import InvalidParameter
from midwatch.statuspage.markdown import Rendered, render
from midwatch.statuspage.models import PageRow
from midwatch.statuspage.schemas import (
    AffectedComponent,
    ChangeType,
    ComponentChange,
    ComponentStatus,
    Status,
    StatusChange,
)
from midwatch.text import shorten

STATUSES: dict[ChangeType, tuple[Status, ...]] = {
    "incident": ("investigating", "identified", "monitoring", "resolved"),
    "maintenance": ("scheduled", "ongoing", "completed"),
}
COMPONENT_STATUSES: dict[ChangeType, tuple[ComponentStatus, ...]] = {
    "incident": ("operational", "degraded", "partial_outage", "full_outage"),
    "maintenance": ("operational", "under_maintenance"),
}
CLOSED: tuple[Status, ...] = ("resolved", "completed")
# A link that is defined once can be used many times.
MAX_HTML_CHARACTERS = 100_000


def rendered_message(message: str) -> Rendered:
    rendered = render(message)
    if not rendered.has_words:
        raise InvalidParameter("message: it has no words to show.")
    if len(rendered.html) > MAX_HTML_CHARACTERS:
        raise InvalidParameter("message: it is too large to show. Use a smaller table, or fewer links.")
    return rendered


def next_status(kind: ChangeType, given: Status | None, event: StatusChange | None) -> Status:
    """`event` is None for a new one."""
    if given is None:
        return event.status if event else STATUSES[kind][0]
    if kind == "maintenance" and event is None:
        raise InvalidParameter("status: leave it out for new maintenance, which always begins as scheduled.")
    if given not in STATUSES[kind]:
        raise InvalidParameter(f"status: for the type {kind} it is one of {', '.join(STATUSES[kind])}.")
    return given


def next_components(
    page: PageRow, kind: ChangeType, status: Status, given: Sequence[ComponentChange], event: StatusChange | None
) -> list[AffectedComponent]:
    """All of the event's, with the changes made. One that has left the page since stays in the event."""
    earlier = event.affected_components if event else []
    on_page = {each["component_id"]: each["name"] for each in page.components}
    names = {each.component_id: each.name for each in earlier} | on_page
    changes: dict[str, ComponentStatus] = {}
    for each in given:
        if each.component_id not in names:
            known = shorten(", ".join(f"{key} ({name})" for key, name in on_page.items()), 2000) or "none"
            raise InvalidParameter(f"affected_components: {each.component_id!r} is not on this page. It has: {known}.")
        if each.component_id in changes:
            raise InvalidParameter(f"affected_components: {names[each.component_id]} is listed twice.")
        if each.status not in COMPONENT_STATUSES[kind]:
            allowed = ", ".join(COMPONENT_STATUSES[kind])
            raise InvalidParameter(f"affected_components: for the type {kind} a status is one of {allowed}.")
        changes[each.component_id] = each.status
    statuses = {each.component_id: each.status for each in earlier} | changes
    return [
        AffectedComponent(component_id=key, name=names[key], status="operational" if status in CLOSED else value)
        for key, value in statuses.items()
    ]


def check_window(start: int, end: int, *, allowed: bool) -> None:
    if not allowed and (start or end):
        raise InvalidParameter(f"{'start' if start else 'end'}_at_seconds: only new maintenance takes a window.")
    if start and end and end <= start:
        raise InvalidParameter("end_at_seconds: the end must come after the start.")
