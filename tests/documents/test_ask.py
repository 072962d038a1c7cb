"""`midwatch ask` reads its files as the server does."""

from tests.support.documents import LOCKED, image, word
from tests.support.script import bash
from tests.support.server import run_midwatch


def test_files_are_inlined_shown_or_listed(tmp_path, model):
    files = {
        "app.log": f"key={model.api_key}\n".encode(),
        "graph.png": image(),
        "capture.pcap": b"\xd4\xc3\xb2\xa1",
        "docs/plan.docx": word("Drain the pool"),
        "docs/node_modules/x.js": b"x",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    paths = [tmp_path / name for name in ("app.log", "graph.png", "capture.pcap", "docs")]
    model.script(bash("cat attachments/docs/*.txt; wc -c attachments/*.pcap"))

    done = run_midwatch("ask", "Why?", *paths, MIDWATCH_DATA_DIR=tmp_path, **model.environment)

    first, second = model.requests
    assert (done.stdout, [medium.content for medium in first.media]) == ("Done.\n", [image()])
    assert [text in first.question for text in ("key=****", "Drain", "node_modules")] == [True, False, False]
    assert "Drain the pool\n4 attachments/capture.pcap" in second.last.text


def test_a_locked_document_is_refused_by_name(tmp_path):
    done = run_midwatch("ask", "Why?", LOCKED / "password.pdf", MIDWATCH_DATA_DIR=tmp_path)

    assert (done.returncode != 0, "password.pdf is locked with a password" in done.stderr) == (True, True)
