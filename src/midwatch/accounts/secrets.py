"""Encryption of stored secrets."""

import base64
import hashlib
import os
import tempfile
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken

from midwatch.errors import MidwatchError
from midwatch.ids import new_token
from midwatch.settings import Settings


class UnreadableSecret(MidwatchError):
    pass


def _generated_key(path: Path) -> str:
    if not path.exists():
        # Linked into place whole, so that two processes starting together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(new_token("mws"))
            draft.flush()
            os.fsync(draft.fileno())
            try:
                os.link(draft.name, path)
            except FileExistsError:
                return path.read_text().strip()
    return path.read_text().strip()


class Vault:
    def __init__(self, settings: Settings, purpose: str = "") -> None:
        """What is sealed for one purpose can't be opened for another."""
        key = settings.secret_key.get_secret_value() or _generated_key(settings.data_dir / "secret.key")
        self._fernet = Fernet(base64.urlsafe_b64encode(hashlib.sha256((purpose + key).encode()).digest()))

    def seal(self, secret: str) -> str:
        return self._fernet.encrypt(secret.encode()).decode() if secret else ""

    def open(self, sealed: str) -> str:
        try:
            return self._fernet.decrypt(sealed).decode() if sealed else ""
        except InvalidToken:
            raise UnreadableSecret(
                "The saved key was encrypted with another MIDWATCH_SECRET_KEY. Restore that, or enter the key again."
            ) from None
