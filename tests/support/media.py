"""The images and PDFs in a request, and what providers refuse of them."""

import base64
import io
from dataclasses import dataclass

import pypdfium2
from PIL import Image

from tests.support.script import require

MEGABYTE = 1024 * 1024
PDF = "application/pdf"


@dataclass
class Medium:
    mime: str
    content: bytes

    @property
    def pixels(self):
        return Image.open(io.BytesIO(self.content)).size


def _from_data_url(url):
    mime, _, encoded = url.removeprefix("data:").partition(";base64,")
    return mime, encoded


def media_in(parts):
    """Of a message's parts, in any provider's format."""
    found = []
    for part in [] if isinstance(parts, str) else parts or []:
        match part:
            case {"type": "image_url", "image_url": {"url": url}} | {"type": "input_image", "image_url": url}:
                found.append(_from_data_url(url))
            case {"type": "input_file"}:
                require(part.get("filename"), "an input_file with file_data needs a filename")
                found.append(_from_data_url(part["file_data"]))
            case {"type": "file"}:
                require(False, "this server takes no file parts")
            case {"type": "image" | "document", "source": source}:
                found.append((source["media_type"], source["data"]))
            case {"inlineData": blob}:
                found.append((blob.get("mimeType") or blob["mime_type"], blob["data"]))
    return [Medium(mime, base64.urlsafe_b64decode(encoded)) for mime, encoded in found]


def check_media(media):
    """The limits of the strictest providers, together."""
    require(sum(len(medium.content) for medium in media) * 4 / 3 < 20 * MEGABYTE, "the request is over 20 MB")
    require(len(media) <= 100, "a request takes at most 100 images")
    pages = 0
    for medium in media:
        if medium.mime == PDF:
            require(b"/Encrypt" not in medium.content, "the PDF is password protected")
            pages += len(pypdfium2.PdfDocument(medium.content))
            continue
        image = Image.open(io.BytesIO(medium.content))
        require(medium.mime in ("image/png", "image/jpeg", "image/webp"), f"{medium.mime} is not supported")
        require(Image.MIME[image.format] == medium.mime, "the image does not match its media type")
        require(len(medium.content) * 4 / 3 <= 5 * MEGABYTE, "the image is over 5 MB")
        require(max(image.size) <= (2000 if len(media) > 20 else 8000), "the image has too many pixels on a side")
        require(min(image.size) > 10 and max(image.size) <= 200 * min(image.size), "the image is too thin")
    require(pages <= 100, "a request takes at most 100 pages of PDF")
