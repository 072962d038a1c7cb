"""The gate that every tool call passes, and the built-in tools."""
