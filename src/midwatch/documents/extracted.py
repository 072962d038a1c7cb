"""What reading a file gives."""

import json
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass

MAX_TEXT_CHARACTERS = 16_000_000
PATIENCE_SECONDS = 10


class Unreadable(Exception):
    """Its message goes after the file's name, as in "is locked with a password"."""


@dataclass(frozen=True)
class Extracted:
    text: str = ""
    """All of a document's, but only the start of a long text file's."""
    remark: str = ""
    """What a reader should know of how it was read."""
    pages: int = 0
    """Of a PDF that providers can open."""
    picture_mime: str = ""
    picture: bytes = b""

    def packed(self) -> bytes:
        return json.dumps(asdict(self) | {"picture": None}).encode() + b"\n" + self.picture

    @classmethod
    def unpacked(cls, packed: bytes) -> "Extracted":
        fields, _, picture = packed.partition(b"\n")
        return cls(**json.loads(fields) | {"picture": picture})


def gather(pieces: Iterable[str], pages: int = 0) -> Extracted:
    """A huge but sound document is taken with the start of its text, rather than refused for the time it takes."""
    deadline, taken, length = time.monotonic() + PATIENCE_SECONDS, list[str](), 0
    for piece in pieces:
        if length > MAX_TEXT_CHARACTERS or time.monotonic() > deadline:
            return Extracted("".join(taken), "It is so long that only the start of its text was extracted.", pages)
        taken.append(piece[: MAX_TEXT_CHARACTERS + 1])
        length += len(piece)
    if not any(piece.strip() for piece in taken):
        return Extracted(remark="No text was found in it. It may be a scan.", pages=pages)
    return Extracted("".join(taken), pages=pages)
