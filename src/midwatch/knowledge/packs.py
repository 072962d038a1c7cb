"""Making, finding, listing and moving packs. The account has one, and so has each team."""

from collections.abc import Sequence

from sqlalchemy import func, select

from midwatch.accounts import access
from midwatch.accounts.access import Caller
from midwatch.accounts.models import Account, Team
from midwatch.accounts.scope import ScopedListRequest, scope_fields
from midwatch.db.base import Transaction
from midwatch.errors import InvalidParameter, ResourceNotFound
from midwatch.ids import new_id
from midwatch.knowledge import schemas
from midwatch.knowledge.models import PACKS, KnowledgeFile, PackRow

SHARED = "Shared"


def scope_name(tx: Transaction, team_id: int) -> str:
    """A pack is called after its scope. Its stored name is that of its last change, for the audit log."""
    return tx.get_one(Team, team_id).name if team_id else SHARED


def pack_of(tx: Transaction, account_id: int, team_id: int, *, lock: bool = False) -> PackRow | None:
    query = select(PackRow).where(PackRow.account_id == account_id, PackRow.team_id == team_id)
    return tx.scalar(query.with_for_update().execution_options(populate_existing=True) if lock else query)


def ensure_pack(tx: Transaction, caller: Caller, team_id: int) -> PackRow:
    """Locked. Making it takes the right to edit, and finding it only the right to see."""
    access.require_usable_team(tx, caller, team_id)
    while (pack := pack_of(tx, caller.account_id, team_id, lock=True)) is None:
        PACKS.require_place(tx, caller, team_id)
        with tx.begin_nested() as attempt:
            tx.get(Account, caller.account_id, with_for_update=True)
            if pack_of(tx, caller.account_id, team_id):
                attempt.rollback()  # frees the account, which whoever holds the pack may be waiting for
            else:
                _create(tx, caller, team_id)
    return pack


def _create(tx: Transaction, caller: Caller, team_id: int) -> None:
    pack = PackRow(id=new_id("pack"), account_id=caller.account_id, created_by=caller.person_id)
    PACKS.place(tx, caller, pack, team_id, scope_name(tx, team_id))
    tx.add(pack)
    PACKS.changed(tx, caller, pack, "created", team_id=team_id)


def find_to_edit(tx: Transaction, caller: Caller, pack_id: str) -> PackRow:
    pack = PACKS.find(tx, caller, pack_id, "edit")
    pack.name = scope_name(tx, pack.team_id)
    return pack


def ensure(tx: Transaction, caller: Caller, request: schemas.EnsurePackRequest) -> schemas.PackInfo:
    if request.scope == "team" and not request.scope_id:
        raise InvalidParameter("scope_id: give the team's id.")
    if request.scope == "account" and request.scope_id not in (0, caller.account_id):
        raise ResourceNotFound(f"There is no account with the id {request.scope_id}.")
    return _describe(tx, caller, ensure_pack(tx, caller, request.scope_id if request.scope == "team" else 0))


def get(tx: Transaction, caller: Caller, pack_id: str) -> schemas.PackInfo:
    return _describe(tx, caller, PACKS.find(tx, caller, pack_id, "use"))


def page(tx: Transaction, caller: Caller, request: ScopedListRequest) -> schemas.PackList:
    words = request.query.strip().casefold()
    conditions = [PackRow.id.in_(_matching(tx, caller.account_id, words))] if words else []
    rows, total = PACKS.page(tx, caller, request.model_copy(update={"query": ""}), *conditions)
    return schemas.PackList(packs=[_describe(tx, caller, row) for row in rows], total=total)


def _matching(tx: Transaction, account_id: int, words: str) -> Sequence[str]:
    """By name or by a file's path. Not in SQL, where the two databases fold case differently."""
    names = [(pack.id, scope_name(tx, pack.team_id)) for pack in PACKS.of_account(tx, account_id)]
    paths = tx.execute(select(KnowledgeFile.pack_id, KnowledgeFile.path).where(KnowledgeFile.account_id == account_id))
    return list({pack_id for pack_id, text in (*names, *paths) if words in text.casefold()})


def move(tx: Transaction, caller: Caller, request: schemas.MovePackRequest) -> schemas.PackInfo:
    pack = PACKS.find_to_update(tx, caller, request.pack_id, request.team_id)
    if request.team_id != pack.team_id:
        PACKS.require_place(tx, caller, request.team_id, "move")
        tx.get(Account, caller.account_id, with_for_update=True)
        name = scope_name(tx, request.team_id)
        if pack_of(tx, caller.account_id, request.team_id):
            holder = f"the team {name}" if request.team_id else "the account"
            raise InvalidParameter(f"team_id: {holder} already has a knowledge pack. Delete that one first.")
        former = PACKS.move(tx, caller, pack, request.team_id, None)
        pack.name = name
        PACKS.changed(tx, caller, pack, "updated", team_id=pack.team_id, **former)
    return _describe(tx, caller, pack)


def delete(tx: Transaction, caller: Caller, pack_id: str) -> None:
    pack = find_to_edit(tx, caller, pack_id)
    PACKS.delete(tx, caller, pack.id)


def _describe(tx: Transaction, caller: Caller, pack: PackRow) -> schemas.PackInfo:
    usage = select(func.count(), func.sum(KnowledgeFile.size)).where(KnowledgeFile.pack_id == pack.id)
    file_count, total_bytes = tx.execute(usage).one()
    return schemas.PackInfo(
        **scope_fields(tx, caller, pack),
        pack_id=pack.id,
        name=scope_name(tx, pack.team_id),
        scope="team" if pack.team_id else "account",
        scope_id=pack.team_id or pack.account_id,
        file_count=file_count,
        total_bytes=int(total_bytes or 0),
        version=pack.version,
    )
