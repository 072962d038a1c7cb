"""What a type of data source is. Each `*_source.py` lists its own in `TYPES`, and is found by that name."""

import builtins
import functools
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

from midwatch.datasources.client import Client
from midwatch.datasources.times import Period, iso
from midwatch.events.charts import SeriesChart
from midwatch.features import feature_modules
from midwatch.masking import mask
from midwatch.shapes import STORABLE
from midwatch.text import shorten

Signal = Literal["metrics", "logs", "traces"]
Expression = Annotated[str, Field(max_length=16_000), STORABLE]

SERVICE_LABELS = ("service_name", "service", "app_kubernetes_io_name", "app", "application", "container", "job")
"""Those that usually name a service. An earlier one wins."""


class Arguments(BaseModel):
    """Every tool of data sources takes these."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    source: Expression = Field(default="", description="Its name, if there are several")
    start: Expression = Field(default="", description="ISO 8601, or such as now-2h. Default: an hour before the end")
    end: Expression = Field(default="", description="Default: now")


class Discovery(Arguments):
    what: Literal["services", "names", "labels", "values"] = Field(
        description="names: metrics, streams, indices or operations. labels: also fields and tags. values: of `label`"
    )
    label: Expression = ""
    within: Expression = Field(default="", description="A selector, a Lucene query or a service, as the source takes")
    containing: Expression = Field(default="", description="Keep only the entries with this text")


@dataclass(frozen=True)
class Listing:
    entries: dict[str, str]
    """Each name, with a remark on it or a blank."""
    notes: Sequence[str] = ()

    @classmethod
    def of(cls, names: Sequence[str], *notes: str) -> "Listing":
        return cls(dict.fromkeys(sorted(names), ""), notes)


@dataclass(frozen=True)
class Asking:
    period: Period
    zone: str
    secrets: Sequence[str]

    def time(self, time_ms: float, precision: str = "seconds") -> str:
        return iso(time_ms, self.zone, precision)

    @property
    def span(self) -> str:
        return f"from {self.time(self.period.start_ms)} to {self.time(self.period.end_ms)}"

    def brief(self, text: str, length: int) -> str:
        """Secrets are hidden first, since half of one would not be known."""
        return shorten(mask(text[: length * 20], self.secrets), length)


@dataclass(frozen=True)
class Answer:
    text: str
    whole: str = ""
    """The result for a file, if the text leaves any of it out."""
    extension: str = "txt"
    chart: SeriesChart | None = None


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
    """Its methods only read. They raise SourceFault, or ToolError for a model's mistake."""

    type: ClassVar[str]
    title: ClassVar[str]
    signal: ClassVar[Signal]
    example_url: ClassVar[str]
    known_settings: ClassVar[Mapping[str, Setting]] = {}
    query_description: ClassVar[str]
    query_arguments: ClassVar[builtins.type[Arguments]]
    """With the description, the tool `<type>_query`."""

    def __init__(self, name: str, client: Client, settings: Mapping[str, str]) -> None:
        self.name = name
        self.client = client
        self.settings = {key: settings.get(key) or known.default for key, known in self.known_settings.items()}

    @abstractmethod
    async def discover(self, asked: Discovery, period: Period) -> Listing:
        """Listing its services is also the test of the connection."""

    @abstractmethod
    async def query(self, arguments: Any, asking: Asking) -> Answer: ...

    @abstractmethod
    async def gather(self, window: Window) -> Gathered:
        """Evidence for triage, by bounded queries."""


@functools.cache
def source_types() -> dict[str, type[Source]]:
    return {kind.type: kind for module in feature_modules("source") for kind in module.TYPES}
