"""The dashboard over a large database: `python -m benchmarks.dashboard [SIGNALS [FOLDER]]`.

It builds the database (about 5 GB for the default million), starts the real daemon on it and
times requests over loopback. With FOLDER, the database is kept there for the next run.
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
from itertools import accumulate
from pathlib import Path
from typing import Any

import aiohttp
from aiohttp import web

ROUNDS = 9
ALERTS = 30
STALLED_READERS = 20
SPAN = timedelta(days=3 * 365)

TICKERS = ["NVDA", *(f"Z{chr(65 + n // 26)}{chr(65 + n % 26)}" for n in range(299))]
WORDS = ["shares", "earnings", "tariff", *(f"word{n}" for n in range(20_000))]
TIERS = {"FYI": 80, "DIGEST": 16, "ALERT": 3.7, "FLASH": 0.3}
TYPES = {"routine_news": 60, "analyst_rating": 15, "earnings": 14, "product": 10, "merger": 1}
SOURCES = {("yahoo", "yahoo"): 70, ("wires", "press_release"): 27, ("sec", "sec"): 3}

REQUESTS = {
    "The front page": "/",
    "The feed, as a page": "/signals",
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
    "Search: a rare word": "/api/v1/signals?q=word19000",
    "Search: two words, as a page": "/?q=earnings+tariff",
    "Search: nothing fits": "/api/v1/signals?q=zeppelin",
    "Search and tier": "/api/v1/signals?q=tariff&min_urgency=ALERT",
    "A ticker's page": "/tickers/NVDA",
    "Search and a quiet ticker": f"/api/v1/signals?q=shares&ticker={TICKERS[-1]}",
    "Search and a type that none has": "/api/v1/signals?q=shares&type=insider",
    "Worst: a search, two years back": "/api/v1/signals?q=tariff&until={long_ago}",
    "Worst: three rare filters": "/api/v1/signals?ticker=NVDA&type=merger&source=sec",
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
        multiply(folder / "newsd.db", count)
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        [*newsd, "run", "--config", config], stdout=quiet, stderr=quiet
    ) as daemon:
        try:
            asyncio.run(measure(port, hook_port))
        finally:
            daemon.terminate()


def multiply(path: Path, count: int) -> None:
    """From one real signal, many, with tickers and words as unevenly spread as in the news."""
    with closing(sqlite3.connect(path)) as database:
        database.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -1000000")
        database.row_factory = sqlite3.Row
        item, signal = (
            dict(database.execute(f"SELECT * FROM {table}").fetchone())
            for table in ("items", "signals")
        )
        for number, rows in enumerate(_invented(item, signal, count), 1):
            for table, row in rows.items():
                marks = ", ".join("?" * len(row))
                insert = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})"
                database.execute(insert, tuple(row.values()))
            if number % 100_000 == 0:
                database.commit()
                print(f"{number:,} signals stored", file=sys.stderr)
        database.commit()


def _invented(item: Row, signal: Row, count: int) -> Iterator[dict[str, Row]]:
    rng, start, body = random.Random(1), datetime.now(UTC) - SPAN, json.loads(signal["body"])
    by_rank = list(accumulate(1 / (rank + 1) for rank in range(len(WORDS))))
    for number in range(count):
        id_ = hashlib.sha256(str(number).encode()).hexdigest()[:20]
        at = f"{start + SPAN * (number / count):%Y-%m-%d %H:%M:%S.%f}"
        [ticker] = rng.choices(TICKERS, cum_weights=by_rank[: len(TICKERS)])
        title = " ".join([ticker, *rng.choices(WORDS, cum_weights=by_rank, k=10)])
        tier, kind_of_news, (source, kind) = (
            rng.choices(list(shares), list(shares.values()))[0]
            for shares in (TIERS, TYPES, SOURCES)
        )
        ours = {"id": f"sig_{id_}", "urgency": tier, "signal_type": kind_of_news}
        yield {
            "items": item
            | {"id": id_, "story_id": f"story_{id_}", "tickers": json.dumps([ticker])}
            | {"title": title, "source": source, "source_kind": kind}
            | {"published_at": at, "first_seen_at": at},
            "signals": signal
            | ours
            | {"item_id": id_, "created_at": at, "body": json.dumps(body | ours)},
            "signal_tickers": {"signal_id": ours["id"], "ticker": ticker, "published_at": at},
            "signal_texts": {"signal_id": ours["id"], "text": title},
        }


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
    long_ago = f"{datetime.now(UTC) - timedelta(days=730):%Y-%m-%d}"
    print(
        f"{'Request':38}{'fastest':>9}{'median':>9}{'slowest':>9}   ms, over {ROUNDS} after a first"
    )
    for name, path in REQUESTS.items():
        times = [await _fetch(client, path.format(long_ago=long_ago)) for _ in range(ROUNDS + 1)]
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
            await _fetch(client, REQUESTS["Worst: three rare filters"])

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
