"""Midwatch: a self-hosted AI SRE."""

DEFAULT_PORT = 8700
