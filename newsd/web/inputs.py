"""From a request to checked values, or to an error response.

Lists come a page at a time, each page naming the next by an opaque cursor.
"""

import asyncio
import base64
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Generic, TypeVar, get_origin

from aiohttp import web
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError
from pydantic_core import to_json

from newsd.core.clock import usable_time
from newsd.core.errors import InputError
from newsd.core.files import MEGABYTE
from newsd.core.paging import Excerpt, Window
from newsd.core.record import Record
from newsd.core.text import one_line, shorten
from newsd.watchlist.symbols import normalise_symbol

Model = TypeVar("Model", bound=BaseModel)
T = TypeVar("T")

BODY_TIMEOUT_S = 30
MAX_PAGE = 1000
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


@contextmanager
def validating(whole: str) -> Iterator[None]:
    """Answer 400, naming each invalid parameter, or `whole` if the error is in no single one."""
    try:
        yield
    except ValidationError as error:
        faults = []
        for fault in error.errors(include_input=False)[:_MAX_FAULTS]:
            name = ".".join(part for part in fault["loc"] if isinstance(part, str)) or whole
            is_unknown = fault["type"] == "extra_forbidden"
            why = "is not known here" if is_unknown else fault["msg"].removeprefix("Value error, ")
            faults.append(f"{shorten(one_line(name), 60)}: {why}")
        raise HttpError(400, "; ".join(faults)) from None


class Input(BaseModel):
    """Base of query strings and JSON bodies. A misspelt name is an error, never ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def checked_by(check: Callable[[str], T]) -> AfterValidator:
    """A validator that reports an `InputError` through pydantic, which names the field."""

    def validate(text: str) -> T:
        try:
            return check(text)
        except InputError as error:
            raise ValueError(str(error)) from None

    return AfterValidator(validate)


def _some_text(text: str) -> str:
    if not (line := one_line(text)):
        raise InputError("must not be blank")
    return line


Text = Annotated[str, Field(min_length=1, max_length=200), checked_by(_some_text)]
LongText = Annotated[str, Field(min_length=1, max_length=2000), checked_by(_some_text)]
Ticker = Annotated[str, Field(max_length=200, examples=["NVDA"]), checked_by(normalise_symbol)]
GroupName = Annotated[Text, AfterValidator(str.lower)]
Moment = Annotated[datetime, AfterValidator(usable_time)]
Limit = Annotated[int, Field(ge=1, le=MAX_PAGE, description="How many to a page.")]
Offset = Annotated[int, Field(ge=0, le=10**9)]
_OFFSET = TypeAdapter[int](Offset)
_MOMENT = TypeAdapter[datetime](Moment)


def refuse_if_newer(request: web.Request, what: str, changed_at: Iterable[datetime | None]) -> None:
    """Answer 409 if the page that asks was drawn before one of these changes, and never showed it.

    A page sends its time as `Newsd-As-Of`. `If-Unmodified-Since` has only whole seconds.
    """
    if header := request.headers.get("Newsd-As-Of"):
        with validating("Newsd-As-Of"):
            as_of = _MOMENT.validate_python(header)
        if any(moment and moment > as_of for moment in changed_at):
            raise HttpError(409, f"Nothing was done: {what} had changed since this page showed it.")


def read_query(request: web.Request, model: type[Model], *, lenient: bool) -> Model:
    """Blank values, which forms send, count as not given. A list is repeated, or has commas."""
    values: dict[str, object] = {}
    for name in set(request.query):
        given = [value for value in request.query.getall(name) if value.strip()]
        field = model.model_fields.get(name)
        if field is None and lenient:
            continue
        if field and get_origin(field.annotation) is list:
            values[name] = [part.strip() for v in given for part in v.split(",") if part.strip()]
        elif len(given) > 1:
            values[name] = given  # for the model to refuse
        elif given:
            values[name] = given[0]
    with validating("query"):
        return model.model_validate(values)


async def read_body(request: web.Request, max_bytes: int) -> bytes:
    too_large = HttpError(413, f"body: is over the limit of {max_bytes // MEGABYTE} MB")
    if (request.content_length or 0) > max_bytes:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_TIMEOUT_S):
            async for chunk in request.content.iter_any():
                body += chunk
                if len(body) > max_bytes:
                    raise too_large
    except TimeoutError:
        raise HttpError(408, f"body: did not arrive within {BODY_TIMEOUT_S} s") from None
    except (web.RequestPayloadError, ConnectionError):
        raise HttpError(400, "body: is cut short, or not encoded as its headers say") from None
    return bytes(body)


async def read_json(request: web.Request, model: type[Model]) -> Model:
    """Parse the body as JSON. Ignores Content-Type, for `curl -d`, and a byte-order mark."""
    body = await read_body(request, MEGABYTE)
    with validating("body"):
        return model.model_validate_json(body.removeprefix(b"\xef\xbb\xbf"))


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
        return Page(entries, _cursor(key_of(entries[-1])))

    @property
    def window(self) -> Window:
        """For a list that is paged by position, with `page_from`."""
        return Window(self.limit, self.key(_OFFSET) or 0)


def page_from(shown: Excerpt[T]) -> Page[T]:
    return Page(shown, _cursor(shown.total - shown.more) if shown.more else None)


def _cursor(key: object) -> str:
    return base64.urlsafe_b64encode(to_json(key)).decode().rstrip("=")
