"""The database, its migrations, signals between nodes, and the blob store."""
