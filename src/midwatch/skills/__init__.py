"""Skills: instructions and files that the agent loads when a task calls for them."""
