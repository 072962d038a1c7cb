"""Presenting files through the scripted model, and fetching them as a browser would."""

import base64
import gzip
import shlex

import httpx2

from tests.support.api import of_kind
from tests.support.script import bash, call, say


def shown_files(events):
    return [file for event in of_kind(events, "tool_result") for file in event["detail"]["files"] or []]


def present(api, model, files, session_id=None, **session):
    """One turn that writes these names and contents, and presents them. Gives the session, and its files by name."""
    session_id = session_id or api.new_session(**session)
    writing = " && ".join(_command_that_writes(name, content) for name, content in files.items())
    model.script(bash(writing), call("present_files", paths=list(files)), say("Here you are."))
    shown = shown_files(api.ask("Write it up", session_id=session_id))
    assert len(shown) >= len(files), model.requests[-1].results
    return session_id, {file["name"]: file for file in shown}


def _command_that_writes(name, content):
    packed = base64.b64encode(gzip.compress(content.encode() if isinstance(content, str) else content)).decode()
    return f"echo {packed} | base64 -d | gzip -d > {shlex.quote(name)}"


def fetch(url, **headers):
    """With no key and no cookie."""
    return httpx2.get(url, headers=headers, trust_env=False)


def download(api, file_id, **fields):
    response = fetch(api.call("artifact/sign", file_id=file_id, **fields)["download_url"])
    assert response.is_success, response.text
    return response.content


def publish(api, file, **fields):
    return api.call("artifact/gallery/publish-from-file", file_id=file["file_id"], **fields)
