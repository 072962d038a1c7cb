"""Serves the built console, and tells it about this server."""
