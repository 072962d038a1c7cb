"""What triage is asked. This module is light, like the report's."""

from pathlib import Path

from pydantic import BaseModel

from midwatch.triage.report import Language


class TriageRequest(BaseModel):
    paths: list[Path]
    """Files and folders from the incident."""
    baseline: list[Path] = []
    """Files and folders from a healthy period, of any date."""
    at: str | None = None
    """When the trouble began, as a person types it. Found from the evidence if not given."""
    alert_service: str | None = None
    alert_metric: str | None = None
    timezone: str = "UTC"
    """For times that carry no zone: a name such as Asia/Shanghai, or an offset such as +08:00."""
    language: Language = "en"
    root: Path | None = None
    """Relative paths start here, file names are shown relative to it, and nothing outside it is read."""
