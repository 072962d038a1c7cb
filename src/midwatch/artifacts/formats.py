"""How a file is shown. Its name decides, so nothing in its content can make a browser run it."""

import mimetypes
from pathlib import PurePosixPath
from typing import Literal

Kind = Literal["html", "markdown", "image", "pdf", "other"]

SVG = "image/svg+xml"

_SHOWN: dict[str, tuple[Kind, str]] = {
    ".html": ("html", "text/html"),
    ".htm": ("html", "text/html"),
    ".md": ("markdown", "text/markdown"),
    ".markdown": ("markdown", "text/markdown"),
    ".pdf": ("pdf", "application/pdf"),
    ".svg": ("image", SVG),
    ".jpg": ("image", "image/jpeg"),
    **{f".{name}": ("image", f"image/{name}") for name in ("png", "jpeg", "gif", "webp", "avif", "bmp")},
}


def shown_as(name: str) -> tuple[Kind, str]:
    """The kind, and the content type that it is shown with."""
    return _SHOWN.get(PurePosixPath(name).suffix.lower(), ("other", "application/octet-stream"))


def content_type_of(name: str, *, is_text: bool) -> str:
    kind, content_type = shown_as(name)
    if kind != "other":
        return content_type
    guessed = mimetypes.types_map.get(PurePosixPath(name).suffix.lower())
    return guessed or ("text/plain" if is_text else content_type)
