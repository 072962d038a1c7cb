"""A tool's result as the model and the console get it: text, images, and files in the workspace."""

import asyncio
import base64
import binascii
import json
import mimetypes
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from midwatch.agent.reading import read_attachment
from midwatch.db.base import Transaction
from midwatch.documents.extracted import Unreadable
from midwatch.environments.interface import EnvironmentFault
from midwatch.errors import ApiError
from midwatch.events.types import AttachedFile, copy_key
from midwatch.ids import new_id
from midwatch.sessions.attachments import blob_prefix
from midwatch.sessions.claims import Claim, claimed_session
from midwatch.sessions.models import Attachment
from midwatch.sessions.team_context import TeamContext
from midwatch.text import hide, hide_in_bytes
from midwatch.tools.spec import ToolContext, ToolOutput

MAX_IMAGES = 8
MAX_FILES = 20


@dataclass
class Rendering:
    context: TeamContext
    call: ToolContext
    secrets: Collection[str]
    _images: list[AttachedFile] = field(default_factory=list)
    _files: int = 0

    async def of(self, result: dict[str, Any], origin: str) -> ToolOutput:
        texts = [await self._block(block) for block in result.get("content", ())]
        text = await asyncio.to_thread(_joined, texts, result.get("structuredContent"), [*self.secrets])
        return ToolOutput(text, bool(result.get("isError")), {"origin": origin}, images=tuple(self._images))

    async def _block(self, block: dict[str, Any]) -> str:
        inner = block.get("resource", block)
        if block["type"] == "resource_link":
            return f"[A link to the resource {block['name']}: {block['uri']}] {block.get('description', '')}".strip()
        if "text" in inner:
            return str(inner["text"] if inner is block else f"[The resource {inner['uri']}]\n{inner['text']}")
        mime = inner.get("mimeType", "application/octet-stream")
        if self._files == MAX_FILES:
            return f"[Left out: one result gives at most {MAX_FILES} files.]"
        self._files += 1
        try:
            return await self._file(base64.b64decode(inner.get("data") or inner.get("blob", "")), mime)
        except (binascii.Error, ValueError):
            return f"[A file of the type {mime}, left out since it isn't valid base64.]"
        except (EnvironmentFault, ApiError) as error:
            return f"[A file of the type {mime}, which could not be kept: {error}]"

    async def _file(self, content: bytes, mime: str) -> str:
        content = hide_in_bytes(content, self.secrets)
        name = "-".join(filter(None, [self.call.task_id, self.call.call_id, str(self._files)]))
        path = f"outputs/{name}{mimetypes.guess_extension(mime) or '.bin'}"
        await (await self.call.environment()).write_file(path, content)
        note = ""
        if mime.startswith("image/") and len(self._images) < MAX_IMAGES:
            try:
                await self._keep_image(path, content, mime)
            except Unreadable as problem:
                note = f" It {problem}."
        return f"[A file of the type {mime} and {len(content):,} bytes, saved as {path}.{note}]"

    async def _keep_image(self, path: str, content: bytes, mime: str) -> None:
        filename, agents, claim = path.rpartition("/")[2], self.context.agents, self.context.claim
        reading, copy = await read_attachment(filename, content, (), inline=True)
        key = f"{blob_prefix(claim.root_id)}/{new_id('att')}"
        image = AttachedFile(
            object_key=key, filename=filename, mime=mime, size=len(content), path=path, reading=reading
        )
        if image.picture:
            await agents.blobs.put(key, content)
            await agents.blobs.put(copy_key(key), copy)
            await agents.database.write(_record, claim, image)
            self._images.append(image)


def _record(tx: Transaction, claim: Claim, image: AttachedFile) -> None:
    session, attachment_id = claimed_session(tx, claim), image.object_key.rpartition("/")[2]
    tx.merge(
        Attachment(
            id=attachment_id, session_id=session.id, account_id=claim.account_id, **image.model_dump(exclude={"path"})
        )
    )


def _joined(texts: list[str], structured: Any, secrets: list[str]) -> str:
    if structured is not None and not _is_repeated(structured, texts):
        texts = [*texts, json.dumps(structured, ensure_ascii=False)]
    return hide("\n".join(texts), secrets)


def _is_repeated(structured: Any, texts: list[str]) -> bool:
    """Servers are asked to give it as text too, and the SDK wraps a plain value as `{"result": ...}`."""
    values = [_parsed(text) for text in texts]
    forms = [*values, *({"result": each} for each in (*values, *texts, values, texts))]
    return structured in forms


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
