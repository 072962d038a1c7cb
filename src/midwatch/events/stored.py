"""The base of all that the log holds."""

from pydantic import BaseModel, ConfigDict


class Stored(BaseModel):
    """A new field needs a default. Any other change needs a new `types.VERSION` and a way to read the old."""

    model_config = ConfigDict(frozen=True)
