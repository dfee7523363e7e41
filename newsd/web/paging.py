"""Lists come a page at a time, each page naming the next by an opaque cursor."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from pydantic import Field, TypeAdapter
from pydantic_core import to_json

from newsd.web.inputs import Input
from newsd.web.problems import HttpError

T = TypeVar("T")

MAX_PAGE = 1000
Limit = Annotated[int, Field(ge=1, le=MAX_PAGE, description="How many to a page.")]


@dataclass(frozen=True)
class Page(Generic[T]):
    """Sent as an array, with the next page's address in the `Link` header."""

    entries: list[T]
    next_cursor: str | None


class Paged(Input):
    """The query parameters of a paged list."""

    limit: Limit = 50
    cursor: Annotated[str, Field(max_length=1000)] | None = Field(
        None, description="From the `Link` header of the page before."
    )

    @property
    def to_fetch(self) -> int:
        """One more than a page, to learn whether another follows."""
        return self.limit + 1

    def key(self, shape: TypeAdapter[T]) -> T | None:
        """The key of the last entry on the page before."""
        if self.cursor is None:
            return None
        try:
            return shape.validate_json(base64.urlsafe_b64decode(self.cursor + "=="))
        except ValueError:
            raise HttpError(400, "cursor: is not one that this list gave out") from None

    def page_of(self, fetched: Sequence[T], key_of: Callable[[T], object]) -> Page[T]:
        entries = list(fetched[: self.limit])
        if len(fetched) <= self.limit:
            return Page(entries, None)
        cursor = base64.urlsafe_b64encode(to_json(key_of(entries[-1])))
        return Page(entries, cursor.decode().rstrip("="))
