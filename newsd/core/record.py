"""The base of every shared shape."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """An immutable value that is stored and shown as JSON."""

    model_config = ConfigDict(frozen=True)
