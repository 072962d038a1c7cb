"""Things that can change in an incident. Each says when it changed, how much, and how to check."""
