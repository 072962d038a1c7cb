"""The console's files. Any other path gets its page, so that a deep link can be reloaded."""

import hashlib
import html
from pathlib import Path
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

BUILT = Path(__file__).with_name("static")
BASE_TAG = '<base href="/" />'
NOT_PAGES = ("safari", "assets", ".well-known")


def _built_page() -> str:
    """Blank if the console has not been built."""
    try:
        return (BUILT / "index.html").read_text(encoding="utf-8")
    except FileNotFoundError:
        return ""


def _id_of(page: str) -> str:
    # The page names its scripts and styles by their contents, so it changes whenever any of them does.
    return hashlib.sha256(page.encode()).hexdigest()[:16] if page else ""


def build_id() -> str:
    return _id_of(_built_page())


class _Console(StaticFiles):
    def __init__(self, public_url: str) -> None:
        super().__init__(directory=BUILT, check_dir=False)
        self._base_tag = f'<base href="{html.escape(urlsplit(public_url).path)}/" />'

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (super().__call__ if scope["type"] == "http" else WebSocketClose())(scope, receive, send)

    async def check_config(self) -> None:
        """A missing build is explained by `_page`."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        folder = path.partition("/")[0]
        try:
            response = self._page() if path == "index.html" else await super().get_response(path, scope)
        except HTTPException as error:
            if error.status_code != 404 or folder in NOT_PAGES:
                raise
            return self._page()
        if folder == "assets":  # their names change with their contents
            response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
        return response

    def _page(self) -> Response:
        if not (page := _built_page()):
            return PlainTextResponse("The console has not been built. Run `make setup` in the checkout.", 503)
        return HTMLResponse(
            page.replace(BASE_TAG, f'{self._base_tag}<meta name="build-id" content="{_id_of(page)}" />')
        )


def console_pages(public_url: str) -> ASGIApp:
    return GZipMiddleware(_Console(public_url), compresslevel=6)
