"""One module for each part of the dashboard, with its API routes and its page."""

from newsd.web.features import (
    ask,
    events,
    export,
    feedback,
    health,
    items,
    login,
    metrics,
    orchestrator,
    signals,
    tickers,
    track_record,
    views,
    watchlist,
)

# Pages appear in the navigation bar in this order.
FEATURES = (
    signals,
    events,
    export,
    items,
    tickers,
    ask,
    watchlist,
    views,
    feedback,
    track_record,
    orchestrator,
    health,
    metrics,
    login,
)
ROUTES = [route for feature in FEATURES for route in feature.routes]
