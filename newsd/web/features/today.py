"""The front page: the day's stories, and what they did to the user's money."""

from aiohttp import web
from sqlalchemy import Connection

from newsd.ops.today import load_today
from newsd.web.cards import story_cards
from newsd.web.features.signals import FeedQuery, list_coming_events, signals_page
from newsd.web.routing import Routes, View
from newsd.web.site import Site

routes = Routes()


@routes.page("/", "front.html", tab="Today")
async def front_page(site: Site, query: FeedQuery, request: web.Request) -> View:
    """With any filter it is the list of signals, which was released at this address."""
    if not FeedQuery.model_fields.keys().isdisjoint(request.query):
        return await signals_page(site, query)

    def view(connection: Connection) -> View:
        today = load_today(connection, site.context)
        return {
            "today": today,
            "alerts": story_cards(connection, today.alerts),
            "leading": story_cards(connection, today.leading),
        }

    return {
        **await site.read(view),
        "watched": site.daemon.watchlist_cache.watchlist,
        "has_topics": bool(site.daemon.watchlist_cache.rules.topics),
        "events": await list_coming_events(site),
        "zone": site.context.settings.alerts.zone,
        "prices_on": site.context.settings.prices.enabled,
    }
