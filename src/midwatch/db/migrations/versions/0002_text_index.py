"""Search gets an index of trigrams, and a session's name becomes one of its passages."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_ADD = "INSERT INTO text_index (rowid, folded) VALUES (new.id, new.folded);"
_REMOVE = "INSERT INTO text_index (text_index, rowid, folded) VALUES ('delete', old.id, old.folded);"

SQLITE = (
    """CREATE VIRTUAL TABLE text_index USING fts5(
        folded, content=passages, content_rowid=id, tokenize='trigram case_sensitive 1', detail=none, columnsize=0
    )""",
    "CREATE VIRTUAL TABLE text_index_entries USING fts5vocab(text_index, instance)",
    # With more, an older SQLite may stop a merge half way when a few new segments are waiting.
    "INSERT INTO text_index (text_index, rank) VALUES ('usermerge', 2)",
    "INSERT INTO text_index (text_index) VALUES ('rebuild')",
    f"CREATE TRIGGER passage_added AFTER INSERT ON passages BEGIN {_ADD} END",
    f"CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN {_REMOVE} END",
    f"CREATE TRIGGER passage_changed AFTER UPDATE ON passages BEGIN {_REMOVE} {_ADD} END",
)

POSTGRESQL = (
    # Not pg_trgm, which must be installed, skips what its locale calls no letter, and can't find two characters.
    # A tsvector holds a megabyte, so a very long passage is only marked as such.
    """CREATE FUNCTION trigrams(words text) RETURNS tsvector LANGUAGE sql IMMUTABLE STRICT COST 10000 AS $$
        SELECT CASE WHEN length(words) > 80000 THEN 'long'::tsvector ELSE array_to_tsvector(array(
            SELECT concat(unnest(letters), unnest(letters[2:]), unnest(letters[3:]))
            FROM string_to_array(words, NULL) AS letters
        )) END
    $$""",
    # Each lookup reads the whole pending list, which is 4 MB by default.
    "CREATE INDEX text_index ON passages USING gin (trigrams(folded)) WITH (gin_pending_list_limit = 512)",
    # Or each ANALYZE would take the trigrams of 30,000 passages.
    "ALTER INDEX text_index ALTER COLUMN 1 SET STATISTICS 0",
)


def upgrade() -> None:
    op.create_table(
        "passages",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("session_id", sa.Text(), nullable=False),
        sa.Column("seq", sa.BigInteger(), nullable=False),
        sa.Column("account_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("folded", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["account_id"], ["accounts.id"], name=op.f("fk_passages_account_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["session_id"], ["sessions.id"], name=op.f("fk_passages_session_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_passages")),
        sa.UniqueConstraint("session_id", "seq", name=op.f("uq_passages_session_id_seq")),
    )
    into = "INSERT INTO passages (session_id, seq, account_id, folded)"
    op.execute(f"{into} SELECT session_id, seq, account_id, folded || '  ' FROM session_passages")
    op.execute(f"{into} SELECT id, 0, account_id, folded_name || '  ' FROM sessions WHERE folded_name != ''")
    op.drop_table("session_passages")
    op.drop_column("sessions", "folded_name")
    connection = op.get_bind()
    for statement in SQLITE if connection.dialect.name == "sqlite" else POSTGRESQL:
        connection.exec_driver_sql(statement)
