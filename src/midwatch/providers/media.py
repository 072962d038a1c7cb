"""Which of a conversation's images and PDFs a model is sent, and what to leave out when it refuses them."""

import contextlib
import re
from collections.abc import Container, Mapping

from midwatch.agent.attached import IMAGE_TOKENS
from midwatch.agent.model import ModelFailure, ModelRequest, Results, Said
from midwatch.environments.interface import EnvironmentFault
from midwatch.events.types import AttachedFile
from midwatch.providers.schemas import Provider

Media = Mapping[AttachedFile, bytes]
"""By the message's file, what is sent for it."""

# For a whole request, within the tightest provider's limits. Base64 adds a third, and Gemini stops at 20 MB.
MAX_FILES = 20
MAX_PAGES = 100
MAX_BYTES = 12 * 1024 * 1024
PAGE_TOKENS = 2500
WINDOW_SHARE = 0.5

TAKE_MEDIA: set[Provider] = {"openai", "anthropic", "gemini"}
"""These take PDFs, and images in a tool's result. The others speak Chat Completions."""
_ABOUT_MEDIA = re.compile(r"image|vision|multi-?modal|pdf|图片|图像", re.IGNORECASE)


def _files_newest_first(request: ModelRequest) -> list[tuple[AttachedFile, ...]]:
    return [message.files for message in reversed(request.messages) if isinstance(message, Said | Results)]


async def choose_media(request: ModelRequest, provider: Provider, window: int, refused: Container[str]) -> Media:
    """The newest that fit. The choice changes only with a new file, so the steps of a turn share their prefix."""
    chosen: dict[AttachedFile, bytes] = {}
    size = pages = tokens = 0
    for file in (file for files in _files_newest_first(request) for file in files):
        own_pages = file.reading.native_pages
        source = file if own_pages and provider in TAKE_MEDIA else file.picture
        if source is None or request.fetch is None or file.object_key in refused:
            continue
        own_tokens = own_pages * PAGE_TOKENS or IMAGE_TOKENS
        fits = size + source.size <= MAX_BYTES and pages + own_pages <= MAX_PAGES and len(chosen) < MAX_FILES
        if fits and tokens + own_tokens <= WINDOW_SHARE * window and file not in chosen:
            with contextlib.suppress(EnvironmentFault):  # a file that the store has lost must not stop the session
                chosen[file] = await request.fetch(source)
                size, pages, tokens = size + source.size, pages + own_pages, tokens + own_tokens
    return chosen


def may_be_about_media(failure: ModelFailure) -> bool:
    """llama.cpp and Ollama refuse an image with a 500 and OpenRouter with a 404, so the words count too."""
    if failure.code in ("ModelUnavailable", "ModelNotFound"):
        return _ABOUT_MEDIA.search(str(failure)) is not None
    return failure.code == "ModelRejected"


def fewer_media(request: ModelRequest, media: Media) -> list[Media]:
    """To try in order. A refusal doesn't say which file it is about, and the newest are the likeliest."""
    latest = next(files for files in _files_newest_first(request) if media.keys() & files)
    older = {file: content for file, content in media.items() if file not in latest}
    newest = {file: content for file, content in media.items() if file in latest}
    return [older, newest, {}] if older else [{}]
