import json
import shutil

from midwatch.artifacts.presenting import MAX_FILES_PER_CALL, MAX_FILES_PER_SESSION
from tests.support.api import failure_of, of_kind, results
from tests.support.files import download, fetch, present, shown_files
from tests.support.script import Reply, bash, call, say, tool_call


def stored_files(server, session_id):
    return [path.name for path in (server.data_dir / "files" / "sessions" / session_id).glob("pf_*")]


def test_a_presented_file_is_a_snapshot_that_outlives_the_sandbox(either_api, either_server, model):
    api, picture = either_api, bytes(range(256))
    session_id, first = present(api, model, {"report.md": "# First", "plot.png": picture, "run.log": "up\n"})
    _, second = present(api, model, {"report.md": "# Second"}, session_id)
    shutil.rmtree(either_server.workspace(session_id).parent)

    assert [(name, file["size"], file["content_type"]) for name, file in first.items()] == [
        ("report.md", 7, "text/markdown"),
        ("plot.png", 256, "image/png"),
        ("run.log", 3, "text/plain"),
    ]
    assert download(api, first["report.md"]["file_id"]) == b"# First"
    assert download(api, second["report.md"]["file_id"]) == b"# Second"
    assert download(api, first["plot.png"]["file_id"]) == picture


def test_a_call_with_one_bad_path_names_it_and_presents_nothing(api, server, model):
    setup = (
        "echo ok > ok; : > empty; mkdir folder; ln -s /etc/hostname link; truncate -s 21M big; truncate -s 18M a b c"
    )
    refused = {
        "missing: No such file": ["missing"],
        "empty is empty": ["empty"],
        "folder is a folder": ["folder"],
        "link is outside the workspace": ["link"],
        "../x is outside the workspace": ["../x"],
        "big is too large": ["big"],
        "at most 50 MB": ["a", "b", "c"],
        "at most 20 items": ["ok"] * MAX_FILES_PER_CALL,
    }
    calls = [tool_call("present_files", paths=["ok", *paths]) for paths in refused.values()]
    model.script(bash(setup), Reply(calls=calls), call("present_files", paths=["ok", "/workspace/ok", "./ok"]))

    events = api.ask("Go")

    for cause, result in zip(refused, results(events)[1:-1], strict=True):
        assert cause in result["error"]
    (only,) = shown_files(events)
    assert stored_files(server, events[0]["session_id"]) == [only["file_id"]]


def test_a_session_presents_only_so_many_files(api, server, model):
    batches = [
        [str(number) for number in range(start, start + MAX_FILES_PER_CALL)]
        for start in range(0, MAX_FILES_PER_SESSION, MAX_FILES_PER_CALL)
    ]
    calls = [tool_call("present_files", paths=paths) for paths in [*batches, ["0"]]]
    model.script(bash(f"for n in $(seq 0 {MAX_FILES_PER_SESSION}); do echo $n > $n; done"), Reply(calls=calls))

    events = api.ask("Go")

    assert "at most 500 files" in results(events)[-1]["error"]
    assert len(shown_files(events)) == len(stored_files(server, events[0]["session_id"])) == MAX_FILES_PER_SESSION


def test_the_servers_keys_are_masked_in_text_in_any_encoding(api, model):
    text = f"密钥 key={model.api_key} 连接池耗尽，请检查数据库\n"
    encodings = ["utf-8", "utf-16", "gb18030"]
    _, files = present(api, model, {f"{name}.txt": text.encode(name) for name in encodings} | {model.api_key: "x"})

    for name in encodings:
        assert download(api, files[f"{name}.txt"]["file_id"]).decode(name) == text.replace(model.api_key, "****")
    assert api.call("artifact/sign", file_id=files["****"]["file_id"])["name"] == "****"


def test_the_model_is_told_what_a_page_wont_be_able_to_load(api, model):
    page = """<script src="https://cdn.jsdelivr.net/npm/chart.js@4"></script>
        <script src="https://cdn.jsdelivr.net/npm/chartjs-adapter-date-fns"></script>
        <img src="plot.png"><img src="data:image/png;base64,AAAA"><a href="https://example.com/runbook">Runbook</a>"""
    session_id, _ = present(api, model, {"report.html": page, "a.md": "![Errors](plot.png)", "b.md": "[Runbook](a.md)"})

    assert results(api.get(session_id)["events"])[-1]["output"].splitlines()[1:] == [
        "report.html can't load https://cdn.jsdelivr.net/npm/chartjs-adapter-date-fns, plot.png. "
        "Inline what it needs, and present it again.",
        "The images in a.md won't show. Present them as files, or draw with a fence.",
    ]


def test_a_fork_has_its_own_copies_and_a_deleted_session_leaves_none(either_api, either_server, model):
    api = either_api
    session_id, files = present(api, model, {"report.md": "# Cause"})
    original = files["report.md"]["file_id"]
    link = api.call("artifact/sign", file_id=original)["download_url"]
    fork_id = api.call("session/fork", session_id=session_id, team_id=0, environment_kind="auto")["session_id"]

    api.call("session/delete", session_id=session_id)

    (copy,) = shown_files(api.get(fork_id)["events"])
    assert download(api, copy["file_id"]) == b"# Cause"
    assert api.error("artifact/sign", file_id=original)[0] == failure_of(fetch(link))[0] == "ResourceNotFound"
    assert stored_files(either_server, session_id) == []


def test_a_rewound_turns_files_go_out_of_view(api, model):
    session_id, kept = present(api, model, {"kept.md": "kept"})
    _, files = present(api, model, {"wiped.md": "wiped"}, session_id)
    wiped = files["wiped.md"]["file_id"]
    link = api.call("artifact/sign", file_id=wiped)["download_url"]
    model.script(say("Afresh."))

    turn = of_kind(api.get(session_id)["events"], "user_message")[-1]["invocation_id"]
    api.call("session/rewind", session_id=session_id, invocation_id=turn, query="Again")

    assert shown_files(api.settle(session_id)) == [kept["kept.md"]]
    assert download(api, kept["kept.md"]["file_id"]) == b"kept"
    assert failure_of(fetch(link))[0] == "ResourceNotFound"
    for route in ("sign", "text", "gallery/publish-from-file"):
        assert "rewound" in api.error(f"artifact/{route}", file_id=wiped)[1]


def test_the_two_tools_are_terse_and_say_how_to_draw(api, model):
    api.ask("Hello")

    offered = [tool["function"] for tool in model.requests[0].body["tools"]]
    ours = json.dumps([tool for tool in offered if tool["name"] in ("present_files", "publish_artifact")])
    assert all(word in ours for word in ("paths", "title", "```mermaid", "Chart.js"))
    assert len(ours) < 700
