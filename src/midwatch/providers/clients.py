"""Models that the loop can call. The model library loads on a thread, and only once a model is configured."""

import asyncio
import functools
import importlib
import threading
from dataclasses import dataclass
from typing import TYPE_CHECKING

import httpx2

from midwatch.agent.model import ModelFailure, ModelRequest, TokenSink
from midwatch.events.types import ModelMessage
from midwatch.providers.config import ModelConfig
from midwatch.settings import Settings

if TYPE_CHECKING:
    from pydantic_ai.models import Model

ASSUMED_CONTEXT_WINDOW = 32_768
CONNECT_SECONDS = 10
KEPT_CLIENTS = 256


class ModelClients:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._connected: dict[ModelConfig, Model] = {}
        self._importing = threading.Lock()

    @functools.cached_property
    def _http(self) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(
            timeout=httpx2.Timeout(self.settings.model_reply_seconds, connect=CONNECT_SECONDS),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=100),
        )

    def model(self, config: ModelConfig) -> "RemoteModel":
        return RemoteModel(config, self)

    async def connected(self, config: ModelConfig) -> "Model":
        if config.problem:
            raise ModelFailure(config.problem, code="ModelUnauthorized", may_pass=False)
        if (model := self._connected.get(config)) is None:
            model = await asyncio.to_thread(self._connect, config)
            if len(self._connected) >= KEPT_CLIENTS:
                self._connected.clear()
            self._connected[config] = model
        return model

    def _connect(self, config: ModelConfig) -> "Model":
        with self._importing:
            from midwatch.providers.connect import connect
            from midwatch.providers.failures import as_failure

            importlib.import_module("midwatch.providers.stream")
            try:
                return connect(config, self._http)
            except Exception as error:
                raise as_failure(error, config) from error

    async def close(self) -> None:
        if "_http" in vars(self):
            await self._http.aclose()


@dataclass(frozen=True)
class RemoteModel:
    config: ModelConfig
    clients: ModelClients

    @property
    def id(self) -> str:
        return self.config.id

    @property
    def name(self) -> str:
        return self.config.name

    @property
    def weight(self) -> int:
        return self.config.weight

    async def load(self) -> "Model | None":
        """Imports its SDK ahead of the first request. That request reports any failure."""
        try:
            return await self.clients.connected(self.config)
        except ModelFailure:
            return None

    async def context_window(self) -> int:
        model = await self.load()
        return self.config.context_window or (model and model.context_window) or ASSUMED_CONTEXT_WINDOW

    async def reply(self, request: ModelRequest, on_token: TokenSink) -> ModelMessage:
        model = await self.clients.connected(self.config)
        from midwatch.providers.stream import stream_reply

        return await stream_reply(model, self.config, self.clients.settings, request, on_token)
