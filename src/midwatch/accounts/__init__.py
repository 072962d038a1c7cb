"""Accounts, teams, members, keys, and the one place for access rules."""
