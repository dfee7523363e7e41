"""The API, as a script uses it."""

import asyncio
import csv
import io
import json
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.fakes.feeds import rss
from tests.fakes.server import Answer
from tests.web.running import DULL, GRAVE, analyze, dashboard

CASES = Path(__file__).parents[1] / "cases" / "watchlists"
RECALL = "Apple recalls 2 million phones over battery fires"


@pytest.fixture
def three_signals(newsd):
    newsd.analyze(
        {"title": GRAVE, "published_at": "2026-06-01T10:00:00Z"},
        {"title": GRAVE, "published_at": "2026-06-01T10:05:00Z", "publisher": "The Ledger"},
        {"title": DULL, "published_at": "2026-06-02T10:00:00Z"},
        {"title": RECALL, "published_at": "2026-06-03T10:00:00Z", "source_kind": "press_release"},
    )
    newsd("watch", "add", "AAPL", "--group", "phones")
    return {"signals": newsd.signals(), "watchlist": newsd("watch", "list", "--json").json()}


async def next_event(response):
    while "event: signal" not in (event := (await response.content.readuntil(b"\n\n")).decode()):
        assert event, "the stream ended"
    fields = dict(line.split(": ", 1) for line in event.strip().split("\n"))
    return fields["id"], json.loads(fields["data"])["item"]["title"]


async def test_the_shapes_are_the_commands_own(three_signals, web):
    signals = await web.json("signals")
    assert {s["id"]: s for s in signals} == {s["id"]: s for s in three_signals["signals"]}
    assert await web.json(f"signals/{signals[0]['id']}") == signals[0]
    assert await web.json("watchlist") == three_signals["watchlist"]
    assert {"sources", "inbox", "outbox"} <= (await web.json("status")).keys()
    story = await web.json(f"signals/{signals[-1]['id']}/story")
    assert [item["publisher"] for item in story] == [None, "The Ledger"]
    assert (await web.json("replay?days=3650"))["signals"] == 3
    assert "sig_none" in (await web("signals/sig_none", status=404)).error


async def test_filters_and_search(three_signals, web):
    for query, titles in {
        "": [RECALL, DULL, GRAVE],
        "ticker=aapl": [RECALL, DULL],
        "ticker=NVDA,AAPL&urgency=fyi": [DULL],
        "group=Phones&ticker=NVDA": [],
        "group=phones&min_urgency=DIGEST": [RECALL],
        "urgency=FYI&min_urgency=ALERT": [],
        "type=guidance": [GRAVE],
        "source_kind=press_release": [RECALL],
        "since=2026-06-02&until=2026-06-03": [DULL],
        "q=collapsing+ORDERS": [GRAVE],
        "q=业绩指引": [GRAVE],
        "q=apple&urgency=FYI&ticker=&type=": [DULL],
        'q=" OR (*': [],
    }.items():
        assert await web.titles(query) == titles, query


@pytest.mark.parametrize("path", ["signals?", "signals?q=apple&", "items?", "watchlist?"])
async def test_pages_join_up(three_signals, web, path):
    whole, joined, address = await web.json(path), [], f"{path}limit=1"
    while address:
        page = await web(address)
        joined, address = joined + page.json(), page.next_page
    assert joined == whole and len(whole) > 1


async def test_a_bad_parameter_is_named(web):
    for query in (
        *("limit=0", "limit=1001", "limit=x", "limit=1&limit=2", "cursor=%ff", "cursor=WzFd"),
        *("urgency=loud", "ticker=%00", "since=soon", "since=0001-01-01T00:00%2B09:00"),
        *("group=none", "tickr=NVDA", f"q={'x' * 201}"),
    ):
        error = (await web(f"signals?{query}", status=400)).error
        assert error.startswith(query.split("=")[0] + ":"), error
    for body, name in {
        "{}": "ticker",
        '{"ticker": "EURUSD=X"}': "ticker",
        '{"ticker": "\\ud800"}': "body",
        "[" * 100_000: "body",
    }.items():
        assert (await web("watchlist", "POST", data=body, status=400)).error.startswith(name)


async def test_a_posted_item_alerts_once(newsd, server):
    newsd.configure(destinations=[{"name": "ops", "url": server.serve("/hook", "")}])
    async with dashboard(newsd) as web:
        first = await web.post(GRAVE, url="javascript:alert(1)", key="a")
        again = await web.post("Nvidia pulls its forecast", key="a")
        other = await web.post("A bakery wins a prize")
        [sent] = await web.until("deliveries?state=sent", bool)
        [fate] = await web.json(f"why?text={first['item']['id']}")

    assert again["item"] == first["item"]
    assert (first["item"]["source"], first["item"]["url"]) == ("api", None)
    assert other["outcome"] == "unmatched"
    assert [post.json()["id"] for post in server.asked("/hook")] == [sent["id"]]
    assert fate["steps"][-1].startswith("Sent to ops")


async def test_events_are_filtered_and_resume_where_they_left_off(web):
    async with web.session.get("/api/v1/events?ticker=NVDA") as stream:
        await web.post(DULL)
        await web.post(GRAVE)
        place, title = await next_event(stream)
    assert title == GRAVE
    await web.post(RECALL)
    await web.until("signals", lambda found: len(found) == 3)
    async with web.session.get("/api/v1/events", headers={"Last-Event-ID": place}) as stream:
        assert (await next_event(stream))[1] == RECALL


async def test_events_include_what_another_process_stored(newsd, web, monkeypatch):
    monkeypatch.setattr("newsd.web.features.events.POLL_EVERY_S", 0.1)
    async with web.session.get("/api/v1/events") as stream:
        await analyze(newsd, {"title": GRAVE})
        assert (await next_event(stream))[1] == GRAVE


async def test_changing_the_watchlist(web):
    assert (await web.json("companies?q=taiwan semi"))[0]["ticker"] == "TSM"
    added = await web("watchlist", "POST", json={"ticker": "tsm", "groups": ["Chips"]}, status=201)
    assert added.json()["groups"] == ["chips"]
    assert (await web.post("TSMC halts production"))["item"]["tickers"] == ["TSM"]
    partners = (await web.json("tickers/NVDA"))["partners"]
    assert [(p["tie"], p["watched"]) for p in partners if p["ticker"] == "TSM"] == [
        ("supplier", True)
    ]
    moved = await web("watchlist/TSM/groups", "PUT", json={"groups": ["asia"]})
    assert moved.json()["groups"] == ["asia"]

    await web("watchlist/TSM", "DELETE", status=204)
    await web("watchlist/TSM", "DELETE", status=404)
    await web("watchlist/TSM/groups", "PUT", json={}, status=404)
    assert "config file" in (await web("watchlist/NVDA", "DELETE", status=409)).error
    assert [each["ticker"] for each in await web.json("watchlist")] == ["AAPL", "NVDA"]


async def test_an_import_is_previewed_and_a_refused_file_changes_nothing(web):
    before, file = await web.json("watchlist"), (CASES / "yahoo_portfolio.csv").read_bytes()
    preview = await web.json("imports?preview=true", method="POST", data=file)
    await web("imports", "POST", data=(CASES / "no_symbol_column.csv").read_bytes(), status=400)
    assert await web.json("watchlist") == before
    assert {each["ticker"]: each["watched"] for each in preview["holdings"]} == {
        "NVDA": True,
        "BRK.B": False,
        "0700.HK": False,
    }
    assert await web.json("imports", method="POST", data=file) == preview
    assert len(await web.json("watchlist")) == 4


async def test_a_source_is_resumed_and_a_refused_alert_retried(newsd, server):
    feed = {"name": "a/b c", "kind": "rss", "url": server.serve("/feed", rss(GRAVE))}
    hook = server.serve("/hook", Answer(status=400))
    newsd.configure(sources=[{**feed, "paused": True}], destinations=[{"name": "o", "url": hook}])
    async with dashboard(newsd) as web:
        await web("sources/none", "PATCH", json={"paused": False}, status=404)
        await web("sources/a%2Fb%20c", "PATCH", json={"paused": False})
        await web.until("deliveries", lambda found: found and found[0]["last_error"])
        server.serve("/hook", "")
        assert await web.json("deliveries/retry", method="POST", json={}) == {"retried": 1}
        await web.until("deliveries?state=sent", bool)
        assert (await web.json("latency"))["stages"]["delivered"]["count"] == 1


async def test_healthz_fails_while_nothing_can_be_scored(newsd, model):
    newsd.configure(llm=model.settings(fallback="none"))
    model.script = lambda call: Answer(status=400) if call.title == GRAVE else None
    async with dashboard(newsd, stuck_after_s=0.3) as web:
        await web("/healthz")
        await web.post(GRAVE)
        await web.until("/healthz", lambda answer: "error" in answer)
        assert "none has been scored" in (await web("/healthz", status=503)).error
        assert "newsd_stuck 1" in (await web("/metrics")).text
        assert "newsd is not working" in (await web("/health")).text


async def test_metrics(web):
    await web.post(DULL)
    await web.until("signals", bool)
    families = text_string_to_metric_families((await web("/metrics")).text)
    found = {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}
    assert found["newsd_signals_total", "FYI"] == found["newsd_scoring_seconds_count",] == 1
    assert found["newsd_watched_tickers",] == 2


async def test_csv_keeps_formulas_as_text(newsd, monkeypatch):
    monkeypatch.setattr("newsd.web.features.export.MAX_PAGE", 2)
    titles = ['=HYPERLINK("x")', "+1 for chips", "-2% today", "@cmd", "＝1+1", 'Plain; "=1"']
    newsd.configure(stories={"enabled": False})
    async with dashboard(newsd) as web:
        await asyncio.gather(*(web.post(title, tickers=["NVDA"]) for title in titles))
        await web.until("signals", lambda found: len(found) == len(titles))
        text, few = [(await web(f"signals.csv{q}")).text for q in ("", "?limit=3")]
    rows = list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))
    assert sorted(row["title"] for row in rows) == sorted(
        [*(f"'{t}" for t in titles[:5]), titles[5]]
    )
    assert len(few.splitlines()) == 4
