"""The text of a PDF, page by page."""

from collections.abc import Iterator

import pypdfium2
from pypdfium2 import raw

from midwatch.documents.extracted import Extracted, Unreadable, gather


def read_pdf(content: bytes) -> Extracted:
    try:
        document = pypdfium2.PdfDocument(content)
        # One that only forbids copying or printing opens with no password, but providers refuse it.
        encrypted = raw.FPDF_GetSecurityHandlerRevision(document) != -1
        return gather(_pages(document), pages=0 if encrypted else len(document))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("is locked with a password. Save a copy without one") from None
        raise Unreadable("is damaged, or is not a PDF") from None


def _pages(document: pypdfium2.PdfDocument) -> Iterator[str]:
    for number, page in enumerate(document, 1):
        text = page.get_textpage().get_text_bounded().replace("\r\n", "\n").strip()
        page.close()
        yield f"## Page {number}\n{text}\n\n" if text else ""
