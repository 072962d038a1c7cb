"""Presenting files through the scripted model, and fetching them as a browser would."""

import base64
import shlex

import httpx2

from tests.support.api import of_kind
from tests.support.script import bash, call, say


def shown_files(events):
    return [file for event in of_kind(events, "tool_result") for file in event["detail"]["files"] or []]


def present(api, model, files, session_id=None, **session):
    """One turn that presents these names and contents. Gives the session's id, and the files by name.

    The contents travel as attachments of neutral names, which is the one way to bring any bytes into a workspace.
    """
    session_id = session_id or api.new_session(**session)
    taken = len(of_kind(api.get(session_id)["events"], "user_message"))
    parcels = {f"parcel-{taken}-{index}.txt": _encoded(content) for index, content in enumerate(files.values())}
    unpack = [
        f"base64 -d attachments/{parcel} > {shlex.quote(name)}" for parcel, name in zip(parcels, files, strict=True)
    ]
    model.script(bash(" && ".join(unpack)), call("present_files", paths=list(files)), say("Here you are."))
    shown = shown_files(api.ask("Write it up", parcels, session_id))
    assert len(shown) >= len(files), model.requests[-1].results
    return session_id, {file["name"]: file for file in shown}


def _encoded(content):
    return base64.encodebytes(content.encode() if isinstance(content, str) else content)


def fetch(url, **headers):
    """With no key and no cookie."""
    return httpx2.get(url, headers=headers, trust_env=False)


def download(api, file_id, **fields):
    response = fetch(api.call("artifact/sign", file_id=file_id, **fields)["download_url"])
    assert response.is_success, response.text
    return response.content


def publish(api, file, **fields):
    return api.call("artifact/gallery/publish-from-file", file_id=file["file_id"], **fields)
