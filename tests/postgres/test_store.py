import asyncio
import re
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date

import pytest
from sqlalchemy import event

from newsd.config.load import load_config
from newsd.config.paths import postgres_url
from newsd.core.quota import QuotaKey
from newsd.llm.semaphore import Priority
from newsd.pipeline.dead_letter import dead_letter
from newsd.pipeline.repeats import store_items
from newsd.pipeline.shared_semaphore import open_shared_semaphore
from newsd.store import items, quotas, signal_queries
from newsd.store.engine.database import Database
from newsd.store.engine.writer import Store
from newsd.store.tables import ItemState
from tests.fakes import postgres
from tests.fakes.feeds import rss

HEADLINES = (
    "Nvidia halts shipments of H20-class chips to Nestlé",
    "Apple's CEO resigns after the board's inquiry",
    "英伟达 NVDA 发布新的芯片",
)


def test_copy_moves_an_installation_over(newsd_on_sqlite, newsd, server, model):
    old, url = newsd_on_sqlite, f"{postgres.SERVER}/{newsd.database.address.rpartition('/')[2]}"
    source = {"name": "wire", "kind": "rss", "url": server.serve("/feed", rss(*HEADLINES))}
    hook = {"name": "ops", "kind": "webhook", "url": server.url("/hook")}
    for each in (old, newsd):
        each.configure(llm=model.settings(), sources=[source], destinations=[hook])
    old("watch", "add", "TSM")
    old.run_once()
    bought = len(model.calls)

    assert old("db", "copy", url, "--json").json()["rows"]["signals"] == 3
    assert newsd.signals() == old.signals()
    assert newsd("stories", "--json").json() == old("stories", "--json").json() != []
    assert newsd("watch", "list").out == old("watch", "list").out
    assert "already holds data" in old("db", "copy", url, status=2).err

    server.serve("/hook", "")
    assert newsd("run", "--once", "--json").json()["delivered"] == 3
    assert len(model.calls) == bought
    assert newsd.analyze("Nvidia buys a maker of switches")[0]["signal"]


def test_search_finds_the_same_signals_as_in_sqlite(newsd_on_sqlite, newsd):
    def found(installation):
        installation.analyze(*HEADLINES)
        searches = [
            "halted shipment",
            "nestle H20",
            "apple's",
            "the",
            "芯片",
            "片芯",
            "or",
            '" -&\0',
        ]
        with Database(installation.database) as database:
            wanted = (signal_queries.Filter(words=words) for words in searches)
            hits = [database.read(signal_queries.newest, each, 9) for each in wanted]
        return [sorted(signal.item.title for _, signal in each) for each in hits]

    in_sqlite = found(newsd_on_sqlite)
    assert [len(in_sqlite[at]) for at in (0, 1, 2, 4, 5)] == [1, 1, 1, 1, 0]
    assert found(newsd) == in_sqlite


def test_a_repeat_stored_while_its_lead_ends_is_not_left_waiting(newsd):
    newsd.analyze(HEADLINES[0])
    newsd.sql("DELETE FROM signals")
    [(lead_id,)] = newsd.sql("UPDATE items SET state = 'inbox' RETURNING id")
    stored, lead_has_ended = threading.Event(), threading.Event()
    with Database(newsd.database) as database, ThreadPoolExecutor() as threads:
        lead = database.read(items.by_id, [lead_id])[lead_id]
        copy = lead.item.model_copy(update={"id": "copy"})
        repeat = replace(lead, item=copy, state=ItemState.FOLLOWING, repeats=lead_id)

        def store_slowly(connection):
            store_items(connection, [repeat])
            stored.set()
            lead_has_ended.wait(0.5)

        storing = threads.submit(database.write, store_slowly)
        stored.wait()
        database.write(dead_letter, lead, "a bug")
        lead_has_ended.set()
        storing.result()
    assert newsd.sql("SELECT state FROM items WHERE id = 'copy'") == [("inbox",)]


async def test_a_budget_holds_across_connections(newsd):
    key = QuotaKey("model_usd", date(2026, 1, 1))
    with Database(newsd.database) as database:
        async with Store(database) as one, Store(database) as other:
            takes = (quotas.StoredQuota(store).take(key, 1, 15) for store in [one, other] * 10)
            assert sum(await asyncio.gather(*takes)) == 15


async def test_the_budget_and_the_limits_are_never_locked_in_one_commit(newsd, model):
    """Two workers that took them in opposite orders would deadlock."""
    newsd.configure(llm=model.settings())
    settings, commits = load_config(newsd.config).settings, defaultdict(set)

    def note(connection, _cursor, statement, *_):
        commits[connection.get_transaction()] |= set(re.findall("meters|model_turns", statement))

    async def take_turn(slots):
        async with slots.hold(Priority(False, 0)):
            pass

    with Database(newsd.database) as database:
        event.listen(database.read(lambda c: c.engine), "after_cursor_execute", note)
        async with Store(database) as store, open_shared_semaphore(settings, store) as slots:
            quota, key = quotas.StoredQuota(store), QuotaKey("model_usd", date(2026, 1, 1))

            async def spend():
                for _ in range(10):
                    await quota.take(key, 1, 99)

            await asyncio.gather(take_turn(slots), spend(), spend())
    assert set(map(frozenset, commits.values())) == {
        frozenset({"meters"}),
        frozenset({"model_turns"}),
    }


def test_the_password_is_never_shown(newsd):
    right, address = newsd.database.password, newsd.database.address
    shown = [newsd("status"), newsd("status", "--json"), newsd("doctor", status=None)]
    for wrong in ("hunter2", "hunter2@%zz/#?x"):
        newsd.configure(database=address.replace("@", f":{wrong}@"))
        shown += [newsd("status", status=2), newsd.run_once(status=2)]
        assert "password authentication failed" in shown[-1].err
    assert not any(secret in r.out + r.err for r in shown for secret in (right, "hunter2"))


@pytest.mark.parametrize("flaw", ["ENCODING LATIN1 LOCALE 'C'", "ENCODING SQL_ASCII LOCALE 'C'"])
def test_a_database_that_cannot_hold_every_character_is_refused(newsd, flaw):
    url = postgres.new_database(f"TEMPLATE template0 {flaw}")
    newsd.configure(database=url)
    assert "UTF8" in newsd("status", status=2).err
    postgres.drop(postgres_url(url))
