"""The index finds what a plain filter over every signal would."""

import random
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.core.item import Item
from newsd.core.lanes import SignalType
from newsd.core.signal import Signal, Timing
from newsd.core.urgency import Urgency
from newsd.store import items, signal_queries, signals
from newsd.store.engine.database import Database
from newsd.store.items import StoredItem
from newsd.store.tables import ItemState
from tests.harness import Installation

START = datetime(2026, 6, 1, tzinfo=UTC)
TIMES = [START + timedelta(seconds=0.4 * n) for n in range(8)]
TICKERS, TYPES, WORDS = ["AAPL", "NVDA", "TSM"], list(SignalType)[:3], ["chip", "phone"]


def invented(number):
    dice = random.Random(number)
    item = Item(
        id=f"{dice.getrandbits(40):010x}",
        title=dice.choice(WORDS),
        source=dice.choice("ab"),
        source_kind=dice.choice(["rss", "sec"]),
        published_at=dice.choice(TIMES),
        first_seen_at=START,
        tickers=dice.sample(TICKERS, dice.randrange(3)),
        story_id=str(number),
    )
    return Signal(
        id=f"sig_{item.id}",
        item=item,
        created_at=START,
        market_session="closed",
        signal_type=dice.choice(TYPES),
        urgency=dice.choice(list(Urgency)),
        urgency_reason="mean",
        impact_score=0.5,
        confidence_score=0.5,
        tickers_linked=(),
        reasoning="",
        degraded=False,
        timing=Timing.LIVE,
        agents_breakdown=(),
    )


EVERY = [invented(number) for number in range(120)]


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    def fill(connection):
        for signal in EVERY:
            stored = StoredItem(item=signal.item, timing=Timing.LIVE, state=ItemState.DONE)
            items.add(connection, [stored])
            signals.add(connection, signal)

    installation = Installation(tmp_path_factory.mktemp("feed"))
    with Database(installation.database) as opened:
        opened.write(fill)
        yield opened
    installation.close()


def some(values):
    return st.lists(st.sampled_from(values), unique=True, max_size=2)


def maybe(values):
    return st.none() | st.sampled_from(values)


def fits(signal, wanted):
    item = signal.item
    return (
        wanted.words in (None, item.title)
        and (not wanted.tickers or bool(set(wanted.tickers) & set(item.tickers)))
        and signal.urgency in (wanted.urgencies or Urgency)
        and signal.signal_type in (wanted.types or TYPES)
        and wanted.source in (None, item.source)
        and wanted.source_kind in (None, item.source_kind)
        and (wanted.since or START) <= item.published_at < (wanted.until or START + timedelta(1))
    )


@given(
    wanted=st.builds(
        signal_queries.Filter,
        words=maybe(WORDS),
        tickers=some(TICKERS),
        urgencies=some(list(Urgency)),
        types=some(TYPES),
        source=maybe("ab"),
        source_kind=maybe(["sec"]),
        since=maybe(TIMES[:3]),
        until=maybe(TIMES[4:]),
    ),
)
def test_pages_hold_each_fitting_signal_once_and_in_order(database, wanted):
    arrived = [signal for signal in EVERY if fits(signal, wanted)]
    by_time = sorted(arrived, key=lambda signal: (signal.item.published_at, signal.id))
    found, before = [], None
    while page := database.read(signal_queries.newest, wanted, 7, before):
        found += [each.signal.id for each in page]
        before = page[-1].key, page[-1].signal.id

    assert found[::-1] == [signal.id for signal in by_time]
    streamed = database.read(
        signal_queries.arrivals, wanted, 0, database.read(signal_queries.last_arrival)
    )
    assert [each.signal.id for each in streamed] == [signal.id for signal in arrived]
