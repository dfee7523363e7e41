"""Who is refused, what stays text, and what may never hold an alert up."""

import asyncio
import io
import socket
import threading
from html.parser import HTMLParser

import pytest
from yarl import URL

from newsd.config.settings import WebSettings
from newsd.web.access import cross_site_error
from tests.fakes.feeds import rss
from tests.fakes.model import lane
from tests.fakes.server import Answer
from tests.harness import eventually
from tests.web.running import GRAVE, address_of, dashboard

TOKEN = "a-token-for-tests-only"
MARKUP = "<img src=x onerror=alert(1)>\"'><script>alert(1)</script>"


class Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))


@pytest.mark.parametrize(
    ("bound", "headers", "refused"),
    [
        ("127.0.0.1", {"Host": "localhost:9000", "Origin": "http://localhost:9000"}, None),
        ("127.0.0.1", {"Host": "[::1]:8700"}, None),
        ("127.0.0.1", {"Host": "127.0.0.1", "Origin": "https://news.home.example"}, None),
        ("127.0.0.1", {}, "Host"),
        ("127.0.0.1", {"Host": "localhost.evil.example"}, "Host"),
        ("127.0.0.1", {"Host": "evil.example@127.0.0.1"}, "Host"),
        ("127.0.0.1", {"Host": "192.0.2.7"}, "Host"),
        ("0.0.0.0", {"Host": "192.0.2.7:8700"}, None),
        ("0.0.0.0", {"Host": "NEWS.home.example"}, None),
        ("0.0.0.0", {"Host": "evil.example"}, "Host"),
        ("127.0.0.1", {"Host": "localhost:1", "Origin": "http://localhost:2"}, "Origin"),
        ("127.0.0.1", {"Host": "localhost", "Origin": "null"}, "Origin"),
        ("127.0.0.1", {"Host": "localhost", "Sec-Fetch-Site": "same-site"}, "Sec-Fetch-Site"),
    ],
)
def test_which_requests_are_foreign(bound, headers, refused):
    why = cross_site_error("POST", headers, WebSettings(host=bound, names=["news.home.example"]))
    assert (why and why.partition(":")[0]) == refused


async def test_foreign_requests_get_403_and_change_nothing(web):
    for path in ("/", "/healthz", "/static/app.js", "/nowhere", "signals"):
        await web(path, headers={"Host": "evil.example"}, status=403)
    foreign = {"Origin": "https://evil.example"}
    await web("watchlist", "POST", json={"ticker": "TSM"}, headers=foreign, status=403)
    assert len(await web.json("watchlist")) == 2


async def test_a_token_guards_everything_but_the_way_in(newsd):
    async with dashboard(newsd, token=TOKEN) as web:
        for path in ("signals", "events", "signals.csv", "/metrics"):
            await web(path, status=401, headers={"Authorization": "Bearer wrong"})
        await web("items", "POST", json={"title": GRAVE}, status=401)
        await web("signals", headers={"Authorization": f"Bearer {TOKEN}"})
        await web("/healthz")
        assert (await web("/health", status=303)).headers["Location"].startswith("/login?to=")
        for elsewhere in ("//evil.example", "/%5Cevil.example", "javascript:alert(1)"):
            assert 'data-then="/"' in (await web(f"/login?to={elsewhere}")).text

        await web("session", "POST", json={"token": "wrong"}, status=403)
        cookie = (await web("session", "POST", json={"token": TOKEN}, status=204)).headers
        assert "HttpOnly" in cookie["Set-Cookie"] and TOKEN not in cookie["Set-Cookie"]
        await web("/health", headers={"Cookie": cookie["Set-Cookie"].partition(";")[0]})


def test_it_will_not_open_to_other_machines_without_a_good_token(newsd):
    newsd.configure(web={"host": "0.0.0.0"})
    assert "web.token: is required" in newsd("run", status=2).err
    newsd.configure(web={"token": "short"})
    assert "16 characters" in newsd("run", status=2).err


def test_a_port_in_use_is_a_clear_error_but_not_for_a_single_pass(newsd):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        newsd.configure(web={"port": port})
        assert f"port {port} on 127.0.0.1 is already in use" in newsd("run", status=1).err
        newsd.run_once()


def test_an_open_stream_does_not_hold_up_a_stop(newsd):
    newsd.configure(web={"port": 0}, prices={"enabled": False})
    daemon = newsd.start()
    with socket.create_connection(("127.0.0.1", URL(address_of(daemon)).port)) as reader:
        reader.sendall(b"GET /api/v1/events HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert b"200 OK" in reader.recv(100)
        assert daemon.stop() == 0
    assert "Traceback" not in daemon.log


async def test_an_oversized_body_gets_413_with_or_without_a_length(web):
    async def endless():
        for _ in range(48):
            yield b" " * 65536

    for path in ("items", "watchlist", "imports"):
        await web(path, "POST", data=io.BytesIO(b" " * 3_000_000), status=413)
        await web(path, "POST", data=endless(), status=413)


async def test_untrusted_text_is_never_markup(newsd, server, model):
    def script(call):
        said = {"summary": {"en": MARKUP, "zh": MARKUP}, "macromind": Answer(MARKUP, status=400)}
        return said.get(call.caller, lane(0.9, reasoning=MARKUP))

    model.script = script
    hook = {"name": "ops", "url": server.serve("/hook", Answer(MARKUP, status=400))}
    newsd.configure(llm=model.settings(), destinations=[hook])
    async with dashboard(newsd) as web:
        await web.post(GRAVE)
        [signal] = await web.until("signals", lambda found: found and found[0]["summary_en"])
        # Past the cleaning that sources do, which would hide a page that relied on it.
        newsd.sql(
            "UPDATE items SET title = ?, publisher = ?, url = 'javascript:alert(1)'", MARKUP, MARKUP
        )
        entry = {"ticker": "NVDA", "name": MARKUP, "groups": [MARKUP]}
        await web("watchlist", "POST", json=entry, status=201)
        typed = dict.fromkeys(("q", "why", "find", "source"), MARKUP)
        pages = ("/", f"/signals/{signal['id']}", "/tickers/NVDA", "/watchlist", "/health")
        replies = [await web(page, params=query) for page in pages for query in ({}, typed)]
        replies.append(await web("/?ticker=<script>", status=400))
        replies.append(await web("/watchlist/preview", "POST", data=f"Symbol\nNVDA\n{MARKUP}"))

    assert "&lt;script&gt;" in replies[0].text and "degraded" in replies[0].text
    for reply in replies:
        policy = reply.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy
        for tag, attributes in Tags(reply.text).found:
            assert not any(name == "style" or name.startswith("on") for name in attributes)
            assert attributes.get("src", "/").startswith("/") and (tag != "script" or attributes)
            assert attributes.get("href", "/").startswith(("/", "?", "#"))


async def test_alerts_go_while_every_page_is_stuck_in_a_query(newsd, server, monkeypatch):
    stuck, release = [], threading.Event()

    def slow_query(*_):
        stuck.append(1)
        release.wait(60)
        return []

    monkeypatch.setattr("newsd.store.signal_queries.newest", slow_query)
    source = {"name": "feed", "kind": "rss", "url": server.url("/feed"), "every_s": 0.1}
    newsd.configure(
        sources=[{**source, "requests_per_s": 100}],
        destinations=[{"name": "ops", "url": server.serve("/hook", "")}],
    )
    server.serve("/feed", rss())
    async with dashboard(newsd) as web:
        pages = asyncio.gather(*(web("signals") for _ in range(40)))
        try:
            await asyncio.to_thread(eventually, lambda: len(stuck) >= 4)
            server.serve("/feed", rss(GRAVE))
            await asyncio.to_thread(eventually, lambda: server.asked("/hook"))
            await web("/healthz")
            assert not pages.done()
        finally:
            release.set()
        await pages


async def test_a_reader_that_stalls_is_dropped_and_delays_nothing(newsd, server, monkeypatch):
    flood = ("data: " + "x" * 4_000_000 + "\n\n", 0, True)
    monkeypatch.setattr("newsd.web.features.events._events_after", lambda *_: flood)
    monkeypatch.setattr("newsd.web.features.events.MAX_STREAMS", 1)
    monkeypatch.setattr("newsd.web.features.events.STALLED_AFTER_S", 2)
    newsd.configure(destinations=[{"name": "ops", "url": server.serve("/hook", "")}])

    async def status_of_a_new_stream():
        async with web.session.get("/api/v1/events") as response:
            return response.status

    async with dashboard(newsd) as web, web.session.get("/api/v1/events"):
        assert await status_of_a_new_stream() == 429
        await web.post(GRAVE)
        await web.until("deliveries?state=sent", bool)
        async with asyncio.timeout(30):
            while await status_of_a_new_stream() != 200:  # noqa: ASYNC110
                await asyncio.sleep(0.1)
