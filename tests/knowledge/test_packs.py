import base64
import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from midwatch.errors import InvalidParameter
from midwatch.knowledge.paths import check_fits_beside, checked_path
from midwatch.knowledge.references import references_in

MIB = 1024 * 1024


def body(path, content, **fields):
    content = content.encode() if isinstance(content, str) else content
    return {"rel_path": path, "content_b64": base64.b64encode(content).decode(), **fields}


def put(api, path, content, **fields):
    return api.call("knowledge/file/put", **body(path, content, **fields))


def refusal(api, path, content, **fields):
    code, message = api.error("knowledge/file/put", **body(path, content, **fields))
    assert code == "InvalidParameter"
    return message


def listed(api, **fields):
    return [file["rel_path"] for file in api.call("knowledge/file/list", **fields)["files"]]


def dangling(ref, *referrers):
    return [{"code": "unresolved_reference", "ref": ref, "referenced_by": list(referrers)}]


def test_a_pack_follows_its_scope(either_server):
    owner = either_server.member(teams=["Payments"])
    member = either_server.member("member", owner.account, teams=["Search"])
    (payments,), (search,) = owner.member.team_ids, member.member.team_ids
    assert member.call("knowledge/file/list") == {"files": [], "total": 0, "version": 0, "warnings": []}
    assert member.error("knowledge/pack/ensure", scope="account")[0] == "AccessDenied"
    assert "Join the team" in owner.error("knowledge/pack/ensure", scope="team", scope_id=search)[1]
    assert "scope_id" in owner.error("knowledge/pack/ensure", scope="team")[1]

    put(owner, "DUTY.md", "shared")
    shared = member.call("knowledge/pack/ensure", scope="account", scope_id=owner.member.account_id)
    assert [shared[name] for name in ("name", "file_count", "total_bytes", "can_edit")] == ["Shared", 1, 6, False]
    assert member.error("knowledge/file/put", **body("a.md", ""))[0] == "AccessDenied"

    pack_id = member.call("knowledge/pack/ensure", scope="team", scope_id=search)["pack_id"]
    put(member, "runbooks/Élastic.md", "reindex", pack_id=pack_id)
    file = {"pack_id": pack_id, "rel_path": "runbooks/Élastic.md"}
    assert owner.call("knowledge/file/get", **file)["content"] == "reindex"
    for change in ("put", "delete", "rename"):
        assert owner.error(f"knowledge/file/{change}", **file, content_b64="", new_rel_path="b")[0] == "AccessDenied"

    owner.call("team/update", team_id=search, team_name="Discovery")
    for query, names in [("", ["Shared", "Discovery"]), ("disc", ["Discovery"]), ("éla", ["Discovery"]), ("Sea", [])]:
        assert [pack["name"] for pack in member.call("knowledge/pack/list", query=query)["packs"]] == names

    assert "already has a knowledge pack" in owner.error("knowledge/pack/update", pack_id=pack_id, team_id=0)[1]
    moved = owner.call("knowledge/pack/update", pack_id=pack_id, team_id=payments)
    assert (moved["name"], moved["scope"], moved["scope_id"], moved["can_edit"]) == ("Payments", "team", payments, True)
    assert member.error("knowledge/file/get", **file)[0] == "AccessDenied"
    owner.call("knowledge/pack/delete", pack_id=pack_id)
    assert owner.error("knowledge/file/list", pack_id=pack_id)[0] == "ResourceNotFound"
    entries = owner.call("audit/list", resource_id=pack_id)["entries"]
    assert [(entry["action"].removeprefix("knowledge_pack."), entry["resource_name"]) for entry in entries] == [
        ("deleted", "Payments"),
        ("updated", "Payments"),
        ("file_created", "Search"),
        ("created", "Search"),
    ]


def test_of_simultaneous_first_writes_one_wins_for_each_file(either_server):
    owner = either_server.member()
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda n: put(owner, f"{n % 4}.md", str(n), expected_version=0), range(8)))
    assert sorted(reply["file"]["version"] for reply in replies if reply["status"] == "ok") == [1, 2, 3, 4]
    assert [pack["file_count"] for pack in owner.call("knowledge/pack/list")["packs"]] == [4]


def test_only_a_change_to_the_same_file_is_a_conflict(server):
    owner = server.member()
    assert [put(owner, path, "first")["version"] for path in ("a.md", "b.md", "b.md")] == [1, 2, 2]
    assert put(owner, "a.md", "by the pack's version", expected_version=2)["status"] == "ok"
    assert put(owner, "b.md", "by the file's version", expected_version=2)["version"] == 4

    for stale in (0, 2, 5):
        reply = put(owner, "a.md", "late", expected_version=stale)
        assert (reply["status"], reply["version"], reply["file"]["version"]) == ("conflict", 4, 3)
        assert reply["content"] == "by the pack's version"
    for change in ("delete", "rename"):
        reply = owner.call(
            f"knowledge/file/{change}", rel_path="a.md", new_rel_path="c", expected_version=1, force=True
        )
        assert reply["status"] == "conflict"

    assert owner.call("knowledge/file/delete", rel_path="a.md", expected_version=3)["version"] == 5
    owner.call("knowledge/file/rename", rel_path="b.md", new_rel_path="B.md", expected_version=4)
    for gone in ("a.md", "b.md"):
        reply = put(owner, gone, "late", expected_version=4)
        assert (reply["status"], reply["file"]) == ("conflict", None)
    assert owner.error("knowledge/file/delete", rel_path="a.md")[0] == "ResourceNotFound"
    assert put(owner, "a.md", "anew", expected_version=0)["status"] == "ok"
    assert "already has" in owner.error("knowledge/file/rename", rel_path="a.md", new_rel_path="B.md")[1]
    assert owner.call("knowledge/file/get", rel_path="B.md")["content"] == "by the file's version"


def test_a_dangling_reference_warns_and_a_live_one_guards_its_file(server):
    owner = server.member()
    assert put(owner, "DUTY.md", "See @db.md.")["warnings"] == dangling("db.md", "DUTY.md")
    assert put(owner, "db.md", "This is @db.md")["warnings"] == owner.call("knowledge/file/list")["warnings"] == []
    for change in ("delete", "rename"):
        code, message = owner.error(f"knowledge/file/{change}", rel_path="db.md", new_rel_path="c.md")
        assert (code, "referred to by DUTY.md." in message) == ("ReferenceExist", True)
    warnings = owner.call("knowledge/file/delete", rel_path="db.md", force=True)["warnings"]
    assert warnings == owner.call("knowledge/file/list")["warnings"] == dangling("db.md", "DUTY.md")


def test_text_is_kept_as_given_in_any_encoding(either_server):
    owner = either_server.member()
    text = "# 数据库故障\r\n\r\n先检查主从延迟，详见@手册/切换.md。\r\n"
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "gbk"):
        content = text.encode(encoding)
        owner.call("knowledge/file/put", rel_path="cafe\u0301.md", content_b64=base64.encodebytes(content).decode())
        read = owner.call("knowledge/file/get", rel_path="caf\u00e9.md")
        assert (read["content"], base64.b64decode(read["content_b64"])) == (text, content)
        assert read["file"]["references"] == ["手册/切换.md"]
        assert read["file"]["checksum"] == hashlib.sha256(content).hexdigest()
    assert put(owner, "empty.md", "")["file"]["size_bytes"] == 0
    assert "binary" in refusal(owner, "a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    assert "binary" in refusal(owner, "a.pdf", "%PDF-1.4\n1 0 obj")
    assert "control character" in refusal(owner, "a\0.md", "")
    assert "not base64" in refusal(owner, "a.md", "", content_b64="# Plain text")


def test_limits(server):
    owner = server.member()
    assert "32 KiB" in refusal(owner, "DUTY.md", "x" * (32 * 1024 + 1))
    assert "1 MiB" in refusal(owner, "big.md", "x" * (MIB + 1))
    for number in range(100):
        put(owner, f"all/{number}.md", "x" * MIB if number < 5 else "")
    assert len(listed(owner)) == 100
    assert "100 files" in refusal(owner, "more.md", "")
    assert "5 MiB" in refusal(owner, "all/5.md", "x")
    assert "file and a folder" in refusal(owner, "all", "")
    assert "32 KiB" in owner.error("knowledge/file/rename", rel_path="all/0.md", new_rel_path="DUTY.md")[1]
    assert put(owner, "all/0.md", "y" * MIB)["status"] == "ok"


@pytest.mark.parametrize(
    ("cause", "paths"),
    [
        ("empty name", ["", "a//b.md", "a/"]),
        ("starts with /", ["/etc/a.md"]),
        ("a dot", ["../a.md", "a/./b.md", ".env", "a/.git/b"]),
        ("backslash", ["a\\b.md", "..\\a.md"]),
        ("control", ["a\n.md", "a\u202e.md", "\ud800"]),
        ("a space", ["a.md ", "a /b.md"]),
        ("too long", ["长" * 86, "a/" * 256 + "b"]),
        ("mistaken for DUTY.md", ["duty.md", "DUTY.md/a.md"]),
        ("only by case", ["Runbooks/other.md", "runbooks/DB.md"]),
        ("file and a folder", ["runbooks", "runbooks/db.md/a.md"]),
    ],
)
def test_a_bad_path_is_refused_with_its_cause(cause, paths):
    for path in paths:
        with pytest.raises(InvalidParameter, match=cause):
            check_fits_beside(checked_path(path), ["runbooks/db.md"])


def test_what_counts_as_a_reference():
    for text, expected in json.loads(Path(__file__).with_name("references.json").read_text()):
        assert references_in(text) == expected, text
    # A search that went back over these would not end.
    for unit in ("@", "@a", "a.", "`", " ", '@"', "~"):
        assert references_in(f"@{unit * 200_000}@`") == references_in(f"{unit * 200_000}@`") == []
