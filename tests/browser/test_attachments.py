"""Folders, images and refused files, from the composer to the model."""

import base64

from playwright.sync_api import expect

from tests.browser.console import answers, attach, button, choose_from_menu, composer, staged_files, transcript
from tests.support.documents import LOCKED, image

PASTE_IMAGE = """(encoded) => {
    const transfer = new DataTransfer()
    transfer.items.add(new File([Uint8Array.from(atob(encoded), (byte) => byte.charCodeAt(0))], 'image.png'))
    const paste = new ClipboardEvent('paste', {bubbles: true, cancelable: true, clipboardData: transfer})
    document.querySelector('textarea').dispatchEvent(paste)
}"""


def make_folder(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def drop(page, path):
    """As the desktop does it. A script can't make a folder's entry."""
    box = composer(page).bounding_box()
    drag = {"x": box["x"] + 9, "y": box["y"] + 9, "data": {"items": [], "files": [str(path)], "dragOperationsMask": 1}}
    devtools = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, **drag})


def test_a_folder_is_picked_or_dropped_as_one_attachment_less_what_is_skipped(page, model, tmp_path):
    ignored = {".env": b"x", ".git/HEAD": b"x", **{f"web/node_modules/{number}.js": b"x" for number in range(60)}}
    unfit = {"core.bin": b"\xff", "all.zip": b"\xff", "empty.log": b""}
    logs = make_folder(tmp_path / "logs", {"db/慢查询.log": "连接池已耗尽\n".encode("gbk"), **ignored, **unfit})
    fifty = make_folder(tmp_path / "fifty", {f"in/{number}.log": b"x" for number in range(50)} | ignored)
    more = make_folder(tmp_path / "more", {f"{number}.log": b"x" for number in range(51)})
    notice = page.get_by_role("main").get_by_role("status")

    choose_from_menu(page, "Upload folder", logs)
    expect(notice.filter(has_text="Skipped 3 files").get_by_role("listitem")).to_contain_text(
        ["logs/all.zip is of an unsupported file type", "logs/core.bin is not a text file", "logs/empty.log is empty"]
    )
    drop(page, more)
    expect(notice.filter(has_text="Not attached")).to_contain_text("more is over the 50-file limit")
    drop(page, fifty)
    expect(staged_files(page)).to_contain_text(["logs1 file", "fifty50 files"])
    button(page, "Send").click()

    expect(answers(page)).to_have_text("Done.")
    told = model.requests[0].question
    assert ('"attachments/logs/db/慢查询.log"' in told, told.count("attachments/fifty/in/")) == (True, 50)
    transcript(page).get_by_role("button", name="logs 1 file").click()
    transcript(page).get_by_role("button", name="db/慢查询.log").click()
    expect(page.get_by_text("连接池已耗尽")).to_be_visible()


def test_a_pasted_image_reaches_the_model_once_a_refused_file_is_taken_out(page, model):
    page.evaluate(PASTE_IMAGE, base64.b64encode(image()).decode())
    expect(staged_files(page).locator("img")).to_have_js_property("naturalWidth", 64)
    attach(page, {"plan.pdf": (LOCKED / "password.pdf").read_bytes(), "cut.docx": b"PK"})
    composer(page).fill("Why?")
    button(page, "Send").click()

    expect(page.get_by_role("alert")).to_contain_text("2 files were refused")
    expect(page.get_by_role("status").filter(has_text="Skipped 2 files")).to_contain_text("plan.pdf is locked")
    expect(staged_files(page)).to_contain_text(["image.png"])
    expect(composer(page)).to_have_value("Why?")
    button(page, "Send").click()
    expect(answers(page)).to_have_text("Done.")
    assert [medium.content for medium in model.requests[0].media] == [image()]
