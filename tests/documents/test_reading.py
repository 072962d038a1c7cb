"""Each kind of file, read in this process. test_extraction.py has the child process."""

import gzip
import io
from datetime import datetime

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import ExifTags, Image

from midwatch.documents import extracted, plain
from midwatch.documents.extracted import Unreadable
from midwatch.documents.worker import read
from midwatch.triage.formats import format_of
from tests.support.documents import LOCKED, image, noise, pdf, saved, slides, with_part, word, workbook
from tests.support.media import Medium, check_media

MEGABYTE = 1024 * 1024
LINE = "2025-03-14 09:26:01 ERROR 连接池已耗尽，订单服务无法连接数据库\r\n"


def read_file(name, content):
    kind = "gzip" if plain.is_gzip(name, content) else format_of(name)
    return read(kind, content) if kind else plain.read_text(name, content)


def test_a_pdf_gives_its_pages_and_a_scan_says_that_it_has_no_text():
    found = read_file("a.PDF", pdf("Step one", "", "Step two"))
    assert (found.text, found.pages) == ("## Page 1\nStep one\n\n## Page 3\nStep two\n\n", 3)
    scan = read_file("scan.pdf", image(kind="PDF"))
    assert (scan.text, scan.pages, "No text" in scan.remark) == ("", 1, True)


def test_a_pdf_that_only_forbids_copying_is_read_but_not_offered_to_providers():
    found = read_file("a.pdf", (LOCKED / "no-copying.pdf").read_bytes())
    assert ("Failover runbook" in found.text, found.pages) == (True, 0)


def test_word_gives_paragraphs_tables_and_tracked_insertions_in_order():
    document = docx.Document()
    document.add_paragraph("故障复盘\tv2\nDraft")
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["db", "two\nlines"], strict=True):
        cell.text = text
    changes = "<w:ins><w:r><w:t>new</w:t></w:r></w:ins><w:del><w:r><w:delText>old</w:delText></w:r></w:del>"
    control = f"<w:sdt {nsdecls('w')}><w:sdtContent><w:p>{changes}</w:p></w:sdtContent></w:sdt>"
    document.element.body.append(parse_xml(control))

    assert read_file("a.docx", saved(document)).text == "故障复盘\tv2\nDraft\ndb | two lines\nnew\n"


def test_excel_gives_each_sheet_as_csv_whatever_size_it_claims():
    rows = [["time", "note", None], [], [datetime.fromisoformat("2025-03-14 09:26:01"), 'a,"b"', 0]]
    book = workbook(Latency=rows, Blank=[], 错误=[[1.5]])
    expected = '## Sheet Latency\ntime,note\n2025-03-14 09:26:01,"a,""b""",0\n\n## Sheet 错误\n1.5\n\n'
    assert read_file("a.xlsx", book).text == expected

    sheet = (
        '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><dimension ref="A1"/><sheetData>'
        '<row r="2"><c r="B2"><f>6*7</f><v>42</v></c></row></sheetData></worksheet>'
    )
    understated = with_part(workbook(One=[]), "xl/worksheets/sheet1.xml", sheet)
    assert read_file("a.xlsx", understated).text == "## Sheet One\n,42\n\n"


def test_powerpoint_gives_groups_tables_and_notes():
    deck = pptx.Presentation(io.BytesIO(slides("Postmortem")))
    slide = deck.slides[0]
    slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 1, 1).text = "grouped"
    slide.shapes.add_table(1, 2, 0, 0, 9, 9).table.cell(0, 1).text = "p99"
    slide.shapes.add_picture(io.BytesIO(image()), 0, 0)
    slide.notes_slide.notes_text_frame.text = "Blameless"

    assert read_file("a.pptx", saved(deck)).text == "## Slide 1\nPostmortem\ngrouped\n | p99\nNotes: Blameless\n\n"


def test_a_huge_document_gives_its_start_and_says_so(monkeypatch):
    monkeypatch.setattr(extracted, "MAX_TEXT_CHARACTERS", 5)
    found = read_file("a.docx", word("one", "two", "three"))
    assert (found.text, "only the start" in found.remark) == ("one\ntwo\n", True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "gbk"])
@pytest.mark.parametrize("name", ["app.log", "app.log.1", "rows.CSV", "rows.tsv", "a.json", "syslog.2.gz"])
def test_a_listed_format_is_read_in_any_encoding(name, encoding):
    content = (LINE * 3).encode(encoding)
    assert read_file(name, gzip.compress(content) if name.endswith(".gz") else content).text == LINE * 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gbk"])
@pytest.mark.parametrize("shift", range(3))
def test_the_start_of_a_long_file_is_cut_between_characters(encoding, shift):
    text = "x" * shift + ("连接池已耗尽" * 50 + "\n") * 1000
    start = read_file("app.log", text.encode(encoding)).text
    assert text.startswith(start)
    assert 100_000 < len(start) < len(text)


def test_other_text_is_taken_as_it_is():
    page = "<script>alert(1)</script><p>Up</p>"
    assert read_file("status.html", page.encode()).text == page
    assert read_file("Dockerfile", "# 构建\n".encode()).text == "# 构建\n"
    assert read_file("unpacked-by-the-browser.gz", b"plain\n").text == "plain\n"
    after_copytruncate = bytes(2 * MEGABYTE) + LINE.encode()
    assert read_file("app.log", after_copytruncate).text == LINE
    assert read_file("app.log.gz", gzip.compress(after_copytruncate)).text == LINE


def huge_header():
    """A small BMP that claims 20,000 pixels a side."""
    bitmap = image(kind="BMP")
    return bitmap[:18] + (20_000).to_bytes(4, "little") * 2 + bitmap[26:]


REFUSED = {
    "late-bad-byte.go": (lambda: b"x" * MEGABYTE + b"\xff", "not a text file in UTF-8"),
    "latin.yaml": (lambda: "café".encode("latin-1"), "not a text file in UTF-8"),
    "all.zip": (word, "unsupported file type"),
    "binary.log": (image, "is not a text file"),
    "zeros.log": (lambda: bytes(100), "is not a text file"),
    "all.tar.gz": (lambda: gzip.compress(b"app.log".ljust(257, b"\0") + b"ustar".ljust(999, b"\0")), "not a text file"),
    "cut.log.gz": (lambda: gzip.compress(LINE.encode() * 99)[:-9], "damaged or incomplete gzip"),
    "nothing.log.gz": (lambda: gzip.compress(b""), "empty once unpacked"),
    "bomb.log.gz": (lambda: gzip.compress(b"a" * MEGABYTE) * 5000 + b"never reached", "unpacks to over 512 MB"),
    "cut.pdf": (lambda: pdf("Step")[:60], "damaged, or is not a PDF"),
    "password.pdf": ((LOCKED / "password.pdf").read_bytes, "locked with a password"),
    "password.xlsx": ((LOCKED / "password.xlsx").read_bytes, "locked with a password"),
    "old.doc": (lambda: b"\xd0\xcf\x11\xe0" + bytes(99), "old Office format"),
    "renamed.docx": (lambda: b"\xd0\xcf\x11\xe0" + bytes(99), "old Office format"),
    "cut.docx": (lambda: word("Step")[:-99], "is not a Word document"),
    "word.pptx": (word, "is not a PowerPoint"),
    "bad-sheet.xlsx": (lambda: with_part(workbook(a=[]), "xl/worksheets/sheet1.xml", "<"), "is not an Excel"),
    "bomb.docx": (lambda: with_part(word(), "word/document.xml", bytes(40 * MEGABYTE)), "unpacks to 40 MB"),
    "cut.png": (lambda: noise(64)[:-999], "damaged, or is not an image"),
    "page.png": (lambda: b"<html>", "damaged, or is not an image"),
    "bomb.bmp": (huge_header, "too many pixels"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_file_is_refused_with_its_cause(name):
    make, cause = REFUSED[name]
    with pytest.raises(Unreadable, match=cause):
        read_file(name, make())


def with_a_wrong_checksum():
    picture = image(size=(40, 40))
    return picture[:33] + (3).to_bytes(4) + b"tEXta\0b" + bytes(4) + picture[33:]


def sideways():
    (exif := Image.Exif())[ExifTags.Base.Orientation] = 6
    return image((100, 50), "JPEG", exif=exif)


@pytest.mark.parametrize(
    ("make", "mime", "pixels"),
    [
        (lambda: image((9000, 900)), "image/png", (2000, 200)),
        (lambda: image((9000, 2)), "image/png", (2000, 32)),
        (lambda: image((1, 1)), "image/png", (32, 32)),
        (lambda: noise(1200), "image/jpeg", (1200, 1200)),
        (lambda: image(kind="GIF"), "image/png", (64, 48)),
        (lambda: image(kind="WEBP"), "image/png", (64, 48)),
        (lambda: image(kind="JPEG", mode="CMYK"), "image/png", (64, 48)),
        (lambda: image(kind="JPEG"), "image/jpeg", (64, 48)),
        (with_a_wrong_checksum, "image/png", (40, 40)),
        (sideways, "image/png", (50, 100)),
    ],
)
def test_any_image_becomes_one_that_providers_take(make, mime, pixels):
    found = read_file("whatever-it-is.png", make())
    picture = Medium(found.picture_mime, found.picture)
    check_media([picture] * 9)
    assert (picture.mime, picture.pixels) == (mime, pixels)


@pytest.mark.parametrize(("mode", "colour", "shade"), [("RGBA", (0, 0, 0, 0), 255), ("I;16", 32768, 128)])
def test_transparency_and_deep_shades_survive(mode, colour, shade):
    picture = read_file("a.tiff", image(kind="TIFF", mode=mode, colour=colour)).picture
    assert Image.open(io.BytesIO(picture)).getpixel((0, 0)) == (shade,) * 3


@pytest.mark.parametrize("lead", ["", "x"])
def test_the_start_of_a_long_utf_16_file_never_ends_inside_a_character(lead):
    assert read_file("a.log", (lead + "😀 ok\n" * 100_000).encode("utf-16")).text.startswith(f"{lead}😀 ok")
