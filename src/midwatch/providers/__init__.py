"""Language models: their settings, their wire formats, and the pool that a session draws from."""
