"""Which files are not plain text, by their names. For triage and attachments alike. Light to import."""

from typing import Literal

Format = Literal["image", "pdf", "word", "excel", "powerpoint"]

TEXT_COPY = ".extracted.txt"
"""Added to a document's name for the file of its text."""

_EXTENSIONS: dict[Format, tuple[str, ...]] = {
    "image": (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff"),
    "pdf": (".pdf",),
    "word": (".docx",),
    "excel": (".xlsx", ".xlsm"),
    "powerpoint": (".pptx",),
}


def format_of(filename: str) -> Format | None:
    return next((name for name, endings in _EXTENSIONS.items() if filename.lower().endswith(endings)), None)
