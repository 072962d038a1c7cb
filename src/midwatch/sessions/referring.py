"""Finds what a reference points at. Each feature's `referents.py` has the `RESOLVERS` of its kinds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from midwatch.accounts.access import Caller
from midwatch.db.base import Transaction
from midwatch.errors import InvalidParameter
from midwatch.events.references import Reference, ReferenceKind
from midwatch.features import feature_modules
from midwatch.masking import mask
from midwatch.sessions.models import SessionRow
from midwatch.sessions.reference_schemas import MAX_REFERENCES, ReferenceKey
from midwatch.shapes import Language
from midwatch.text import clip, shorten, storable

TITLE_CHARACTERS = 200
TEXT_CHARACTERS = 8000
CHARACTERS_PER_MESSAGE = 32_000
_CLIP_NOTE_CHARACTERS = 40

Secrets = Callable[[Transaction, SessionRow], list[str]]
"""Gives those that a root session must hide."""


@dataclass(frozen=True)
class Reader:
    account_id: int
    language: Language
    timezone: str

    @classmethod
    def of(cls, caller: Caller) -> "Reader":
        return cls(caller.account_id, caller.language, caller.timezone)


@dataclass(frozen=True)
class Referent:
    title: str
    describe: Callable[[], str]
    """Called only for a model, since it may take several queries."""
    incident_id: str = ""
    alert_id: str = ""
    team_id: int = 0
    """Its incident's."""


Resolver = Callable[[Transaction, Reader, str], Referent]
"""Raises ResourceNotFound for what the reader's account doesn't have."""


def find(tx: Transaction, reader: Reader, kind: ReferenceKind, wanted_id: str) -> Referent:
    resolvers: dict[str, Resolver] = {}
    for module in feature_modules("referents"):
        resolvers |= module.RESOLVERS
    return resolvers[kind](tx, reader, wanted_id)


def distinct(keys: Sequence[ReferenceKey]) -> list[ReferenceKey]:
    if len(unique := list(dict.fromkeys(keys))) > MAX_REFERENCES:
        raise InvalidParameter(f"A message can carry at most {MAX_REFERENCES} references.")
    return unique


def _fitted(text: str, room: int) -> str:
    return text if len(text) <= room else clip(text, room - _CLIP_NOTE_CHARACTERS)


def capture(
    tx: Transaction, reader: Reader, key: ReferenceKey, secrets: Sequence[str], room: int = TEXT_CHARACTERS
) -> Reference:
    found = find(tx, reader, key.kind, key.id)
    return Reference(
        kind=key.kind,
        id=key.id,
        title=shorten(mask(storable(found.title), secrets), TITLE_CHARACTERS),
        text=_fitted(mask(storable(found.describe()), secrets), room),
        incident_id=found.incident_id,
        alert_id=found.alert_id,
    )


def for_message(
    tx: Transaction,
    caller: Caller,
    session: SessionRow,
    keys: Sequence[ReferenceKey],
    secrets: Secrets,
    earlier: Sequence[Reference] = (),
) -> tuple[Reference, ...]:
    """Those that an edited message had `earlier` are not described again."""
    if not keys:
        return ()
    reader, hidden = Reader(caller.account_id, session.language, caller.timezone), secrets(tx, session)
    room = min(TEXT_CHARACTERS, CHARACTERS_PER_MESSAGE // len(keys))
    kept = {(each.kind, each.id): each.model_copy(update={"text": _fitted(each.text, room)}) for each in earlier}
    return tuple(kept.get((key.kind, key.id)) or capture(tx, reader, key, hidden, room) for key in keys)


def after_edit(
    tx: Transaction,
    caller: Caller,
    session: SessionRow,
    earlier: tuple[Reference, ...],
    keys: Sequence[ReferenceKey] | None,
    secrets: Secrets,
) -> tuple[Reference, ...]:
    return earlier if keys is None else for_message(tx, caller, session, distinct(keys), secrets, earlier)
