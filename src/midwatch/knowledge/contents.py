"""A file's bytes, checked and read. This takes time, so it is done before a write begins where it can be."""

import hashlib
from dataclasses import dataclass

from midwatch.errors import InvalidParameter
from midwatch.knowledge.paths import check_size, checked_path
from midwatch.knowledge.references import references_in
from midwatch.triage.decoding import decode_text


@dataclass(frozen=True)
class CheckedFile:
    path: str
    content: bytes
    checksum: str
    references: list[str]


def checked_file(rel_path: str, content: bytes) -> CheckedFile:
    path = checked_path(rel_path)
    check_size(path, len(content))
    return CheckedFile(path, content, hashlib.sha256(content).hexdigest(), references_in(text_of(path, content)))


def text_of(path: str, content: bytes) -> str:
    # A PDF may begin with pages of plain ASCII.
    decoded = None if content.startswith(b"%PDF-") else decode_text(content)
    if decoded is None:
        raise InvalidParameter(f"{path} is a binary file. A pack holds text: save it as Markdown or plain text.")
    return decoded.text.removeprefix("\ufeff")
