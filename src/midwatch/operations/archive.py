"""A backup's format, which is the same for both databases. It is a zip file of:

- `manifest.json`;
- `tables/NAME.jsonl`, a JSON array for each row, in the shape of the manifest's revision;
- `files/KEY`, for each file in the store.

Every later release must read it: a field may be added with a default, and anything else needs a new `FORMAT`.
"""

import base64
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from alembic import command
from pydantic import BaseModel, Field
from sqlalchemy import Boolean, LargeBinary, MetaData, Table, create_engine

from midwatch.db import text_index
from midwatch.db.migrate import alembic_config

FORMAT = 1
MANIFEST = "manifest.json"
KEY_PURPOSE = "backup"


class TableContents(BaseModel):
    columns: list[str]
    rows: int
    last_id: int = 0
    """The highest that was ever given out, so that a removed member's goes to nobody else."""


class Header(BaseModel):
    format: int
    release: str


class Manifest(Header):
    revision: str
    created_at: datetime
    secret_key: str = Field(repr=False)
    """Blank if it was set by MIDWATCH_SECRET_KEY."""
    key_proof: str
    """Something sealed with the key."""
    tables: dict[str, TableContents]
    files: list[str]
    lost_files: list[str]

    @property
    def summary(self) -> str:
        return f"{sum(table.rows for table in self.tables.values()):,} rows and {len(self.files):,} files"


def table_entry(name: str) -> str:
    return f"tables/{name}.jsonl"


def file_entry(key: str) -> str:
    return f"files/{key}"


def tables_at(revision: str) -> list[Table]:
    """As the migrations made them, whatever the code's tables have become since. Each follows those it refers to."""
    engine, metadata = create_engine("sqlite://"), MetaData()
    with engine.begin() as connection:
        command.upgrade(alembic_config(connection), revision)
        metadata.reflect(connection, only=text_index.is_apart)
    engine.dispose()
    return [table for table in metadata.sorted_tables if table.name != "alembic_version"]


def encoded(value: bytes | memoryview) -> str:
    return base64.b64encode(value).decode()


def decoded(table: Table, columns: Sequence[str], row: Sequence[Any]) -> dict[str, Any]:
    values = dict(zip(columns, row, strict=True))
    for name, value in values.items():
        if value is not None and isinstance(kind := table.c[name].type, LargeBinary | Boolean):
            values[name] = bool(value) if isinstance(kind, Boolean) else base64.b64decode(value)
    return values
