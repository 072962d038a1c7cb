"""The names that an upload may have. They become paths in a sandbox."""

from midwatch.errors import InvalidParameter
from midwatch.triage.formats import TEXT_COPY, format_of

MAX_NAME_BYTES = 255
MAX_PATH_BYTES = 1024


def is_left_out(name: str) -> bool:
    """Of a folder that is attached."""
    return name.startswith(".") or name == "node_modules"


def plain_name(given: str) -> str:
    """Some clients send the whole path of a file that comes alone."""
    name = _step(given.replace("\\", "/").rpartition("/")[2])
    if name in ("", ".", ".."):
        raise InvalidParameter("The file has no name.")
    return name


def path_in_folder(given: str) -> str:
    if len(given.encode()) > MAX_PATH_BYTES:
        raise InvalidParameter(f"relative_path is longer than {MAX_PATH_BYTES} bytes.")
    steps = [_step(step) for step in given.replace("\\", "/").split("/")]
    path = "/".join(steps)
    if len(steps) < 2 or {"", ".", ".."} & set(steps):
        raise InvalidParameter(f"relative_path must go down from the folder's name, as in logs/app.log, not {path!r}.")
    if any(map(is_left_out, steps[1:])):
        raise InvalidParameter(f"{path} is hidden or in node_modules, and those are left out of a folder.")
    return path


def _step(given: str) -> str:
    name = "".join(character if character.isprintable() else " " for character in given).strip()
    limit = MAX_NAME_BYTES - (len(TEXT_COPY) if format_of(name) else 0)
    if len(name.encode()) > limit:
        raise InvalidParameter(f"The name that starts with {name[:30]!r} is longer than {limit} bytes.")
    return name
