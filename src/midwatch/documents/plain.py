"""Text files and their gzip. Only the start is decoded: the tools read the rest where it is staged."""

import gzip
import io
import re
import zlib

from midwatch.documents.extracted import Extracted, Unreadable
from midwatch.triage.decoding import GZIP_SIGNATURE, decode_text

START_BYTES = 512 * 1024
MAX_UNPACKED_MB = 512

# The console has this list too, in features/composer/formats.ts.
_LISTED = re.compile(r"\.(log|out|txt|md|markdown|csv|tsv|json|jsonl|ndjson|html?)([._-]\d[\d._-]*)?$|\.gz$", re.I)
_OLD_OFFICE = (".doc", ".xls", ".ppt")
_LOW_SURROGATES = bytes(range(0xDC, 0xE0))
_HOLE = re.compile(rb"\0{4,}")


def is_gzip(filename: str, content: bytes) -> bool:
    return content.startswith(GZIP_SIGNATURE) and _LISTED.search(filename) is not None


def read_text(filename: str, content: bytes) -> Extracted:
    if _LISTED.search(filename):
        return _decoded_start(content)
    try:
        return Extracted(content.decode("utf-8-sig")[:START_BYTES])
    except UnicodeDecodeError:
        if filename.lower().endswith(_OLD_OFFICE):
            raise Unreadable("is in an old Office format. Save it as .docx, .xlsx or .pptx") from None
        raise Unreadable("is of an unsupported file type, and is not a text file in UTF-8") from None


def read_gzip(content: bytes) -> Extracted:
    """Goes through to the end, so that damage is found now."""
    start, size = b"", 0
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(content)) as stream:
            while block := stream.read(START_BYTES):
                if (size := size + len(block)) > MAX_UNPACKED_MB * 1024 * 1024:
                    raise Unreadable(f"unpacks to over {MAX_UNPACKED_MB} MB. Cut it to the time of the incident")
                if len(start) <= START_BYTES:
                    start = _without_hole(start + block)
    except (OSError, EOFError, zlib.error):
        raise Unreadable("is a damaged or incomplete gzip file") from None
    if size == 0:
        raise Unreadable("is empty once unpacked")
    return _decoded_start(start)


def _without_hole(content: bytes) -> bytes:
    """copytruncate leaves a run of NULs at the start of a log."""
    return content[hole.end() :] if (hole := _HOLE.match(content)) else content


def _decoded_start(content: bytes) -> Extracted:
    content = _without_hole(content)
    if len(content) > START_BYTES:
        # In UTF-8 and GB18030 no byte below "0" is inside a character, and UTF-16 and 32 go by twos and fours.
        ends = range(START_BYTES, START_BYTES * 3 // 4, -4)
        whole = (end for end in ends if content[end] < ord("0") and content[end + 1 : end + 2] not in _LOW_SURROGATES)
        content = content[: next(whole, START_BYTES)]
    decoded = decode_text(content) if content else None
    if decoded is None:
        raise Unreadable("is not a text file")
    remark = "" if decoded.encoding == "utf_8" else f"It is not UTF-8, and was read as {decoded.encoding}."
    return Extracted(decoded.text.removeprefix("\ufeff"), remark)
