"""Remote agents, and delegating to them over A2A 1.0."""
