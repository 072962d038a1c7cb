"""What a type of data source is. Each `*_source.py` lists its own in `TYPES`, and is found by that name."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from midwatch.datasources.client import Client
from midwatch.features import feature_modules

Signal = Literal["metrics", "logs", "traces"]


@dataclass(frozen=True)
class Window:
    start_ms: int
    onset_ms: int
    end_ms: int
    labels: dict[str, str] = field(default_factory=dict)
    services: tuple[str, ...] = ()
    """The alert's labels and services are hints. The cause may lie outside them."""


@dataclass(frozen=True)
class Gathered:
    files: dict[str, bytes] = field(default_factory=dict)
    """By name, in forms that triage reads."""
    notes: list[str] = field(default_factory=list)
    """Wherever it was cut."""


@dataclass(frozen=True)
class Setting:
    default: str = ""
    pattern: str = r".*"
    form: str = ""
    """The pattern in words."""


class Source(ABC):
    """Its methods only read, and raise SourceFault."""

    type: ClassVar[str]
    title: ClassVar[str]
    signal: ClassVar[Signal]
    example_url: ClassVar[str]
    known_settings: ClassVar[Mapping[str, Setting]] = {}

    def __init__(self, name: str, client: Client, settings: Mapping[str, str]) -> None:
        self.name = name
        self.client = client
        self.settings = {key: settings.get(key) or known.default for key, known in self.known_settings.items()}

    @abstractmethod
    async def gather(self, window: Window) -> Gathered:
        """Evidence for triage, by bounded queries."""


@functools.cache
def source_types() -> dict[str, type[Source]]:
    return {kind.type: kind for module in feature_modules("source") for kind in module.TYPES}
