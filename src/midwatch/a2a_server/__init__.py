"""Midwatch as an A2A agent that others call."""
