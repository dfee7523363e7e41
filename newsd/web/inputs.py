"""From a request to checked values."""

import asyncio
from collections.abc import Callable
from datetime import datetime
from typing import Annotated, TypeVar, get_origin

from aiohttp import web
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from newsd.core.clock import as_utc
from newsd.core.errors import InputError
from newsd.core.files import MEGABYTE
from newsd.core.text import one_line
from newsd.watchlist.symbols import normalise_symbol
from newsd.web.problems import HttpError, invalid

Model = TypeVar("Model", bound=BaseModel)
T = TypeVar("T")

BODY_TIMEOUT_S = 30
_YEARS = range(1970, 3000)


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


def _usable_time(moment: datetime) -> datetime:
    if moment.year not in _YEARS:
        raise ValueError(f"must be between the years {_YEARS[0]} and {_YEARS[-1]}")
    return as_utc(moment)


Text = Annotated[str, Field(min_length=1, max_length=200), checked_by(_some_text)]
LongText = Annotated[str, Field(min_length=1, max_length=2000), checked_by(_some_text)]
Ticker = Annotated[str, Field(max_length=200, examples=["NVDA"]), checked_by(normalise_symbol)]
GroupName = Annotated[Text, AfterValidator(str.lower)]
Moment = Annotated[datetime, AfterValidator(_usable_time)]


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
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise invalid(error, "query") from None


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
    try:
        return model.model_validate_json(body.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        raise invalid(error, "body") from None
