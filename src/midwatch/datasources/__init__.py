"""Live metrics, logs and traces."""
