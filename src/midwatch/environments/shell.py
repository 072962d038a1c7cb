"""How bash is given a script, in a sandbox and on a runner alike."""


def shell_line(script_path: str, *, watched: bool) -> str:
    """Otherwise the `grep` of `tail -f log | grep error` would keep its hit in a buffer."""
    unbuffered = "env PYTHONUNBUFFERED=1 $(command -v stdbuf >/dev/null && echo stdbuf -oL) " if watched else ""
    return f"{unbuffered}bash {script_path}"
