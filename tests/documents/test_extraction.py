"""The child process that reads documents, and its caps."""

import asyncio
import subprocess
import sys

import pytest

from midwatch.documents.extracted import Unreadable
from midwatch.documents.extraction import extract
from midwatch.isolation.parent import AT_ONCE
from tests.support.documents import image, pdf, with_part, word


def test_the_time_cap_is_named():
    with pytest.raises(Unreadable, match="over 0 seconds"):
        asyncio.run(extract("a.pdf", pdf("Step"), seconds=0))


def test_the_memory_cap_ends_a_swelling_document_but_ignores_the_size_of_the_server():
    ballast = b"x" * 160 * 1024 * 1024
    assert asyncio.run(extract("a.png", image(), memory_mb=128)).picture == image()
    del ballast
    swelling = with_part(word(), "word/document.xml", b"<a>" + b"<b/>" * 7_000_000 + b"</a>")
    with pytest.raises(Unreadable, match="over 128 MB of memory"):
        asyncio.run(extract("a.docx", swelling, memory_mb=128))


def test_children_run_a_few_at_a_time_and_plain_text_needs_none(monkeypatch):
    create, children, running = asyncio.create_subprocess_exec, [], []

    async def create_and_count(*command, **options):
        children.append(await create(*command, **options))
        running.append(sum(child.returncode is None for child in children))
        return children[-1]

    async def read_all():
        files = [("a.png", image())] * (AT_ONCE + 2) + [("a.log", b"line\n"), ("a.go", b"package a\n")]
        await asyncio.gather(*(extract(*file) for file in files))

    monkeypatch.setattr(asyncio, "create_subprocess_exec", create_and_count)
    asyncio.run(read_all())
    assert (len(children), max(running) <= AT_ONCE) == (AT_ONCE + 2, True)


def test_the_server_loads_no_parser():
    parsers = {"PIL", "docx", "openpyxl", "pptx", "pypdfium2"}
    code = f"import sys, midwatch.sessions.attachment_routes; print({parsers} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
