"""Evidence for triage from a Prometheus."""

from typing import TYPE_CHECKING

from midwatch.datasources.interface import Gathered, Window

if TYPE_CHECKING:
    from midwatch.datasources.prometheus_source import Prometheus


async def gather(source: "Prometheus", window: Window) -> Gathered:
    raise NotImplementedError
