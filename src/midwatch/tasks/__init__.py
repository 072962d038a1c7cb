"""Starting, watching and stopping tasks. What must commit with a session's log is in `midwatch.sessions`."""
