"""Every parser of outside bytes. Each may refuse its input, but only with one of our errors."""

import asyncio
import contextlib
from datetime import UTC, date, datetime

from newsd.agents.prompts import read_answer
from newsd.alerts.buttons import read_button
from newsd.alerts.channels.telegram_updates import read_updates
from newsd.config.addresses import kind_of_address
from newsd.config.load import parse_settings
from newsd.core.entry import Entry
from newsd.core.errors import NewsdError
from newsd.core.files import decode_text
from newsd.core.reply import Reply
from newsd.core.secrets import Redactor
from newsd.evaluation.labelled import examples_in
from newsd.evaluation.rows import read_rows
from newsd.llm.transport import read_completion
from newsd.market.chart import daily_bars
from newsd.net.client import HttpClient
from newsd.net.hosts import HostPolicy
from newsd.net.response import Response
from newsd.research.facts.fiscal import Period, fiscal_years
from newsd.research.facts.loading import financials_of, read_report
from newsd.research.facts.metrics import metrics
from newsd.sources import cninfo, econ_calendar, halts, opml, press_wires, records, rss, yahoo
from newsd.sources.dates import may_be_old, parse_date
from newsd.sources.documents import parse_json
from newsd.sources.official import releases, series
from newsd.sources.sec import latest, ownership, submission, ticker_map
from newsd.sources.social import reddit, stocktwits, youtube
from newsd.store.facts import Filer
from newsd.text.figures import find_figures
from newsd.text.normalize import normalize
from newsd.text.tokens import split_terms
from newsd.watchlist.importing import read_watchlist_file
from newsd.watchlist.watchlist import Watched, Watchlist

WATCHED = Watchlist([Watched("NVDA"), Watched("AAPL"), Watched("ON")])


def served(parse, *more):
    return lambda data: parse(Response(200, {}, data, "127.0.0.1", "http://127.0.0.1/a/b"), *more)


def typed(parse):
    return lambda data: parse(data.decode(errors="replace"))


def lane_answer(reply):
    return read_answer(reply, "signalscope", bool)


def presses(data):
    for press in filter(None, (update.press for update in read_updates(parse_json(data)))):
        read_button(press.data)


def revenues(data):
    found = read_report(data).facts
    years = fiscal_years(found)
    filer = Filer(ticker="X", cik=1, name="X", currency="USD", last_filed=date.max, years=years)
    books = financials_of(filer, found)
    for last in books.calendar.ends:
        books.figure(metrics()["revenue"], Period.ending(last, 1 + last % 4))


def dated(text):
    entry = Entry(title="x", published_at=parse_date(text), written_date=text[:80])
    return may_be_old(entry, datetime.now(UTC), is_first_read=False)


async def redirected(cookies):
    """Each line is a Set-Cookie header, in a redirect from a server on loopback."""
    headers = b"".join(b"Set-Cookie: %s\r\n" % line for line in cookies.splitlines())

    async def answer(reader, writer):
        with contextlib.closing(writer):
            status = b"302" if b"/first " in await reader.read(1 << 16) else b"200"
            writer.write(b"HTTP/1.0 %s OK\r\nLocation: /feed\r\n%s\r\n" % (status, headers))

    server = await asyncio.start_server(answer, "127.0.0.1")
    async with server, HttpClient(HostPolicy(["127.0.0.1"])) as http:
        port = server.sockets[0].getsockname()[1]
        await http.request("GET", f"http://127.0.0.1:{port}/first", timeout_s=5)


def masked(text):
    value = text[:40].partition("\n")[0]
    redact = Redactor(environment={"VALUE": value})
    return redact(text), redact.in_news(text)


# name: the parser, and the files that make good seeds for it
TARGETS = {
    "feed": (served(press_wires.read_releases, WATCHED), "feeds/*.xml"),
    "json_feed": (served(rss.read_news), "reports/json_feed/feed.json"),
    "charset": (served(rss.read_news), "reports/*/*.xml"),
    "cookies": (lambda data: asyncio.run(redirected(data)), "seeds/cookies.txt"),
    "translated_date": (typed(dated), "seeds/date*"),
    "date": (typed(parse_date), "feeds/date_layouts.xml"),
    "figures": (typed(split_terms), "feeds/*.xml"),
    "typed_figures": (typed(lambda text: find_figures(normalize(text), typed=True)), "feeds/*.xml"),
    "yahoo": (served(yahoo.read_yahoo), "yahoo/search*"),
    "chart": (lambda data: daily_bars(data, datetime.now(UTC)), "yahoo/chart*[dr]_*[0d].json"),
    "halts": (served(halts.read_halts), "nasdaq_halts/*first5*"),
    "cninfo": (
        lambda data: cninfo.read_announcements(data, "600999.SS"),
        "seeds/cninfo_announcements.json",
    ),
    "cninfo_companies": (cninfo.read_companies, "seeds/cninfo_companies.json"),
    "calendar": (econ_calendar.read_schedule, "[fb][ol][rs]*/*[0-9].[jxi]*"),
    "official": (served(releases.read_releases), "[fe][ec][db]/*.xml"),
    "fred": (typed(series.read_fred_csv), "fred/*.csv"),
    "filings": (latest.read_list, "sec/*.atom"),
    "submission": (submission.read_submission, "sec/form4*.txt"),
    "insider": (lambda data: ownership.insider_summary(data, "Acme"), "sec/form4*.xml"),
    "holder": (lambda data: ownership.holder_summary(data, "Acme"), "sec/schedule*.xml"),
    "ticker_map": (ticker_map.read_ticker_map, "sec/company_tickers*"),
    "facts": (read_report, "sec/companyfacts*"),
    "figures_filed": (revenues, "reports/*/companyfacts.json"),
    "secrets": (typed(masked), "seeds/address*"),
    "reddit": (served(reddit.read_posts), "reddit/*"),
    "stocktwits": (served(stocktwits.read_stream), "stocktwits/*"),
    "youtube": (served(youtube.read_videos), "youtube/*"),
    "opml": (opml.read_opml, "*/*.opml"),
    "watchlist": (read_watchlist_file, "watchlists/*"),
    "history": (read_watchlist_file, "reports/*/*.csv"),
    "records": (records.read_records, "*/*.jsonl"),
    "saved_feed": (records.read_records, "reports/json_feed/feed.json"),
    "labels": (lambda data: examples_in(read_rows(data)), "*/*.jsonl"),
    "config": (lambda data: parse_settings(decode_text(data), {}), "*/*.toml"),
    "address": (typed(kind_of_address), "seeds/address*"),
    "presses": (presses, "seeds/telegram_updates.json"),
    "completion": (lambda data: lane_answer(read_completion(200, data, model="m")), "replies/*"),
    "answer": (typed(lambda text: lane_answer(Reply(model="m", text=text))), "replies/p*.json"),
}


def survive(name, data):
    with contextlib.suppress(NewsdError):
        TARGETS[name][0](data)
