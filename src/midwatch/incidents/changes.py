"""Records a deploy or another change, once, however often its webhook is retried."""

from sqlalchemy import select

from midwatch.db.base import Transaction
from midwatch.errors import InvalidParameter
from midwatch.ids import new_id, now_ms
from midwatch.incidents import lifecycle, schemas
from midwatch.incidents.models import Change
from midwatch.incidents.senders import fields
from midwatch.sessions.search import fold

RETRY_MS = 5 * 60_000
"""With no key and no time of its own, the same change after this long is another, such as a second restart."""


def record(tx: Transaction, account_id: int, request: schemas.ChangeRequest) -> schemas.ChangeInfo:
    at = fields.moment(request.at)
    if request.at and not at:
        raise InvalidParameter("at: write the time as ISO 8601, such as 2026-03-01T09:30:00Z, or as a Unix time.")
    lifecycle.take_turn(tx, account_id)
    service, title, author = request.service.strip(), fields.line(request.title, schemas.MAX_TITLE), request.author
    digest = fields.digest(service, request.key or [title, request.description, author, request.link, at])
    since = 0 if request.key or at else now_ms() - RETRY_MS
    change = tx.scalar(select(Change).filter_by(account_id=account_id, digest=digest).where(Change.at >= since))
    if change is None:
        change = Change(
            id=new_id("chg"),
            account_id=account_id,
            digest=digest,
            at=at or now_ms(),
            service=service,
            title=title,
            description=request.description,
            author=author,
            link=request.link,
            folded_words=fold(f"{title} {service} {author}"),
        )
        tx.add(change)
    return schemas.ChangeInfo.model_validate(change)
