"""The account's packs as folders under `knowledge/`."""

import posixpath
import re
from collections import Counter
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import undefer

from midwatch.accounts.models import Team
from midwatch.db.base import Transaction
from midwatch.environments.interface import WORKSPACE, FileEntry
from midwatch.knowledge.models import PACKS, KnowledgeFile

ROOT = "knowledge"
SHARED = "shared"


@dataclass(frozen=True)
class Folder:
    """A scope has one even before it has a pack."""

    path: str
    team_id: int
    name: str
    pack_id: str
    version: int


def _slug(team_name: str) -> str:
    return re.sub(r"\W+", "-", team_name.casefold())[:50].strip("-")


def folders_of(tx: Transaction, account_id: int, own_team_id: int) -> list[Folder]:
    packs = {pack.team_id: pack for pack in PACKS.of_account(tx, account_id)}
    teams = tx.scalars(select(Team).where(Team.account_id == account_id).order_by(Team.id)).all()
    uses, names = Counter(["", SHARED]), {0: (SHARED, "")}
    for team in teams:  # the older of two teams keeps the plain name
        uses[slug := _slug(team.name)] += 1
        names[team.id] = (slug if uses[slug] == 1 else f"{slug or 'team'}.{team.id}", team.name)
    return [
        Folder(f"{ROOT}/{slug}", team_id, name, pack.id if pack else "", pack.version if pack else 0)
        for team_id, (slug, name) in names.items()
        if (pack := packs.get(team_id)) or team_id in (0, own_team_id)
    ]


def in_workspace(path: str) -> str:
    """Relative, and without dots. The workspace itself is blank."""
    relative = posixpath.relpath(posixpath.join(WORKSPACE, path or "."), WORKSPACE)
    return "" if relative == "." else relative


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder}/")


def entries_of(tx: Transaction, folders: list[Folder]) -> list[FileEntry]:
    places = {folder.pack_id: folder.path for folder in folders}
    files = tx.scalars(select(KnowledgeFile).where(KnowledgeFile.pack_id.in_(places)))
    return [FileEntry(f"{places[file.pack_id]}/{file.path}", file.size) for file in files]


def file_of(tx: Transaction, folder: Folder, path: str) -> KnowledgeFile | None:
    return tx.get(KnowledgeFile, (folder.pack_id, path), options=[undefer(KnowledgeFile.content)])


def files_of(tx: Transaction, folder: Folder) -> list[KnowledgeFile]:
    query = select(KnowledgeFile).where(KnowledgeFile.pack_id == folder.pack_id)
    return list(tx.scalars(query.options(undefer(KnowledgeFile.content))))
