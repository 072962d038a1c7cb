"""What is stored of a runner's link. Only its latest link may write."""

from sqlalchemy import select

from midwatch.db.base import Transaction
from midwatch.db.signals import signal
from midwatch.ids import now_ms
from midwatch.runtimes.models import EnvironmentRow
from midwatch.runtimes.schemas import HostInfo

RUNNER_CHANGED = "runner changed"
DROP_GRACE_MS = 10_000


def with_token(tx: Transaction, digest: str) -> EnvironmentRow | None:
    return tx.scalar(select(EnvironmentRow).where(EnvironmentRow.token_digest == digest))


def arrived(tx: Transaction, digest: str, link_id: str, node_url: str, host: HostInfo, for_ms: int) -> bool:
    row = tx.scalar(select(EnvironmentRow).where(EnvironmentRow.token_digest == digest).with_for_update())
    if row is None:
        return False
    row.link_id, row.node_url, row.host = link_id, node_url, host.model_dump()
    signal(tx, RUNNER_CHANGED, row.id)
    return seen(tx, row.id, link_id, for_ms)


def _linked(tx: Transaction, environment_id: str, link_id: str) -> EnvironmentRow | None:
    row = tx.get(EnvironmentRow, environment_id, with_for_update=True)
    return row if row and row.link_id == link_id else None


def seen(tx: Transaction, environment_id: str, link_id: str, for_ms: int) -> bool:
    """False if the link is no longer the runner's."""
    if row := _linked(tx, environment_id, link_id):
        row.last_seen_at, row.online_until = now_ms(), now_ms() + for_ms
    return row is not None


def left(tx: Transaction, environment_id: str, link_id: str, *, for_good: bool) -> None:
    if row := _linked(tx, environment_id, link_id):
        row.online_until = min(row.online_until, now_ms() + DROP_GRACE_MS)
        if for_good:
            send_away(tx, row)


def send_away(tx: Transaction, row: EnvironmentRow) -> None:
    row.link_id, row.online_until = "", 0
    signal(tx, RUNNER_CHANGED, row.id)
