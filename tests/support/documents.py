"""Small documents and images, made on the spot."""

import io
import random
import zipfile
from pathlib import Path

import docx
import openpyxl
import pptx
from PIL import Image

LOCKED = Path(__file__).parent / "locked"


def saved(document, *arguments, **options):
    document.save(content := io.BytesIO(), *arguments, **options)
    return content.getvalue()


def pdf(*pages, size=None):
    """One line of text a page. `size` pads it to that many bytes."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for text in pages:
        drawing = f"BT /F 9 Tf 20 700 Td ({text}) Tj ET"
        page = f"/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents {len(objects) + 2} 0 R"
        objects += [f"<</Type/Page/Parent 2 0 R{page}>>", f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream"]
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    table += f"trailer<</Size {len(objects) + 1}/Root 1 0 R>>\n"
    ending = f"startxref\n{len(body)}\n%%EOF\n"
    return ((body + table).ljust((size or 0) - len(ending)) + ending).encode()


def word(*paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    return saved(document)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book)


def slides(*titles):
    deck = pptx.Presentation()
    for title in titles:
        deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = title
    return saved(deck)


def with_part(package, name, content):
    """An Office file with one of its parts replaced."""
    with zipfile.ZipFile(changed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target:
        source = zipfile.ZipFile(io.BytesIO(package))
        for member in source.namelist():
            target.writestr(member, content if member == name else source.read(member))
    return changed.getvalue()


def image(size=(64, 48), kind="PNG", mode="RGB", colour="red", **options):
    return saved(Image.new(mode, size, colour), kind, **options)


def noise(side):
    """A PNG that doesn't compress: three bytes a pixel."""
    return saved(Image.frombytes("RGB", (side, side), random.Random(1).randbytes(3 * side**2)), "PNG", compress_level=0)
