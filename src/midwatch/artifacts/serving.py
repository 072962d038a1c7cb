"""A stored file as a browser gets it. Nothing here runs with this server's origin."""

import gzip
import io
import re
from itertools import islice
from urllib.parse import quote

from fastapi import Response
from starlette.datastructures import Headers

from midwatch.artifacts import sandbox_page
from midwatch.artifacts.formats import SVG, shown_as
from midwatch.artifacts.schemas import FileText
from midwatch.text import storable
from midwatch.triage.decoding import decode_text

MAX_PREVIEW_CHARACTERS = 300_000
MAX_PREVIEW_LINES = 5000

_INERT = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"
# Browsers don't start their PDF viewer in a sandbox. The viewer has an origin of its own.
_PDF = "frame-ancestors 'self'"


def _disposition(disposition: str, name: str) -> str:
    plain = re.sub(r"[^A-Za-z0-9 ._()+-]", "_", name)
    return f"{disposition}; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"


def download(name: str, content: bytes) -> Response:
    kind, content_type = shown_as(name)
    headers = {"Content-Disposition": _disposition("attachment", name), "Content-Security-Policy": _INERT}
    return Response(content, headers=headers, media_type="application/octet-stream" if kind == "html" else content_type)


def preview(name: str, content: bytes, request: Headers) -> Response:
    kind, content_type = shown_as(name)
    # As an image, an SVG can do nothing. Opened as a page, it is no safer than HTML.
    is_page = kind == "html" or (content_type == SVG and "text/html" in request.get("accept", ""))
    headers = {"Content-Disposition": _disposition("inline", name), "Content-Security-Policy": _INERT}
    if kind == "pdf":
        headers["Content-Security-Policy"] = _PDF
    if kind in ("image", "pdf") and not is_page:
        return Response(content, headers=headers, media_type=content_type)
    decoded = decode_text(content)
    if decoded is None:
        return download(name, content)
    if not is_page:
        return Response(decoded.text, headers=headers, media_type="text/plain")
    page, headers = sandbox_page.sandbox_page(name, decoded.text).encode(), dict(sandbox_page.HEADERS)
    if "gzip" in request.get("accept-encoding", ""):  # the inlined libraries shrink to a third
        page, headers["Content-Encoding"] = gzip.compress(page, compresslevel=3), "gzip"
    return Response(page, headers=headers, media_type="text/html")


def leading_text(content: bytes) -> FileText:
    """As much as a browser can lay out without stalling."""
    decoded = decode_text(content)
    if decoded is None:
        return FileText(is_text=False, text="", truncated=False)
    text = "".join(islice(io.StringIO(decoded.text[:MAX_PREVIEW_CHARACTERS]), MAX_PREVIEW_LINES))
    return FileText(is_text=True, text=storable(text), truncated=len(text) < len(decoded.text))
