"""New signals as server-sent events.

A stream keeps only its position in the database's order of arrival, and no queue. A stalled
reader therefore costs no memory and blocks nobody, and one that reconnects misses nothing.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from aiohttp import web
from sqlalchemy import Connection

from newsd.core.errors import StoreError
from newsd.store import signal_queries
from newsd.web.filters import POSITION, SignalFilter
from newsd.web.inputs import HttpError, validating
from newsd.web.routing import Routes
from newsd.web.site import Site

routes = Routes()

MAX_STREAMS = 64
# Each stream also polls this often, as a signal from another process does not wake it.
POLL_EVERY_S = 5
STALLED_AFTER_S = 30
_REST_S = 0.2
_BATCH = 200


class Streams:
    """The open event streams, each woken when a signal is published."""

    def __init__(self, site: Site) -> None:
        self._wakes: set[asyncio.Event] = set()
        self.closing = False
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

    async def close(self, _: web.Application) -> None:
        self.closing = True
        self._wake_all()

    def _wake_all(self) -> None:
        for wake in self._wakes:
            wake.set()


@routes.api("GET", "/events", produces="text/event-stream")
async def stream_signals(
    site: Site, query: SignalFilter, request: web.Request
) -> web.StreamResponse:
    """New signals, as `signal` events whose data is the signal.

    Send an event's id back as `Last-Event-ID` to be given what came after it.
    """
    streams, wanted = site.part(Streams), await site.read(query.resolved)
    latest = await site.read(signal_queries.last_arrival)
    with validating("Last-Event-ID"):
        seen = POSITION.validate_python(request.headers.get("Last-Event-ID") or latest)
    position = min(seen, latest)
    response = web.StreamResponse(
        headers={"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"}
    )
    with streams.subscribe() as wake, suppress(ConnectionError, StoreError):
        await response.prepare(request)
        await _send(request, response, f"retry: 2000\nid: {position}\n\n")
        while not streams.closing:
            wake.clear()
            text, position, is_behind = await site.read(_events_after, wanted, position)
            await _send(request, response, text or ": still here\n\n")
            if not is_behind:
                await asyncio.sleep(_REST_S)  # so that a burst is read in a few queries
                with suppress(TimeoutError):
                    await asyncio.wait_for(wake.wait(), POLL_EVERY_S)
    return response


def _events_after(
    connection: Connection, wanted: signal_queries.Filter | None, position: int
) -> tuple[str, int, bool]:
    """The next events, the position after them, and whether more are stored."""
    latest = signal_queries.last_arrival(connection)
    up_to = min(latest, position + _BATCH)
    found = []
    if wanted and up_to > position:
        found = signal_queries.arrivals(connection, wanted, position, up_to)
    events = (f"id: {key}\nevent: signal\ndata: {s.model_dump_json()}\n\n" for key, s in found)
    return "".join(events), up_to, up_to < latest


async def _send(request: web.Request, response: web.StreamResponse, text: str) -> None:
    try:
        await asyncio.wait_for(response.write(text.encode()), STALLED_AFTER_S)
    except TimeoutError:
        if request.transport:
            request.transport.abort()
        raise ConnectionResetError from None
