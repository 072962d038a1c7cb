"""Lets a model get at the attachments that it can take natively."""

from dataclasses import dataclass, field, replace

from midwatch.agent.model import Fetch, Model, ModelRequest, TokenSink
from midwatch.events.types import AttachedFile, ModelMessage


@dataclass(frozen=True)
class FetchingModel:
    """Lives for one turn, and fetches each file once in it."""

    model: Model
    fetch: Fetch
    _fetched: dict[str, bytes] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return self.model.id

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def weight(self) -> int:
        return self.model.weight

    async def context_window(self) -> int:
        return await self.model.context_window()

    async def reply(self, request: ModelRequest, on_token: TokenSink) -> ModelMessage:
        return await self.model.reply(replace(request, fetch=self._fetch_once), on_token)

    async def _fetch_once(self, file: AttachedFile) -> bytes:
        if file.object_key not in self._fetched:
            self._fetched[file.object_key] = await self.fetch(file)
        return self._fetched[file.object_key]
