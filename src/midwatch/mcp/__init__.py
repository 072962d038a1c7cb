"""MCP servers, and their tools in a session."""
