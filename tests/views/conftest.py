import pytest

from newsd.pipeline.context import load_context
from newsd.store.engine.database import Database

NOW = "2026-06-09T16:00:00Z"
HOLDINGS = {"NVDA": (100, 200), "AMD": (50, 100), "AAPL": (100, 250)}
"""Shares and price: $20,000, $5,000 and $25,000."""


@pytest.fixture
def investor(newsd, monkeypatch):
    monkeypatch.setenv("NEWSD_CLOCK", NOW)
    for ticker, (shares, price) in HOLDINGS.items():
        newsd("views", "add", "holding", "--ticker", ticker, "--shares", shares, "--price", price)
    return newsd


@pytest.fixture
def stored(newsd):
    with Database(load_context(newsd.config).database) as database:
        yield database
