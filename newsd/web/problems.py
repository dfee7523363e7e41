"""Error responses."""

from collections.abc import Mapping

from pydantic import ValidationError

from newsd.core.item import Record
from newsd.core.text import one_line, shorten

_MAX_FAULTS = 5


class Problem(Record):
    """The body of every error response under /api."""

    error: str


class HttpError(Exception):
    """Raised by a handler to answer with this status and message."""

    def __init__(self, status: int, why: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(why)
        self.status, self.headers = status, headers or {}


def quoted(typed: str) -> str:
    return repr(shorten(one_line(typed), 60))


def invalid(error: ValidationError, whole: str) -> HttpError:
    """A 400 that names each invalid parameter, or `whole` if the error is in no single one."""
    faults = []
    for fault in error.errors(include_input=False)[:_MAX_FAULTS]:
        name = ".".join(part for part in fault["loc"] if isinstance(part, str)) or whole
        is_unknown = fault["type"] == "extra_forbidden"
        why = "is not known here" if is_unknown else fault["msg"].removeprefix("Value error, ")
        faults.append(f"{shorten(one_line(name), 60)}: {why}")
    return HttpError(400, "; ".join(faults))
