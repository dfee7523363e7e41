"""Signals by ticker, words and time."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, exists, select

from newsd.core.signal import Signal
from newsd.store.full_text import matching_signals
from newsd.store.signals import WITH_ITEM, signal_from
from newsd.store.tables.news import ITEMS, SIGNAL_TICKERS, SIGNALS


def find(
    connection: Connection,
    tickers: Sequence[str],
    words: str,
    window: tuple[datetime, datetime] | None,
    limit: int,
) -> list[Signal]:
    """Newest first. An empty filter lets everything through."""
    links = SIGNAL_TICKERS.c
    if words:
        ids = matching_signals(words)
        if tickers or window:
            link = exists().where(links.signal_id == ids.selected_columns.signal_id)
            link = link.where(links.ticker.in_(tickers)) if tickers else link
            ids = ids.where(link.where(links.published_at.between(*window)) if window else link)
        query = ids.with_only_columns(ids.selected_columns.signal_id)
    elif tickers:
        query = select(links.signal_id).where(links.ticker.in_(tickers))
        query = query.where(links.published_at.between(*window)) if window else query
        query = query.order_by(links.published_at.desc())
    else:
        query = select(SIGNALS.c.id).join(ITEMS).order_by(ITEMS.c.published_at.desc())
        query = query.where(ITEMS.c.published_at.between(*window)) if window else query
    found = WITH_ITEM.where(SIGNALS.c.id.in_(connection.scalars(query.limit(limit)).all()))
    rows = connection.execute(found.order_by(ITEMS.c.published_at.desc())).mappings()
    return [signal_from(row) for row in rows]
