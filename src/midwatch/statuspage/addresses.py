"""Where a status page and its parts are found."""

from midwatch.statuspage.schemas import StatusDraft

PUBLIC_PREFIX = "/status"
FEED = "feed.atom"


def page_url(base: str, url_name: str) -> str:
    return f"{base}{PUBLIC_PREFIX}/{url_name}"


def feed_url(base: str, url_name: str) -> str:
    return f"{page_url(base, url_name)}/{FEED}"


def event_url(base: str, url_name: str, change_id: str) -> str:
    return f"{page_url(base, url_name)}/events/{change_id}"


def console_url(base: str, page_id: str) -> str:
    return f"{base}/status-page/{page_id}"


def review_url(base: str, draft_id: str, draft: StatusDraft) -> str:
    menu = "incidents" if draft.type == "incident" else "maintenance"
    target = f"{draft.change_id}&action=add-update" if draft.change_id else "new"
    return f"{console_url(base, draft.page_id)}?menu={menu}&{draft.type}={target}&draft={draft_id}"
