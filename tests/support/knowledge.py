"""Filling and reading packs."""

import base64


def put_knowledge(api, files, team_id=0):
    """Takes contents by their paths, and gives the pack's id."""
    pack_id = api.call("knowledge/pack/ensure", scope="team" if team_id else "account", scope_id=team_id)["pack_id"]
    for path, content in files.items():
        encoded = base64.b64encode(content.encode() if isinstance(content, str) else content).decode()
        api.call("knowledge/file/put", pack_id=pack_id, rel_path=path, content_b64=encoded)
    return pack_id


def read_knowledge(api, pack_id, path):
    return api.call("knowledge/file/get", pack_id=pack_id, rel_path=path)["content"]
