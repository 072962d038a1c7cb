"""What triage answers. This module is light, so that the server can read reports without loading Polars."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Language = Literal["en", "zh"]


class TriageError(Exception):
    """The evidence can't be analysed. The message names the cause."""


class _Part(BaseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)


class Chart(_Part):
    label: str
    unit: str = ""
    times_ms: list[int]
    values: list[float | None]
    """One per time. A gap, NaN or infinity is null."""


class Evidence(_Part):
    kind: Literal["metric", "log", "call", "change"]
    subject: str
    """The series, log pattern, operation or change."""
    summary: str
    """One sentence of plain text, in the report's language."""
    source: str
    """The file to check it in."""
    before: float | None = None
    after: float | None = None
    unit: str = ""
    sample: str = ""
    """A log line or a trace id, as the file has it."""
    chart: Chart | None = None


class Suspect(_Part):
    service: str
    score: float
    evidence: list[Evidence]


class Source(_Part):
    name: str
    kind: Literal["metrics", "logs", "spans", "calls", "changes"]
    rows: int
    baseline: bool = False


class Skipped(_Part):
    name: str
    reason: str


class Report(_Part):
    anomalous: bool
    suspects: list[Suspect]
    """Best first."""
    onset_ms: int
    onset_given: bool
    timezone: str
    """The zone that times without one were read in, and that the report's text uses."""
    sources: list[Source]
    skipped: list[Skipped] = []
    notes: list[str] = []
