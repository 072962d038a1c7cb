"""Writes a migration for the changes made to the tables: `python -m midwatch.db.revise "What changed"`."""

import sys
import tempfile
from pathlib import Path

from alembic import command
from alembic.script import ScriptDirectory

from midwatch.db.migrate import alembic_config, open_database
from midwatch.features import feature_modules
from midwatch.settings import Settings

if __name__ == "__main__":
    feature_modules("models")
    with tempfile.TemporaryDirectory() as folder:
        database = open_database(Settings.model_construct(data_dir=Path(folder)))
        with database.engine.begin() as connection:
            config = alembic_config(connection)
            number = len(list(ScriptDirectory.from_config(config).walk_revisions())) + 1
            command.revision(config, sys.argv[1], autogenerate=True, rev_id=f"{number:04d}")
