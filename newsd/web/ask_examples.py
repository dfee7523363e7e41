"""The questions that the Ask page offers: only those that the user's own data can answer."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from sqlalchemy import Connection

from newsd.core.urgency import Urgency
from newsd.ops.watchlist import current_watchlist
from newsd.pipeline.context import AppContext
from newsd.portfolio.investor import Investor
from newsd.research.facts.key_facts import key_facts
from newsd.store import facts, passages, signal_queries

_LATELY = timedelta(days=6)


def examples(connection: Connection, context: AppContext) -> dict[str, list[str]]:
    """By heading. A heading with nothing to ask is left out."""
    now, watched = context.now(), current_watchlist(connection, context).tickers
    positions = Investor.load(connection, now).portfolio.positions
    held = [each.ticker for each in positions if each.shares and each.ticker in watched]
    found = {
        "The news": _on_the_news(connection, watched, held, now),
        "Figures and filings": _on_filings(connection, watched),
        "Calculated, not remembered": _calculations(held),
        "Remembered": _statements(watched, held),
    }
    return {heading: asked for heading, each in found.items() if (asked := list(each))}


def _on_the_news(
    connection: Connection, watched: Sequence[str], held: Sequence[str], now: datetime
) -> Iterator[str]:
    if not signal_queries.newest(connection, signal_queries.Filter(since=now - _LATELY), 1):
        return
    yield "What did I miss in the last 7 days?"
    alerts = signal_queries.Filter(urgencies=[Urgency.ALERT, Urgency.FLASH], since=now - _LATELY)
    latest = signal_queries.newest(connection, alerts, 10)
    alerted = [t for _, signal in latest for t in signal.item.tickers if t in watched]
    for ticker in alerted[:1]:
        yield f"Why did {ticker} alert?"
        yield f"{ticker} 最近有什么新闻？"
    if held:
        yield "Any bad news on my holdings?"


def _on_filings(connection: Connection, watched: Sequence[str]) -> Iterator[str]:
    filers = facts.filers(connection)
    for ticker in [each for each in watched if each in filers][:1] or list(filers)[:1]:
        filed = key_facts(connection, ticker)
        if filed and (year := filed.year):
            for figure in year.figures[:2]:
                yield f"What was {ticker}’s {figure.label} in fiscal {year.fiscal_year}?"
        if passages.filings(connection, ticker):
            yield f"What are {ticker}’s main risks?"


def _calculations(held: Sequence[str]) -> Iterator[str]:
    for ticker in held[:1]:
        yield f"What if I sold half my {ticker}?"
        yield f"What is my exposure to {ticker}?"
        yield "What if the market fell 20%?"
    yield "How much must I save each month to have $100,000 in 10 years?"


def _statements(watched: Sequence[str], held: Sequence[str]) -> Iterator[str]:
    # Not one that is held, as trying the example would replace the real position.
    for ticker in [each for each in watched if each not in held and each.isalpha()][:1]:
        yield f"I own 100 shares of {ticker}"
    for ticker in held[:1]:
        yield f"I want to cut my {ticker} exposure to 10%"
