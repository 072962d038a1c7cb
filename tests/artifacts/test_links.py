import secrets
from email.message import EmailMessage
from urllib.parse import parse_qs, urlsplit

import pytest

from midwatch.accounts.secrets import Vault
from midwatch.artifacts.links import Links
from midwatch.artifacts.sandbox_page import sandbox_page, unloadable
from midwatch.artifacts.serving import MAX_PREVIEW_CHARACTERS, MAX_PREVIEW_LINES
from midwatch.settings import Settings
from tests.support.api import failure_of
from tests.support.files import download, fetch, present, publish
from tests.support.proxy import Proxy


def sign(api, file, **fields):
    return api.call("artifact/sign", file_id=file["file_id"], **fields)


def test_a_link_lasts_300_seconds_and_cant_be_made_up(api, server, model):
    _, files = present(api, model, {"a.txt": "a"})
    signed, settings = sign(api, files["a.txt"]), Settings(data_dir=server.data_dir)
    (token,) = parse_qs(urlsplit(signed["download_url"]).query)["t"]
    links = Links(settings)
    link = links.read(token)

    def with_token(other):
        return fetch(f"{server.url}/safari/artifact/stream?t={other}")

    def aged(seconds):
        return with_token(links.token(link.model_copy(update={"issued_at": link.issued_at - seconds * 1000})))

    assert signed["expires_in"] == 300
    assert aged(240).content == b"a"
    assert "expired" in failure_of(aged(301))[1]
    for forged in (token[:-8], "", "密", Vault(settings).seal(link.model_dump_json())):
        assert failure_of(with_token(forged)) == ("AccessDenied", "This is not a link that this server gave out.")


def test_a_link_stops_working_when_its_holder_loses_the_right(api, server, model):
    session_id, files = present(api, model, {"a.txt": "a"})
    file, guest = files["a.txt"], server.member("member", api.account)
    assert guest.error("artifact/sign", file_id=file["file_id"])[0] == "AccessDenied"

    def share():
        token = api.call("session/share/enable", session_id=session_id)["share_token"]
        signed = sign(guest, file, share_token=token)
        assert (fetch(signed["preview_url"]).text, signed["publication"]) == ("a", "unavailable")
        assert guest.call("artifact/text", file_id=file["file_id"], share_token=token)["text"] == "a"
        return signed["download_url"]

    revoked = share()
    api.call("session/share/revoke", session_id=session_id)
    removed = share()
    assert failure_of(fetch(revoked))[0] == "AccessDenied"

    api.call("member/delete", person_id=guest.member.person_id)
    assert failure_of(fetch(removed))[0] == "Unauthorized"

    artifact = publish(api, file)
    deleted = sign(api, artifact)["download_url"]
    api.call("artifact/gallery/delete", artifact_id=artifact["artifact_id"])
    assert failure_of(fetch(deleted))[0] == "ResourceNotFound"


def test_a_link_from_one_node_works_on_another_under_a_public_path(start_server, postgres, model, tmp_path):
    proxy = Proxy("/sre")
    shared = {
        "MIDWATCH_DATABASE_URL": postgres.new_database(),
        "MIDWATCH_SECRET_KEY": secrets.token_hex(16),
        "MIDWATCH_BLOB_URL": tmp_path.as_uri(),
        "MIDWATCH_PUBLIC_URL": proxy.url,
    }
    first, second = (start_server(**shared, MIDWATCH_DATA_DIR=tmp_path / name) for name in ("first", "second"))
    proxy.target_port = second.port
    api = first.member()
    api.add_model(model)
    _, files = present(api, model, {"a.txt": "a"})

    link = sign(api, files["a.txt"])["download_url"]

    assert link.startswith(f"{proxy.url}/safari/")
    assert fetch(link).content == b"a"
    proxy.close()


def test_any_name_is_safe_in_a_header(api, model):
    names = ["故障 报告.md", 'a"; filename="b.exe', "100%25\\.txt", "a\r\nSet-Cookie: b=c", "gpj.\u202eexe"]
    _, files = present(api, model, dict.fromkeys(names, "x"))

    assert list(files) == [*names[:3], "a__Set-Cookie: b=c", "gpj._exe"]
    for name, file in files.items():
        response = fetch(sign(api, file)["download_url"])
        header = EmailMessage()
        header["Content-Disposition"] = response.headers["content-disposition"].replace("filename=", "plain=", 1)
        assert (header.get_content_disposition(), header.get_filename()) == ("attachment", name)
        assert response.headers["content-disposition"].count('"') == 2
        assert "set-cookie" not in response.headers


def test_only_the_name_decides_how_a_file_is_served_and_all_but_a_pdf_is_sandboxed(api, model):
    markup = "<script>alert(1)</script>"
    expected = {
        "a.html": "text/html",
        "a.SVG": "image/svg+xml",
        "a.png": "image/png",
        "a.pdf": "application/pdf",
        "a.md": "text/plain",
        "a.xhtml": "text/plain",
        "a.xml": "text/plain",
        "a.js": "text/plain",
    }
    _, files = present(api, model, dict.fromkeys(expected, markup))

    for name, content_type in expected.items():
        signed = sign(api, files[name])
        shown, saved = fetch(signed["preview_url"]), fetch(signed["download_url"])
        assert shown.headers["content-type"].partition(";")[0] == content_type
        assert shown.headers["content-security-policy"].startswith("sandbox") == (name != "a.pdf")
        assert shown.headers["x-content-type-options"] == "nosniff"
        assert (saved.text, saved.headers["content-disposition"].partition(";")[0]) == (markup, "attachment")


def test_the_text_of_a_preview_is_decoded_and_capped(api, model):
    contents = {
        "excel.csv": "服务;耗时\n支付;3".encode("utf-16"),
        "fits.log": "line\n" * MAX_PREVIEW_LINES,
        "tall.log": "line\n" * (MAX_PREVIEW_LINES + 1),
        "wide.json": "x" * (MAX_PREVIEW_CHARACTERS + 1),
        "core.bin": bytes(range(32)) * 9 + b"\xd8",
    }
    _, files = present(api, model, contents)

    texts = [api.call("artifact/text", file_id=file["file_id"]) for file in files.values()]

    assert [(text["is_text"], text["truncated"], text["text"]) for text in texts] == [
        (True, False, "服务;耗时\n支付;3"),
        (True, False, contents["fits.log"]),
        (True, True, contents["fits.log"]),
        (True, True, contents["wide.json"][:-1]),
        (False, False, ""),
    ]


def test_an_attachment_downloads_with_its_sessions_rights(api, server):
    upload = api.upload(api.new_session(), "app.log", b"line\n")["file"]

    assert download(api, upload["attachment_id"]) == b"line\n"
    for other, code in ((server.member("admin", api.account), "AccessDenied"), (server.member(), "ResourceNotFound")):
        assert other.error("artifact/sign", file_id=upload["attachment_id"])[0] == code
    assert api.error("artifact/gallery/publish-from-file", file_id=upload["attachment_id"])[0] == "InvalidParameter"


@pytest.mark.parametrize(
    "url",
    [
        "https://cdn.jsdelivr.net/npm/mermaid@11/dist/mermaid.min.js",
        "https://unpkg.com/mermaid/dist/mermaid.js",
        "https://cdnjs.cloudflare.com/ajax/libs/mermaid/10.9.1/mermaid.min.js",
        "https://cdn.jsdelivr.net/npm/chart.js",
        "//cdnjs.cloudflare.com/ajax/libs/Chart.js/4.4.1/chart.umd.min.js",
        "https://cdn.bootcdn.net/ajax/libs/echarts/5.4.3/echarts.min.js",
        "https://registry.npmmirror.com/echarts/5.5.0/files/dist/echarts.min.js",
    ],
)
def test_the_usual_cdn_urls_are_replaced_by_our_copies(url):
    source = f'<script defer src="{url}"></script>'
    page = sandbox_page("a.html", source)

    assert unloadable(source) == []
    assert url not in page
    assert len(page) > 200_000 > 100 * len(sandbox_page("a.html", "<p>No chart</p>"))
