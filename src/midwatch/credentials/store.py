"""One member's sealed values for one endpoint. Nothing else reads the table's secrets."""

from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import delete

from midwatch.accounts.models import Member
from midwatch.accounts.secrets import UnreadableSecret, Vault
from midwatch.credentials.models import CredentialRow
from midwatch.db.base import Transaction
from midwatch.errors import Unauthorized
from midwatch.ids import now_ms

OWN = "credential"
"""The key of the secret or the tokens themselves."""


@dataclass(frozen=True)
class Locker:
    vault: Vault
    resource_id: str
    person_id: int

    def get(self, tx: Transaction, key: str = OWN) -> str | None:
        """One that was sealed with another key counts as missing, and so is asked for again."""
        row = self._row(tx, key)
        with suppress(UnreadableSecret):
            if row and not 0 < row.expires_at <= now_ms():
                return self.vault.open(row.sealed)
        return None

    def put(
        self, tx: Transaction, key: str, value: str | None, seconds: int | None = None, usable: bool = True
    ) -> None:
        member = self._lock(tx)
        mine = CredentialRow.person_id == self.person_id
        replaced = (CredentialRow.resource_id == self.resource_id) & (CredentialRow.key == key)
        tx.execute(delete(CredentialRow).where(mine, replaced | CredentialRow.expires_at.between(1, now_ms())))
        if value is not None:
            row = CredentialRow(resource_id=self.resource_id, person_id=member.id, key=key, usable=usable)
            row.account_id, row.sealed = member.account_id, self.vault.seal(value)
            row.expires_at = now_ms() + seconds * 1000 if seconds else 0
            tx.add(row)
            tx.flush()

    def swap(
        self, tx: Transaction, key: str, expected: str | None, value: str | None, seconds: int | None, usable: bool
    ) -> bool:
        """Atomic across nodes, which is what lets only one of them spend a refresh token."""
        self._lock(tx)
        if self.get(tx, key) != expected:
            return False
        self.put(tx, key, value, seconds, usable)
        return True

    def _row(self, tx: Transaction, key: str) -> CredentialRow | None:
        return tx.get(CredentialRow, (self.resource_id, self.person_id, key))

    def _lock(self, tx: Transaction) -> Member:
        if member := tx.get(Member, self.person_id, with_for_update={"key_share": True}):
            return member
        raise Unauthorized("This member has been removed.")


def forget(tx: Transaction, resource_id: str, person_id: int | None = None) -> None:
    """Everyone's, or one member's."""
    whose = [] if person_id is None else [CredentialRow.person_id == person_id]
    tx.execute(delete(CredentialRow).where(CredentialRow.resource_id == resource_id, *whose))
