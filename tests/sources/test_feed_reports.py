"""Feeds that users of other readers have reported, and others of the same kinds."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.core.errors import FormatError
from newsd.sources.dates import parse_date
from newsd.sources.feed import parse_feed
from newsd.sources.records import read_records
from tests.fakes.feeds import rss
from tests.fakes.server import Answer

REPORTS = Path(__file__).parents[1] / "cases" / "reports"
CASES = {
    path.parent.name: (path.parent / file, case)
    for path in sorted(REPORTS.glob("*/expected.json"))
    for file, case in json.loads(path.read_bytes()).items()
    if case["type"] == "feed"
}


def poll(newsd, url, **source):
    newsd.configure(sources=[{"name": "feed", "kind": "rss", "url": url, **source}])
    newsd.run_once()
    return {item["title"]: item for item in newsd.items()}


@pytest.mark.parametrize("name", CASES)
def test_each_report_stores_its_right_values(newsd, server, name):
    path, case = CASES[name]

    def page(request):
        if request.headers.get("cookie") != case.get("cookie"):
            headers = {"Set-Cookie": case["cookie"], "Location": "/feed"}
            return Answer(status=case["status"], headers=headers)
        content_type = case.get("content_type", "application/xml")
        return Answer(path.read_bytes(), headers={"Content-Type": content_type})

    newsd("watch", "add", *case["watchlist"])
    items = poll(newsd, server.serve("/feed", page))

    assert sorted(items) == sorted(case["titles"])
    for title, at in case.get("published", {}).items():
        assert items[title]["published_at"] == at
    for title, url in case.get("urls", {}).items():
        assert items[title]["url"] == url.format(feed_origin=server.url())


def labelled(label, *items):
    listed = b"".join(b"<item>%s</item>" % item for item in items)
    return b'<?xml version="1.0" encoding="%s"?><rss>%s</rss>' % (label.encode(), listed)


@pytest.mark.parametrize(
    ("label", "sent", "title"),
    [
        ("gb2312", "朱镕基谈股市".encode("gbk"), "朱镕基谈股市"),
        ("x-gbk", "腾讯发债十亿".encode("gbk") + b"\x80", "腾讯发债十亿€"),
        ("big5", "宏碁恒生指數€".encode("cp950"), "宏碁恒生指數€"),
        ("big5", "深水埗地皮招標".encode("big5hkscs"), "深水埗地皮招標"),
        ("Shift_JIS", "㈱髙島屋が①増配".encode("cp932"), "㈱髙島屋が①増配"),
        ("Windows-31J", "㈱髙島屋".encode("cp932"), "㈱髙島屋"),
        (
            "EUC-JP",
            b"\xfc\xe2" + "島屋が増配を発表した".encode("euc_jp") + b"\xad\xa1",
            "髙島屋が増配を発表した①",
        ),
        ("ISO-2022-JP", "トヨタが増配".encode("iso2022_jp") + b"\x1b$B-!\x1b(B", "トヨタが増配①"),
        ("euc-kr", "삼성 똠양꿍 출시".encode("cp949"), "삼성 똠양꿍 출시"),
        ("ks_c_5601-1987", "삼성 똠양꿍".encode("cp949"), "삼성 똠양꿍"),
        ("windows-1251", "Газпром".encode("cp1251"), "Газпром"),
        ("gbk", "腾讯回购".encode(), "腾讯回购"),
    ],
)
def test_a_vendors_characters_are_read(label, sent, title):
    [found] = parse_feed(labelled(label, b"<title>%s</title>" % sent))
    assert found.entry.title == title


@pytest.mark.parametrize("wrapper", [b"%s", b"%s...", b"<![CDATA[%s]]>"])
@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("gbk", "gbk", "腾讯回购股份一百万股"),
        ("big5", "big5", "台積電上修全年資本支出"),
        ("shift_jis", "shift_jis", "トヨタが通期予想を修正"),
        ("euc-jp", "euc_jp", "トヨタが通期予想を修正"),
        ("euc-kr", "euc_kr", "삼성전자가배당을늘린다"),
        ("utf-8", "utf-8", "腾讯回购股份一百万股"),
        ("gbk", "utf-8", "腾讯回购股份一百万股"),
    ],
)
def test_only_the_character_that_was_cut_is_lost(label, codec, text, wrapper):
    whole = text.encode(codec)
    titles = (b"<title>%s</title>" % each for each in (wrapper % whole[:-1], whole))
    cut, intact = (found.entry.title for found in parse_feed(labelled(label, *titles)))
    assert (cut.rstrip("."), intact) == (text[:-1], text)


@pytest.mark.parametrize(
    "written",
    [
        "mar, 14 apr 2026 15:05:00 +0200",
        "Mar, 14 Abr 2026 13:05:00 GMT",
        "martes, 14 de abril de 2026 a las 13:05",
        "mardi 14 avril 2026 à 15h05 +02:00",
        "Dienstag, 14. April 2026 um 15:05 Uhr MESZ",
        "mar., 14 avr. 26 13:05:00 +0000",
        "abril 14, 2026 1:05 p. m.",
        "wt., 14 kwi 2026 15:05:00 +0200",
        "ti, 14 huhtikuuta 2026 16.05 +0300",
        "Sal, 14 NİS 2026 16:05:00 +0300",
        "Вт, 14 апреля 2026 г., 16:05 MSK",
        "2026. ápr. 14. 13:05",
        "星期二, 14 四月 2026 21:05:00 +0800",
        "火, 14 4月 2026 22:05:00 +0900",
        "火, 14 4 2026 22:05:00 JST",
        "2026年4月14日 下午9:05 GMT+8",
        "2026년 4월 14일 (화) 22시 05분 KST",
        "13:05 14 thg 4, 2026",
        "मंगल, 14 अप्रैल 2026 18:35:00 +0530",
        "मंगलवार, १४ अप्रैल २०२६, ६:३५ अपराह्न IST",
        "อ., 14 เม.ย. 2569 20:05:00 +0700",
        "วันอังคารที่ 14 เมษายน พ.ศ. 2569 เวลา 20:05 น. GMT+7",
        "Tue, 14 Apr 2569 20:05:00 +0700",
        "uto, 14 tra 2026 15:05:00 +0200",
    ],
)
def test_a_translated_date_is_read(written):
    assert parse_date(written) == datetime(2026, 4, 14, 13, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    ("written", "language", "month"),
    [
        ("pon, 08 lip 2026 10:00:00 +0200", "", 6),
        ("pon., 06 lip 2026 10:00:00 +0200", "", 7),
        ("čet, 09 srp 2026 10:00:00 +0200", "", 7),
        ("čt, 13 srp 2026 10:00:00 +0200", "", 8),
        ("9. listopada 2026. u 10:00", "", 10),
        ("9 listopada 2026 10:00", "pl", 11),
        ("12 listopada 2026.", "pl-PL", 11),
        ("12. listopadu 2026.", "cs", 11),
        ("9 listopada 2026 10:00", "hr-HR", 10),
        ("9 lipnja 2026 10:00", "", 6),
    ],
)
def test_croatian_months_are_told_from_polish_and_czech(written, language, month):
    feed = rss(f"<item><title>A</title><pubDate>{written}</pubDate></item>")
    feed = feed.replace("<channel>", f"<channel><language>{language}</language>")
    assert parse_feed(feed.encode())[0].entry.published_at.month == month


@pytest.mark.parametrize(("clock", "hour"), [("09:30 ص", 9), ("09:30", 9), ("09:30 م", 21)])
def test_the_arabic_era_is_not_read_as_the_afternoon(clock, hour):
    assert parse_date(f"5 فبراير 2026 م {clock}") == datetime(2026, 2, 5, hour, 30, tzinfo=UTC)


def test_a_feed_with_no_label_is_read_in_its_code_page():
    title = "英伟达下调第三季度出货预期"
    assert parse_feed(rss(title).encode("gbk"))[0].entry.title == title


def test_a_date_that_cannot_be_read_never_passes_for_fresh(newsd, server):
    def send(*dated):
        items = (f"<item><title>{t}</title><pubDate>{at}</pubDate></item>" for t, at in dated)
        url = server.serve("/feed", rss("".join(items)))
        newsd.configure(sources=[{"name": "feed", "kind": "rss", "url": url}])
        newsd.run_once(clock="2026-06-09T12:00:00Z")
        return [request.body for request in server.asked("/hook")]

    newsd("watch", "add", "TSLA", "INTC", "MSFT")
    newsd.configure(destinations=[{"name": "hook", "url": server.serve("/hook", "")}])
    assert not send(("Nvidia files for bankruptcy", "9 Otsaila 2026 11:50"))
    assert "its dates cannot be read" in newsd("status").out
    assert "could not be read" in newsd("why", "Nvidia files").out
    [sent] = send(
        ("Apple files for bankruptcy", "20 Lúnasa 2025 11:50"),
        ("Intel files for bankruptcy", "12/03/2026 11:50"),
        ("Microsoft files for bankruptcy", "3 months ago"),
        ("Tesla files for bankruptcy", "9 Ekaina 2026 11:50"),
    )
    assert b"Tesla files" in sent


@pytest.mark.parametrize("written", ["14 jui 2026", "avril 2026", "mar., 31 févr. 2026", "hier"])
def test_a_doubtful_date_is_not_guessed(written):
    assert parse_date(written) is None


@pytest.mark.parametrize(
    ("written", "zone", "utc"),
    [
        ("2026-07-01 09:30:00", "America/New_York", "07-01 13:30"),
        ("Thu, 01 Jan 2026 09:30:00", "America/New_York", "01-01 14:30"),
        ("Thu, 01 Jan 2026 09:30:00 GMT", "America/New_York", "01-01 09:30"),
        ("Thu, 01 Jan 2026 09:30:00 -0000", "America/New_York", "01-01 09:30"),
        ("Thu, 1 Jan 2026 09:30 Z", "America/New_York", "01-01 09:30"),
        ("Thu, 01 Jan 2026 09:30:00 CST", "Asia/Shanghai", "01-01 01:30"),
        ("2026年1月1日 09:30", "Asia/Tokyo", "01-01 00:30"),
        ("05/02/2026 09:30", "Europe/Paris", "02-05 08:30"),
        ("05/02/2026 09:30", "America/New_York", "05-02 13:30"),
        ("12/03/2026 10:00", "Asia/Kolkata", "03-12 04:30"),
        ("12/03/2026 10:00", "Asia/Singapore", "03-12 02:00"),
        ("12/03/2026 10:00", "America/Sao_Paulo", "03-12 13:00"),
        ("12/03/2026 10:00", "America/Toronto", "12-03 15:00"),
        ("12/03/2026 10:00", "Asia/Manila", "12-03 02:00"),
        ("12/03/2026 10:00", "UTC", "12-03 10:00"),
        ("2026/03/12 10:00", "Asia/Tokyo", "03-12 01:00"),
    ],
)
def test_a_sources_zone_is_for_dates_that_name_none(written, zone, utc):
    assert f"{parse_date(written, ZoneInfo(zone)):%m-%d %H:%M}" == utc


@given(st.text("0123456789 ,.:+-/hmarsé年月日GMT", max_size=40))
def test_any_text_is_a_date_in_utc_or_none(text):
    moment = parse_date(text, ZoneInfo("Asia/Shanghai"))
    assert moment is None or moment.utcoffset() == timedelta()


def test_a_fresh_item_in_new_york_time_is_sent(newsd, server):
    now = datetime.now(ZoneInfo("America/New_York"))
    title, date = "Nvidia files for bankruptcy", f"{now:%a, %d %b %Y %H:%M:%S}"
    url = server.serve(
        "/feed", rss(f"<item><title>{title}</title><pubDate>{date}</pubDate></item>")
    )
    newsd.configure(
        destinations=[{"name": "hook", "kind": "webhook", "url": server.serve("/hook", "")}]
    )
    poll(newsd, url, timezone="America/New_York")
    assert len(server.asked("/hook")) == 1


def test_an_unknown_zone_is_refused(newsd):
    newsd.configure(sources=[{"name": "yahoo", "kind": "yahoo", "timezone": "New York"}])
    assert "timezone: must name a time zone" in newsd("sources", "list", status=2).err


@pytest.mark.parametrize(
    ("fields", "url"),
    [
        ("<link>../story?a=1&amp;b=2</link>", "https://news.example/story?a=1&b=2"),
        ("<link xml:base='/en/' href='story'/>", "https://news.example/en/story"),
        ("<link>story</link><guid>story</guid>", "https://news.example/feeds/story"),
        ("<link>www.other.example/story</link>", "https://www.other.example/story"),
        ("<guid>/story</guid>", "https://news.example/story"),
        ("<guid>story-15</guid>", None),
        ("<link> </link>", None),
        ("<link>javascript:alert(1)</link>", None),
    ],
)
def test_links_are_resolved(fields, url):
    feed = rss(f"<item><title>Nvidia</title>{fields}</item>").encode()
    assert parse_feed(feed, base="https://news.example/feeds/all")[0].entry.url == url


def test_a_link_is_relative_to_where_the_feed_moved_and_takes_no_token(newsd, server):
    server.serve("/new/feed", rss("<item><title>Nvidia</title><link>#top</link></item>"))
    moved = Answer(status=301, headers={"Location": "/new/feed?token=hunter2"})
    assert poll(newsd, server.serve("/old", moved))["Nvidia"]["url"] == server.url("/new/feed#top")


def test_a_relative_link_does_not_store_a_token_in_the_path(newsd, server, monkeypatch):
    monkeypatch.setenv("FEED_TOKEN", "hunter2hunter2")
    server.serve("/*", rss("<item><title>Nvidia</title><link>story</link></item>"))
    [item] = poll(newsd, server.url("/${FEED_TOKEN}/feed")).values()
    assert "hunter2" not in json.dumps(item)


def test_cookies_last_for_one_exchange_and_keep_to_their_path(newsd, server):
    def hop(to, cookie):
        return Answer(status=302, headers={"Location": to, "Set-Cookie": cookie})

    server.serve("/gate/a", hop("/gate/b", 'private="a b"; Path=/gate'))
    server.serve("/gate/b", hop("/feed", "session=a/b==; Path=/; HttpOnly"))
    server.serve("/feed", rss("Nvidia"))
    poll(newsd, server.url("/gate/a"))
    newsd.run_once()
    assert [each.headers.get("cookie") for each in server.requests] == 2 * [
        None,
        'private="a b"',
        "session=a/b==",
    ]


def test_analyze_reads_a_saved_json_feed():
    path, case = CASES["json_feed"]
    assert [each.entry.title for each in read_records(path.read_bytes())] == case["titles"]


def test_a_json_feed_may_lack_titles_and_hold_odd_values():
    items = [
        {"id": 7, "content_html": "<p>Nvidia <b>wins</b></p>", "external_url": "/7"},
        {"id": "https://news.example/8", "title": "Apple", "url": None, "summary": []},
        {"id": "9", "title": "Tesla", "date_modified": "2026-06-09T10:00:00+02:00"},
        None,
    ]
    feed = json.dumps({"version": "https://jsonfeed.org/version/1", "items": items})
    entries = [
        each.entry for each in parse_feed(feed.encode("utf-8-sig"), base="https://news.example")
    ]
    assert [(each.title, each.url) for each in entries] == [
        ("Nvidia wins", "https://news.example/7"),
        ("Apple", "https://news.example/8"),
        ("Tesla", None),
    ]
    assert entries[2].published_at == datetime(2026, 6, 9, 8, tzinfo=UTC)
    with pytest.raises(FormatError, match="not a JSON Feed"):
        parse_feed(b'{"error": "no such feed"}')


@pytest.mark.parametrize("name", ["Le\u00a0Monde", "Tech 👩\u200d💻", "New \U0001fae9"])
def test_a_sources_name_may_have_any_space_or_emoji(newsd, server, name):
    assert poll(newsd, server.serve("/feed", rss("Nvidia")), name=name)["Nvidia"]["source"] == name
    assert "Paused" in newsd("sources", "pause", name.replace("\u00a0", " ")).out


@pytest.mark.parametrize(
    ("name", "cause"), [("a\u202eb", "U+202E (right-to-left override)"), ("a\nb", "line break")]
)
def test_a_refused_name_is_told_its_cause(newsd, name, cause):
    newsd.configure(sources=[{"name": name, "kind": "yahoo"}])
    assert cause in newsd("sources", "list", status=2).err
