"""The list of signals, and one signal with its story."""

from datetime import timedelta

from sqlalchemy import Connection

from newsd.core.entry import CalendarEvent
from newsd.core.item import Item
from newsd.core.signal import Signal
from newsd.learning.price_job import why_unmeasured
from newsd.ops.status import status_of
from newsd.ops.watchlist import current_watchlist
from newsd.ops.why import explain
from newsd.store import calendar, items, outcomes, signal_queries, watchlist
from newsd.store.outcomes import PriceOutcome
from newsd.web.cards import signal_cards
from newsd.web.filters import SignalFilter, SignalQuery
from newsd.web.inputs import HttpError, Limit, Page, Text, quoted
from newsd.web.routing import Routes, View
from newsd.web.site import Site

routes = Routes()

_CALENDAR_REACH = timedelta(days=7)


class FeedQuery(SignalQuery):
    limit: Limit = 30


@routes.api("GET", "/signals")
async def list_signals(site: Site, query: SignalQuery) -> Page[Signal]:
    """Signals, the newest news first."""
    return await site.read(query.page)


@routes.api("GET", "/signals/{id}")
async def get_signal(site: Site, id: Text) -> Signal:
    """One signal."""
    if signal := await site.read(signal_queries.by_id, id):
        return signal
    raise HttpError(404, f"id: no signal has the id {quoted(id)}")


@routes.api("GET", "/signals/{id}/story")
async def get_story(site: Site, id: Text) -> list[Item]:
    """Every item that told this signal's story, the earliest first."""
    return await site.read(_story, await get_signal(site, id))


@routes.api("GET", "/signals/{id}/outcomes")
async def get_outcomes(site: Site, id: Text) -> list[PriceOutcome]:
    """What prices did after this signal."""
    return await site.read(outcomes.of_signal, (await get_signal(site, id)).id)


@routes.api("GET", "/calendar")
async def list_coming_events(site: Site) -> list[CalendarEvent]:
    """The high-impact economic events of the next seven days."""
    now = site.context.now()
    events = await site.read(calendar.between, now, now + _CALENDAR_REACH)
    return list(dict.fromkeys(event for event in events if event.impact == "high"))


@routes.page("/signals", "signals.html", tab="Signals")
async def signals_page(site: Site, query: FeedQuery) -> View:
    def view(connection: Connection) -> View:
        page = query.page(connection)
        return {
            "cards": signal_cards(connection, page.entries),
            "next_cursor": page.next_cursor,
            "status": status_of(connection, site.context, site.daemon.monitor.problems),
            "tickers": current_watchlist(connection, site.context).tickers,
            "groups": sorted(watchlist.groups(connection)),
        }

    given = query.model_dump(mode="json", include=set(SignalFilter.model_fields))
    return {
        **await site.read(view),
        "filters": {
            name: ",".join(value) if isinstance(value, list) else value
            for name, value in given.items()
            if value
        },
        "is_first_page": query.cursor is None,
    }


@routes.page("/signals/{id}", "signal.html")
async def signal_page(site: Site, id: Text) -> View:
    def view(connection: Connection, signal: Signal) -> View:
        fates = explain(connection, site.context, signal.id)
        measured, prices = outcomes.of_signal(connection, signal.id), site.context.settings.prices
        return {
            "card": signal_cards(connection, [signal])[0],
            "outcomes": measured,
            "why_unmeasured": why_unmeasured(signal, measured, prices, site.context.now()),
            "steps": [step for fate in fates[:1] for step in fate.steps],
        }

    return await site.read(view, await get_signal(site, id))


def _story(connection: Connection, signal: Signal) -> list[Item]:
    return items.story_members(connection, [signal.item.story_id])[signal.item.story_id]
