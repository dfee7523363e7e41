"""The dashboard over a large database: `python -m benchmarks.dashboard [SIGNALS [FOLDER]]`.

It builds the database (about 6 GB for the default million) and takes the CPU time of every
combination of filters. Then it starts the real daemon and times requests over loopback.
With FOLDER, the database is kept there for the next run.
"""

import asyncio
import hashlib
import json
import random
import socket
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import accumulate, product
from pathlib import Path
from typing import Any

import aiohttp
from aiohttp import web

from newsd.store.engine.database import Database
from newsd.text.lexicon import read_data
from newsd.web.filters import SignalQuery, StoryQuery

ROUNDS = 9
ALERTS = 30
STALLED_READERS = 20
SPAN = timedelta(days=3 * 365)

TICKERS = ["NVDA", *(f"Z{chr(65 + n // 26)}{chr(65 + n % 26)}" for n in range(299))]
_ENGLISH = [w for w in read_data("newsd.watchlist", "common_words.txt").split() if w.isalpha()]
WORDS = ["shares", "earnings", "tariff", *random.Random(1).sample(_ENGLISH, 13_000), "quokka"]
TIERS = {"FYI": 80, "DIGEST": 16, "ALERT": 3.7, "FLASH": 0.3}
TYPES = {"routine_news": 60, "analyst_rating": 15, "earnings": 14, "product": 10, "merger": 1}
SOURCES = {("yahoo", "yahoo"): 70, ("wires", "press_release"): 27, ("sec", "sec"): 3}

REQUESTS = {
    "The front page": "/",
    "The feed, as a page": "/signals",
    "Stories": "/api/v1/stories",
    "The feed": "/api/v1/signals",
    "The feed, two years back": "/api/v1/signals?until={long_ago}",
    "Filter: ALERT and above": "/api/v1/signals?min_urgency=ALERT",
    "Filter: FLASH": "/api/v1/signals?urgency=FLASH",
    "Filter: the busiest ticker": "/api/v1/signals?ticker=NVDA",
    "Filter: a quiet ticker": f"/api/v1/signals?ticker={TICKERS[-1]}",
    "Filter: a rare type": "/api/v1/signals?type=merger",
    "Filter: a source": "/api/v1/signals?source=sec",
    "Filter: nothing fits": "/api/v1/signals?type=insider",
    "Filter: ticker and tier, as a page": "/?ticker=NVDA&min_urgency=ALERT",
    "Search: a common word": "/api/v1/signals?q=shares",
    "Search: a rare word": "/api/v1/signals?q=quokka",
    "Search: two words, as a page": "/?q=earnings+tariff",
    "Search: nothing fits": "/api/v1/signals?q=zeppelin",
    "Search and tier": "/api/v1/signals?q=tariff&min_urgency=ALERT",
    "A ticker's page": "/tickers/NVDA",
    "Search and a quiet ticker": f"/api/v1/signals?q=shares&ticker={TICKERS[-1]}",
    "Search and a type that none has": "/api/v1/signals?q=shares&type=insider",
    "A search, two years back": "/api/v1/signals?q=tariff&until={long_ago}",
    "Three rare filters": "/api/v1/signals?ticker=NVDA&type=merger&source=sec",
}

LONG_AGO = f"{datetime.now(UTC) - timedelta(days=730):%Y-%m-%d}"
# For each filter, values that are common, rare and absent. Every combination of them is timed.
SHARED_FILTERS: dict[str, list[Any]] = {
    "ticker": [[], TICKERS[:1], TICKERS[-1:], TICKERS[:50]],
    "until": [None, LONG_AGO],
}
STORY_FILTERS: dict[str, list[Any]] = SHARED_FILTERS | {
    "group": [None, "all"],
    "min_urgency": [None, "ALERT", "FLASH"],
}
SIGNAL_FILTERS: dict[str, list[Any]] = SHARED_FILTERS | {
    "q": [None, "s", "shar", "tariff", "earnings shares", "quokka"],
    "urgency": [[], ["FYI"], ["FLASH"]],
    "type": [[], ["routine_news"], ["merger"]],
    "source": [None, "yahoo", "sec"],
    "source_kind": [None, "press_release"],
}

_SIGNAL, _STORY = "'sig_' || i.key", "'story_' || i.key"
_NEWS = {"tickers": "json_array(i.ticker)", "title": "i.title"}
_BODY = f"json_set(body, '$.id', {_SIGNAL}, '$.urgency', i.tier, '$.signal_type', i.type)"
# For each table, the columns in which the copies differ from the real row.
COPIES = {
    "items": _NEWS
    | {"id": "i.key", "story_id": _STORY, "source": "i.source", "source_kind": "i.kind"}
    | {"published_at": "i.at", "first_seen_at": "i.at"},
    "signals": {"id": _SIGNAL, "item_id": "i.key", "created_at": "i.at", "body": _BODY}
    | {"urgency": "i.tier", "signal_type": "i.type"},
    "signal_tickers": {"signal_id": _SIGNAL, "ticker": "i.ticker", "published_at": "i.at"},
    "signal_texts": {"id": "NULL", "signal_id": _SIGNAL, "text": "i.title"},
    "stories": _NEWS
    | {
        "id": _STORY,
        "urgency": "i.tier",
        "lead_id": "i.key",
        "first_at": "i.at",
        "last_at": "i.at",
    },
    "story_tickers": {"story_id": _STORY, "ticker": "i.ticker"}
    | {"urgency": "i.tier", "first_at": "i.at"},
}

Row = dict[str, Any]


def main(count: int, folder: Path) -> None:
    port, hook_port = _free_port(), _free_port()
    config = folder / "config.toml"
    config.write_text(
        f'database = "sqlite:///newsd.db"\nwatchlist = {json.dumps(TICKERS)}\nsources = []\n'
        f'destinations = [{{ name = "hook", url = "http://127.0.0.1:{hook_port}/" }}]\n'
        f"web = {{ port = {port} }}\n"
        "retention = { days = 3650, alert_days = 3650 }\n"
        "prices = { enabled = false }\nstories = { enabled = false }\n"
        'network = { allow_hosts = ["127.0.0.1"] }\n'
    )
    newsd = [sys.executable, "-m", "newsd"]
    if not (folder / "newsd.db").exists():
        record = json.dumps({"title": "Nvidia withdraws its forecast"}).encode()
        analyze = [*newsd, "analyze", "-", "--config", str(config)]
        subprocess.run(analyze, input=record, check=True, stdout=subprocess.DEVNULL)
        watch = [*newsd, "watch", "add", *TICKERS, "--group", "all", "--config", str(config)]
        subprocess.run(watch, check=True, stdout=subprocess.DEVNULL)
        multiply(folder / "newsd.db", count)
    with Database(folder / "newsd.db") as database:
        time_combinations(database, StoryQuery, STORY_FILTERS)
        time_combinations(database, SignalQuery, SIGNAL_FILTERS)
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        [*newsd, "run", "--config", config], stdout=quiet, stderr=quiet
    ) as daemon:
        try:
            asyncio.run(measure(port, hook_port))
        finally:
            daemon.terminate()


def time_combinations(
    database: Database, query: type[SignalQuery | StoryQuery], filters: dict[str, list[Any]]
) -> None:
    """The CPU time to find and load a page of 50, the lesser of two runs."""

    def cpu_ms(given: Row) -> float:
        start = time.process_time()
        database.read(query(**given).page)
        return (time.process_time() - start) * 1000

    combinations = (dict(zip(filters, each, strict=True)) for each in product(*filters.values()))
    times = [(min(cpu_ms(given), cpu_ms(given)), given) for given in combinations]
    times.sort(key=lambda pair: pair[0])
    median, over = times[len(times) // 2][0], sum(ms > 100 for ms, _ in times)
    print(f"{query.__name__}: {len(times):,} combinations, median {median:.0f} ms, {over} over 100")
    for ms, given in times[:-6:-1]:
        given["ticker"] = given["ticker"][:2]
        print(f"{ms:9.0f} ms  { {name: value for name, value in given.items() if value} }")


def multiply(path: Path, count: int) -> None:
    """From one real signal, many, with tickers and words as unevenly spread as in the news."""
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -1000000; "
            "CREATE TEMP TABLE invented (key, at, ticker, title, tier, type, source, kind)"
        )
        database.executemany("INSERT INTO invented VALUES (?,?,?,?,?,?,?,?)", _invented(count))
        for table, changed in COPIES.items():
            names = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
            values = ", ".join(changed.get(name, f"real.{name}") for name in names)
            database.execute(f"CREATE TEMP TABLE real AS SELECT * FROM {table} LIMIT 1")
            database.execute(f"INSERT INTO {table} SELECT {values} FROM real CROSS JOIN invented i")
            database.executescript("DROP TABLE real")
            print(f"The {table} are stored", file=sys.stderr)


def _invented(count: int) -> Iterator[tuple[str, ...]]:
    rng, start = random.Random(1), datetime.now(UTC) - SPAN
    by_rank = list(accumulate(1 / (rank + 1) for rank in range(len(WORDS))))
    tickers = rng.choices(TICKERS, cum_weights=by_rank[: len(TICKERS)], k=count)
    tiers, types = (
        rng.choices(list(each), list(each.values()), k=count) for each in (TIERS, TYPES)
    )
    sources = rng.choices(list(SOURCES), list(SOURCES.values()), k=count)
    for n, ticker in enumerate(tickers):
        key = hashlib.sha256(str(n).encode()).hexdigest()[:20]
        at = f"{start + SPAN * (n / count):%Y-%m-%d %H:%M:%S.%f}"
        title = " ".join([ticker, *rng.choices(WORDS, cum_weights=by_rank, k=10)])
        yield key, at, ticker, title, tiers[n], types[n], *sources[n]


async def measure(port: int, hook_port: int) -> None:
    arrived: asyncio.Queue[None] = asyncio.Queue()

    async def receive(_: web.BaseRequest) -> web.Response:
        arrived.put_nowait(None)
        return web.Response()

    hook = web.ServerRunner(web.Server(receive))
    await hook.setup()
    await web.TCPSite(hook, "127.0.0.1", hook_port).start()
    async with aiohttp.ClientSession(f"http://127.0.0.1:{port}", raise_for_status=True) as client:
        await _wait_until_up(client)
        await _time_requests(client)
        await _time_alerts(client, arrived, port)
    await hook.cleanup()


async def _time_requests(client: aiohttp.ClientSession) -> None:
    print(
        f"{'Request':38}{'fastest':>9}{'median':>9}{'slowest':>9}   ms, over {ROUNDS} after a first"
    )
    for name, path in REQUESTS.items():
        times = [await _fetch(client, path.format(long_ago=LONG_AGO)) for _ in range(ROUNDS + 1)]
        cells = (f"{summary(times[1:]):9.0f}" for summary in (min, statistics.median, max))
        print(f"{name:38}{''.join(cells)}", flush=True)


async def _time_alerts(
    client: aiohttp.ClientSession, arrived: asyncio.Queue[None], port: int
) -> None:
    async def median_ms() -> float:
        times = []
        for _ in range(ALERTS):
            await asyncio.sleep(0.3)
            item = {"title": "Nvidia withdraws its forecast as orders collapse"}
            start = time.perf_counter()
            await client.post("/api/v1/items", json={**item, "key": str(time.time_ns())})
            await arrived.get()
            times.append((time.perf_counter() - start) * 1000)
        return statistics.median(times)

    async def keep_asking() -> None:
        while True:
            await _fetch(client, REQUESTS["Three rare filters"])

    alone = await median_ms()
    readers = [_stalled_reader(port) for _ in range(STALLED_READERS)]
    await asyncio.sleep(20)  # until their buffers are full
    stalled = await median_ms()
    asking = asyncio.create_task(keep_asking())
    busy = await median_ms()
    asking.cancel()
    for reader in readers:
        reader.close()
    print(f"\nFrom a POSTed item to its webhook, median of {ALERTS}: {alone:.0f} ms")
    print(f"  with {STALLED_READERS} stalled event streams: {stalled / alone:.2f} times that")
    print(f"  and a slow query running without a pause: {busy / alone:.2f} times that")


def _stalled_reader(port: int) -> socket.socket:
    """Asks for every signal there is, and reads none."""
    reader = socket.create_connection(("127.0.0.1", port))
    reader.sendall(b"GET /api/v1/events HTTP/1.1\r\nHost: localhost\r\nLast-Event-ID: 0\r\n\r\n")
    return reader


async def _fetch(client: aiohttp.ClientSession, path: str) -> float:
    start = time.perf_counter()
    async with client.get(path) as response:
        await response.read()
    return (time.perf_counter() - start) * 1000


async def _wait_until_up(client: aiohttp.ClientSession) -> None:
    async with asyncio.timeout(120):
        while True:
            await asyncio.sleep(5)
            try:
                await _fetch(client, "/healthz")
                return
            except aiohttp.ClientError:
                continue


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


if __name__ == "__main__":
    signals = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    with tempfile.TemporaryDirectory(prefix="newsd-benchmark-") as scratch:
        main(signals, Path(sys.argv[2] if len(sys.argv) > 2 else scratch))
