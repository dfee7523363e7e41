"""Server-sent events: new signals for programs, and updates for open pages.

A stream keeps only its position in the database's order of arrival, and no queue. A stalled
reader therefore costs no memory and blocks nobody, and one that reconnects misses nothing.
"""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from aiohttp import web
from pydantic import Field
from pydantic_core import to_json
from sqlalchemy import Connection

from newsd.core.errors import StoreError
from newsd.core.waiting import wait_for_event
from newsd.store import signal_queries
from newsd.store.signal_queries import KeyedSignal
from newsd.web.announcements import announcements
from newsd.web.filters import POSITION, SignalFilter
from newsd.web.inputs import HttpError, Input, validating
from newsd.web.routing import Routes
from newsd.web.site import Site

routes = Routes()

MAX_STREAMS = 64
# Each stream also polls this often, as a signal from another process does not wake it.
POLL_EVERY_S = 5
STALLED_AFTER_S = 30
_REST_S = 0.2
_BATCH = 200
_EVENT_STREAM = "text/event-stream"

_Events = Callable[[Connection, list[KeyedSignal], int], str]
"""Writes the events for a batch of new signals, given the position after it."""


class Streams:
    """The open event streams, each woken when a signal is published or the API changes anything."""

    def __init__(self, site: Site) -> None:
        self._wakes: set[asyncio.Event] = set()
        self.closing = False
        self.writes = 0
        site.daemon.listeners.append(lambda _: self._wake_all())

    @contextmanager
    def subscribe(self) -> Iterator[asyncio.Event]:
        if len(self._wakes) >= MAX_STREAMS:
            why = f"{MAX_STREAMS} event streams are open already"
            raise HttpError(429, why, {"Retry-After": str(STALLED_AFTER_S)})
        wake = asyncio.Event()
        self._wakes.add(wake)
        try:
            yield wake
        finally:
            self._wakes.remove(wake)

    def note_write(self) -> None:
        self.writes += 1
        self._wake_all()

    async def close(self, _: web.Application) -> None:
        self.closing = True
        self._wake_all()

    def _wake_all(self) -> None:
        for wake in self._wakes:
            wake.set()


class UpdatesQuery(Input):
    after: int | None = Field(None, ge=0)


@routes.api("GET", "/events", produces=_EVENT_STREAM)
async def stream_signals(
    site: Site, query: SignalFilter, request: web.Request
) -> web.StreamResponse:
    """New signals, as `signal` events whose data is the signal.

    Send an event's id back as `Last-Event-ID` to be given what came after it.
    """

    def events(_: Connection, found: list[KeyedSignal], position: int) -> str:
        return "".join(_event("signal", key, each.model_dump_json()) for key, each in found)

    return await _stream(site, request, await site.read(query.resolved), events)


@routes.api("GET", "/updates", produces=_EVENT_STREAM, internal=True)
async def stream_updates(
    site: Site, query: UpdatesQuery, request: web.Request
) -> web.StreamResponse:
    """An `update` event at once and whenever pages should redraw, with the alerts to announce."""
    streams, last_sent = site.part(Streams), None

    def events(connection: Connection, found: list[KeyedSignal], position: int) -> str:
        nonlocal last_sent
        if last_sent == (state := (position, streams.writes)):
            return ""
        last_sent = state
        alerts = announcements(connection, [each for _, each in found], site.context.now())
        return _event("update", position, to_json(alerts).decode())

    return await _stream(site, request, signal_queries.Filter(), events, query.after)


async def _stream(
    site: Site,
    request: web.Request,
    wanted: signal_queries.Filter | None,
    events: _Events,
    after: int | None = None,
) -> web.StreamResponse:
    streams, latest = site.part(Streams), await site.read(signal_queries.last_arrival)
    with validating("Last-Event-ID"):
        given = request.headers.get("Last-Event-ID") or after
        position = latest if given is None else min(POSITION.validate_python(given), latest)
    response = web.StreamResponse(
        headers={"Content-Type": _EVENT_STREAM, "X-Accel-Buffering": "no"}
    )
    with streams.subscribe() as wake, suppress(ConnectionError, StoreError):
        await response.prepare(request)
        await _send(request, response, f"retry: 2000\nid: {position}\n\n")
        while not streams.closing:
            wake.clear()
            text, position, is_behind = await site.read(_events_after, wanted, events, position)
            await _send(request, response, text or ": still here\n\n")
            if not is_behind:
                await asyncio.sleep(_REST_S)  # so that a burst is read in a few queries
                await wait_for_event(wake, POLL_EVERY_S)
    return response


def _events_after(
    connection: Connection, wanted: signal_queries.Filter | None, events: _Events, position: int
) -> tuple[str, int, bool]:
    """The next events, the position after them, and whether more are stored."""
    latest = signal_queries.last_arrival(connection)
    up_to = min(latest, position + _BATCH)
    found = []
    if wanted and up_to > position:
        found = signal_queries.arrivals(connection, wanted, position, up_to)
    return events(connection, found, up_to), up_to, up_to < latest


def _event(name: str, position: object, data: str) -> str:
    return f"id: {position}\nevent: {name}\ndata: {data}\n\n"


async def _send(request: web.Request, response: web.StreamResponse, text: str) -> None:
    try:
        await asyncio.wait_for(response.write(text.encode()), STALLED_AFTER_S)
    except TimeoutError:
        if request.transport:
            request.transport.abort()
        raise ConnectionResetError from None
