"""Public status pages, and the drafts that the agent writes for them."""
