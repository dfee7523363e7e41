import asyncio
from datetime import timedelta

import pytest

from newsd.alerts.routing import timing_of
from newsd.core.entry import Entry
from newsd.core.errors import StoreError, StoreUnavailableError
from newsd.core.signal import Timing
from newsd.pipeline import outage_buffer
from newsd.pipeline.context import load_context
from newsd.sources.dates import may_be_old
from newsd.sources.kind import Batch
from newsd.store.engine.database import Database
from newsd.store.engine.writer import Store


class Sink:
    def __init__(self):
        self.down_for, self.batches, self.delay_s = {"a", "b"}, [], 0

    async def accept(self, source, batch):
        if source.name in self.down_for:
            raise StoreUnavailableError("full")
        await asyncio.sleep(self.delay_s)
        self.batches.append(batch)


@pytest.fixture
async def parts(newsd):
    newsd.configure(sources=[{"name": n, "kind": "rss", "url": "http://127.0.0.1/"} for n in "ab"])
    context, sink = load_context(newsd.config), Sink()
    with Database(context.database) as database:
        async with Store(database) as store:
            yield outage_buffer.OutageBuffer(context, store, sink), sink, context


def page(*titles, **fields):
    return Batch(entries=[Entry(title=title, **fields) for title in titles])


async def test_pages_are_replayed_in_order_and_one_source_blocks_no_other(parts):
    buffer, sink, context = parts
    a, b = context.sources
    for source, titles in ((a, "xy"), (b, "12"), (b, "12"), (b, "23")):
        await buffer.accept(source, page(*titles))
    assert buffer.entries_held == 5

    sink.down_for = {"a"}
    await buffer.accept(b, page(*"34"))
    with pytest.raises(StoreError):
        await buffer.flush()
    assert ["".join(e.title for e in batch.entries) for batch in sink.batches] == ["12", "23", "34"]
    assert buffer.entries_held == 2


async def test_a_source_faster_than_the_database_cannot_keep_the_buffer_from_emptying(parts):
    buffer, sink, context = parts
    for number in range(4):
        await buffer.accept(context.sources[0], page(str(number)))
    sink.down_for, sink.delay_s = set(), 0.01
    flushing, most_held = asyncio.create_task(buffer.flush()), 0
    for number in range(4, 20):
        await asyncio.sleep(0)
        await buffer.accept(context.sources[0], page(str(number)))
        most_held = max(most_held, buffer.entries_held)
    await flushing

    assert [int(batch.entries[0].title) for batch in sink.batches] == list(range(20))
    assert most_held <= 8


async def test_when_full_it_refuses_more_and_keeps_what_it_has(parts, monkeypatch):
    buffer, sink, context = parts
    monkeypatch.setattr(outage_buffer, "MAX_BYTES", 50_000)
    with pytest.raises(StoreError, match="no more news fits"):
        for number in range(20):
            await buffer.accept(context.sources[0], page(str(number), summary="x" * 10_000))
    sink.down_for = set()
    await buffer.flush()
    assert [batch.entries[0].title for batch in sink.batches] == list("0123")


async def test_news_that_was_fresh_when_fetched_is_late_and_not_old_a_day_on(parts):
    buffer, sink, context = parts
    published_at = context.now() - timedelta(minutes=5)
    await buffer.accept(context.sources[0], page("x", published_at=published_at))
    sink.down_for = set()
    await buffer.flush()

    a_day_on, max_age_h = context.now() + timedelta(days=1), context.settings.alerts.max_age_h
    assert (
        timing_of(published_at, a_day_on, sink.batches[0].read_before_at, max_age_h) is Timing.LATE
    )


async def test_a_held_first_read_does_not_make_entries_with_unreadable_dates_new(parts):
    buffer, sink, context = parts
    await buffer.accept(context.sources[0], page("x", written_date="12 de brumario"))
    sink.down_for = set()
    await buffer.flush()

    first = sink.batches[0]  # an entry is timed by the first batch that holds it
    assert may_be_old(first.entries[0], context.now(), is_first_read=not first.read_before_at)
