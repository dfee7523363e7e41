"""What every poller does, whatever it reads."""

import sys
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from sqlalchemy import create_engine

from newsd.config.load import parse_settings
from newsd.sources.catalogue import resolve_sources
from newsd.sources.coverage import uncovered_tickers
from newsd.sources.poll import CONDITIONAL_POLLS_IN_A_ROW
from newsd.store import sources as stored
from newsd.watchlist.watchlist import Watched
from tests.fakes.feeds import rss, story
from tests.fakes.server import Answer, in_turn
from tests.harness import eventually

GRAVE = "Nvidia withdraws its full-year forecast as orders collapse"
ALSO_GRAVE = "Apple files for bankruptcy protection"


@pytest.fixture(autouse=True)
def one_feed_and_a_webhook(newsd, server):
    newsd.configure(
        sources=[{"name": "feed", "kind": "rss", "url": server.url("/feed")}],
        destinations=[{"name": "ops", "url": server.serve("/hook", "")}],
    )


def health(newsd):
    [source] = newsd.status()["sources"]
    return source["health"], source["detail"]


def test_neither_a_backlog_nor_an_old_story_that_surfaces_alerts(newsd, server):
    backlog = story(GRAVE, age_min=600)
    server.serve("/feed", in_turn(rss(backlog), rss(backlog, story(ALSO_GRAVE, age_min=500))))
    newsd.run_once()
    newsd.run_once()
    assert len(newsd.items()) == 2
    assert not server.asked("/hook")


def test_a_server_that_answers_304_for_ever_is_asked_afresh(newsd, server):
    def stuck(request):
        return Answer(status=304) if "if-none-match" in request.headers else rss(GRAVE)

    server.serve("/feed", in_turn(Answer(rss(), headers={"ETag": '"1"'}), stuck))
    for _ in range(CONDITIONAL_POLLS_IN_A_ROW + 1):
        newsd.run_once()
    assert not newsd.items()
    newsd.run_once()
    assert len(newsd.items()) == 1


def test_new_content_under_an_old_etag_is_read(newsd, server):
    same = {"ETag": '"1"'}
    server.serve("/feed", in_turn(Answer(rss(), headers=same), Answer(rss(GRAVE), headers=same)))
    newsd.run_once()
    newsd.run_once()
    assert len(newsd.items()) == 1


def test_a_permanent_redirect_is_followed_but_not_remembered(newsd, server):
    server.serve("/moved", rss(GRAVE))
    server.serve(
        "/feed", in_turn(Answer(status=301, headers={"Location": "/moved"}), rss(ALSO_GRAVE))
    )
    newsd.run_once()
    newsd.run_once()
    assert len(newsd.items()) == 2
    assert len(server.asked("/moved")) == 1


def test_short_tickers_do_not_match_ordinary_words(newsd, server):
    newsd.configure(watchlist=["F", "ON", "NET"])
    server.serve("/feed", rss("Fed on hold as net income falls", "Cloudflare (NET) gains"))
    newsd.run_once()
    assert [item["tickers"] for item in newsd.items()] == [["NET"]]


@pytest.mark.parametrize(
    ("page", "word", "detail"),
    [
        (Answer(status=500), "failing", "HTTP 500"),
        ("<html><title>Just a moment</title></html>", "failing", "Just a moment"),
        (Answer(status=403), "blocked", "next try in 5 min"),
        (rss(story(GRAVE, age_min=60 * 24 * 30)), "stale", "newest item is 30 days old"),
    ],
)
def test_trouble_is_put_in_words_and_ends_with_a_good_poll(newsd, server, page, word, detail):
    server.serve("/feed", in_turn(page, rss(ALSO_GRAVE)))
    newsd.run_once(status=None)
    assert health(newsd)[0] == word and detail in health(newsd)[1]
    assert detail in " ".join(newsd("status").out.split())
    newsd.run_once()
    assert health(newsd) == ("ok", "")


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_outlasts_a_restart(newsd, server, as_date):
    then = datetime.now(UTC) + timedelta(minutes=40)
    wait = format_datetime(then, usegmt=True) if as_date else 2400
    server.serve("/feed", in_turn(Answer(status=429, headers={"Retry-After": wait}), rss(GRAVE)))
    newsd.run_once(status=1)
    newsd.run_once(status=1)
    assert len(server.asked("/feed")) == 1
    newsd.run_once(clock=(then + timedelta(minutes=1)).isoformat())
    assert len(newsd.items()) == 1


def test_the_daemon_waits_as_asked_while_a_stalled_feed_holds_up_nothing(newsd, server):
    server.serve("/feed", in_turn(Answer(status=503, headers={"Retry-After": 2}), rss(GRAVE)))
    stalled = server.serve("/stalled", Answer(delay_s=600))
    newsd.configure(
        sources=[
            {"name": "stalled", "kind": "rss", "url": stalled, "timeout_s": 600},
            {"name": "feed", "kind": "rss", "url": server.url("/feed"), "every_s": 0.2},
        ]
    )
    newsd.start()
    eventually(lambda: server.asked("/hook"))
    refused, again, *_ = server.asked("/feed")
    assert again.at - refused.at >= 1.9


PLUGIN = """
from newsd.config.values import Section
from newsd.core.entry import Entry
from newsd.sources.kind import Batch, Kind

class Options(Section):
    prefix: str

async def poll(poll):
    response = await poll.request(poll.source.url)
    response.raise_for_status()
    prefix = poll.source.options_as(Options).prefix
    yield Batch(entries=[Entry(title=prefix + response.body.decode())])

LINES = Kind(name="lines", poll=poll, options=Options)
"""


@pytest.fixture
def plugin(newsd, server, tmp_path, monkeypatch):
    """A package as pip would leave it."""
    (tmp_path / "newsd_lines.py").write_text(PLUGIN)
    info = tmp_path / "newsd_lines-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: newsd-lines\nVersion: 1.0\n")
    points = "lines = newsd_lines:LINES\nbroken = newsd_lines:GONE\nodd = newsd_lines:poll\n"
    (info / "entry_points.txt").write_text(f"[newsd.sources]\n{points}")
    monkeypatch.syspath_prepend(tmp_path)
    source = {"name": "mine", "url": server.url("/line"), "prefix": "Nvidia "}
    yield lambda kind: newsd.configure(sources=[{**source, "kind": kind}])
    sys.modules.pop("newsd_lines", None)


def test_a_third_party_kind_is_polled_like_any_other(newsd, server, plugin):
    plugin("lines")
    server.serve("/line", in_turn("opens a lab", b"\xff"))
    newsd.run_once()
    assert [(i["title"], i["source_kind"]) for i in newsd.items()] == [
        ("Nvidia opens a lab", "lines")
    ]
    newsd.run_once(status=1)
    assert "could not read it (UnicodeDecodeError)" in health(newsd)[1]


@pytest.mark.parametrize(
    ("kind", "words"),
    [("broken", "failed to load"), ("odd", "not point at a Kind"), ("line", "lines")],
)
def test_a_bad_plugin_is_a_config_error(newsd, plugin, kind, words):
    plugin(kind)
    assert words in " ".join(newsd.run_once(status=2).err.split())


COMPANIES = [Watched("NVDA"), Watched("SAP.DE"), Watched("ZZZQ"), Watched("ZZZA", name="Quillon")]


@pytest.mark.parametrize(
    ("table", "uncovered"),
    [
        ('kind = "yahoo"', []),
        ('kind = "yahoo", paused = true', ["NVDA", "SAP.DE", "ZZZQ", "ZZZA"]),
        ('kind = "press_release"', ["ZZZQ"]),
        ('kind = "sec"', ["ZZZQ", "ZZZA"]),
        ('kind = "halts"', ["NVDA", "SAP.DE", "ZZZQ", "ZZZA"]),
    ],
)
def test_each_kind_says_what_it_covers(table, uncovered):
    settings = parse_settings(
        f'contact = "A a@example.com"\nsources = [{{name = "s", {table}}}]', {}
    )
    assert uncovered_tickers(resolve_sources(settings), {}, {}, COMPANIES) == uncovered


@pytest.mark.on_sqlite
def test_a_symbol_that_yahoo_has_never_had_news_of_is_not_covered(newsd, server):
    feed = rss(GRAVE)
    url = server.serve("/y", lambda r: feed if r.query["s"] == "NVDA" else rss()) + "?s={symbol}"
    source = {"name": "y", "kind": "yahoo", "url": url, "requests_per_s": 1000}
    newsd.configure(watchlist=["NVDA", "ZZZQ"], sources=[source])
    newsd.run_once()
    newsd.run_once()
    engine = create_engine(f"sqlite:///{newsd.database}")
    with engine.connect() as connection:
        cursors = {"y": stored.cursors(connection, "y")}
    engine.dispose()
    sources = resolve_sources(parse_settings(newsd.config.read_text(), {}))
    assert uncovered_tickers(sources, {}, cursors, COMPANIES) == ["ZZZQ"]
