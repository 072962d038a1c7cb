"""Midwatch: a self-hosted AI SRE."""
