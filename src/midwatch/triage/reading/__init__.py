"""Turns files, as people save them, into telemetry."""
