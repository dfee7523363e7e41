"""One module for each part of the dashboard, with its API routes and its page."""

from importlib import import_module

# Pages appear in the navigation bar in this order.
FEATURES = (
    "today",
    "signals",
    "stories",
    "feed",
    "events",
    "export",
    "items",
    "tickers",
    "filings",
    "ask",
    "watchlist",
    "rules",
    "portfolio",
    "views",
    "feedback",
    "track_record",
    "orchestrator",
    "health",
    "metrics",
    "login",
)
ROUTES = [route for name in FEATURES for route in import_module(f"{__name__}.{name}").routes]
