"""Knowledge packs: what the account and each team has written down for the agent."""
