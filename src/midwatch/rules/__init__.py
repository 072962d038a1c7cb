"""Command rules: a script in, and allow, ask or deny out. A library, which the runner and the sandbox share."""
