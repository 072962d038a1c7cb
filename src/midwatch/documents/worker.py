"""The child process of `extract`. Its request is a line that names the format, and then the file."""

import sys
from typing import cast

from midwatch.documents.extracted import Extracted, Unreadable
from midwatch.isolation.child import serve
from midwatch.triage.formats import Format


def read(kind: str, content: bytes) -> Extracted:
    """Imports one reader only, since each library takes a moment to load."""
    if kind == "gzip":
        from midwatch.documents.plain import read_gzip

        return read_gzip(content)
    if kind == "image":
        from midwatch.documents.images import read_image

        return read_image(content)
    if kind == "pdf":
        from midwatch.documents.pdf import read_pdf

        return read_pdf(content)
    from midwatch.documents.office import read_office

    return read_office(cast(Format, kind), content)


def _work(request: bytes) -> bytes:
    kind, _, content = request.partition(b"\n")
    return read(kind.decode(), content).packed()


if __name__ == "__main__":
    sys.exit(serve(_work, Unreadable))
