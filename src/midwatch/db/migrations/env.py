"""Run by Alembic, on the connection that `midwatch.db.migrate` hands it."""

from alembic import context

from midwatch.db import text_index
from midwatch.db.base import Base

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Base.metadata,
    render_as_batch=True,
    include_name=text_index.is_apart,
)
with context.begin_transaction():
    context.run_migrations()
