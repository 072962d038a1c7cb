"""What a stored session's agent is made from, and what it leaves on this node."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from midwatch.agent.assemble import assemble_agent
from midwatch.agent.pool import Pool
from midwatch.agent.title import generate_title
from midwatch.db.blobs import Blobs
from midwatch.db.database import Database
from midwatch.environments.interface import EnvironmentFault
from midwatch.environments.sandbox import Sandbox
from midwatch.errors import ServiceUnavailable
from midwatch.events.types import AttachedFile, Event
from midwatch.features import feature_modules
from midwatch.providers.clients import ModelClients
from midwatch.providers.service import ModelCatalog
from midwatch.sessions.claims import Claim
from midwatch.sessions.journal import StoredJournal
from midwatch.sessions.service import replace_placeholder
from midwatch.settings import Settings


@dataclass(frozen=True)
class SessionAgents:
    settings: Settings
    database: Database
    blobs: Blobs
    catalog: ModelCatalog
    clients: ModelClients

    async def run_turn(self, claim: Claim, journal: StoredJournal) -> None:
        await journal.load()
        configs = await self.database.read(self.catalog.enabled, claim.account_id)
        agent = await assemble_agent(
            self.settings,
            journal,
            models=[self.clients.model(config) for config in configs],
            secrets=[config.api_key for config in configs],
            sandbox_folder=self._sandbox_folder(claim.turn.session_id),
            fetch_attachment=self._fetch,
            language=claim.language,
            epoch=claim.epoch,
            more_tools=[tool for module in feature_modules("tools") for tool in module.session_tools(self, claim)],
        )
        await agent.run_turn()

    async def name_session(self, claim: Claim, events: Sequence[Event]) -> None:
        configs = await self.database.read(self.catalog.enabled, claim.account_id)
        pool = Pool([self.clients.model(config) for config in configs])
        if title := await generate_title(events, pool, claim.language):
            await self.database.write(replace_placeholder, claim.turn.session_id, title)

    async def remove_sandbox(self, session_id: str) -> None:
        await Sandbox(self._sandbox_folder(session_id)).remove()

    def _sandbox_folder(self, session_id: str) -> Path:
        return self.settings.data_dir / "sandboxes" / session_id

    async def _fetch(self, file: AttachedFile) -> bytes:
        try:
            return await self.blobs.get(file.object_key)
        except ServiceUnavailable as error:
            raise EnvironmentFault(f"{file.filename} could not be staged. {error}") from None
