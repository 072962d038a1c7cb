"""Members' own secrets and OAuth grants for the services that the agent calls."""
