"""Files that the agent presents in a session, and the gallery that they are published to."""
