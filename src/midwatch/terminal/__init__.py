"""`midwatch ask`: the same agent, with its log in memory. It shares no session with a server."""
