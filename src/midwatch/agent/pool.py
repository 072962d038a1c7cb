"""The weighted pool: the draw, retries and failover."""

import asyncio
import random
from collections.abc import Sequence
from dataclasses import dataclass

from midwatch.agent.model import Model, ModelFailure, ModelRequest
from midwatch.events.history import latest
from midwatch.events.journal import Journal
from midwatch.events.types import Failure, ModelBound, ModelMessage, ModelRetry

TRIES_PER_MODEL = 3
LONGEST_WAIT_SECONDS = 30


@dataclass(frozen=True)
class Pool:
    models: Sequence[Model]
    first_wait_seconds: float = 0.5

    def in_order(self, bound_id: str, chance: random.Random) -> list[Model]:
        """The session's model, then a weighted draw without replacement. Weight 0 comes last."""

        def arrival(model: Model) -> tuple[bool, float]:
            return model.id != bound_id, chance.expovariate(model.weight) if model.weight else float("inf")

        return sorted(self.models, key=arrival)

    async def reply(self, request: ModelRequest, journal: Journal) -> ModelMessage | Failure:
        bound = latest(journal.events, ModelBound)
        models = self.in_order(bound.model_id if bound else "", random.Random())
        failures: list[tuple[Model, ModelFailure]] = []
        for model in models:
            if failures:
                failed_model, failure = failures[-1]
                await journal.append(ModelRetry(model=failed_model.name, next_model=model.name, message=str(failure)))
            if bound is None or (bound.model_id, bound.name) != (model.id, model.name):
                bound = ModelBound(model_id=model.id, name=model.name, context_window=await model.context_window())
                await journal.append(bound)
            try:
                return await self._with_retries(model, request, journal)
            except ModelFailure as error:
                failures.append((model, error))
        return Failure(
            code=failures[0][1].code, message=" ".join(f"{model.name}: {failure}" for model, failure in failures)
        )

    async def _with_retries(self, model: Model, request: ModelRequest, journal: Journal) -> ModelMessage:
        for earlier_tries in range(TRIES_PER_MODEL - 1):
            try:
                return await model.reply(request, journal.stream)
            except ModelFailure as failure:
                backoff = self.first_wait_seconds * 2**earlier_tries * random.uniform(1, 1.5)
                wait = failure.retry_after or backoff
                if not failure.may_pass or wait > LONGEST_WAIT_SECONDS:
                    raise
                await journal.append(ModelRetry(model=model.name, next_model=model.name, message=str(failure)))
                await asyncio.sleep(wait)
        return await model.reply(request, journal.stream)
