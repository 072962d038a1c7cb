"""The event log: its types, its storage, and the replies that are still being written."""
