"""Press wires, their ticker tags and the adverts among their releases."""

import pytest

from newsd.sources.adverts import LAW_FIRM_ADVERT, is_law_firm_advert
from tests.fakes.feeds import rss, story
from tests.fakes.server import Answer, in_turn


def tagged(title, *tags):
    domain = "https://wire.example/rss/stock"
    categories = "".join(f'<category domain="{domain}">{tag}</category>' for tag in tags)
    return story(title).replace("</item>", f"{categories}</item>")


def poll(newsd, server, page, watchlist):
    source = {"name": "wire", "kind": "press_release", "url": server.serve("/wire", page)}
    newsd.configure(watchlist=watchlist, sources=[{**source, "requests_per_s": 1000}])
    newsd.run_once()
    return {item["title"]: item["tickers"] for item in newsd.items()}


def test_a_tag_counts_only_on_its_own_exchange(newsd, server):
    feed = rss(
        tagged("A dividend is declared", "TSX:T"),
        tagged("A mine is opened", "Oslo:NHY", "Other OTC:ZZZQF"),
        tagged("A buyback is enlarged", "NYSE:BRK.B", "Nasdaq:UNWD", "nonsense"),
    )
    assert poll(newsd, server, feed, ["T", "NHY.OL", "ZZZQF", "BRK.B"]) == {
        "A mine is opened": ["NHY.OL", "ZZZQF"],
        "A buyback is enlarged": ["BRK.B"],
    }
    assert "Bot/" in server.requests[0].headers["user-agent"]


def test_an_advert_is_kept_only_with_the_reason_for_its_silence(newsd, server):
    advert = tagged("Nvidia Investors With Losses Are Urged to Contact Us", "Nasdaq:NVDA")
    assert poll(newsd, server, rss(advert), ["NVDA"]) == {}
    assert newsd.sql("select note from items") == [(LAW_FIRM_ADVERT,)]


def test_a_stray_404_is_tried_again_at_once(newsd, server):
    assert poll(newsd, server, in_turn(Answer(status=404), rss("Nvidia opens a lab")), ["NVDA"])


@pytest.mark.parametrize(
    "text",
    [
        "SHAREHOLDER ALERT: Smith & Jones Investigates Acme Corp",
        "ACME DEADLINE: Trusted Investor Counsel Encourages Acme Investors to Secure Counsel",
        "Smith Jones LLP Announces Investigation of Acme Corp",
        "Acme Investors Have Opportunity to Lead Acme Securities Fraud Lawsuit",
        "Smith & Jones Reminds Acme Stockholders of a Pending Class Action",
        "Class Action Filed Against Acme - June 9 Lead Plaintiff Deadline",
        "Is Acme's Sale Fair?|Smith LLC, a law firm, is investigating whether it is fair.",
        "Acme Sued for Securities Fraud|If you suffered a loss on Acme shares, contact us.",
        "Lost Money on Acme?|The Smith Law Firm is investigating claims on behalf of investors.",
    ],
)
def test_adverts(text):
    assert is_law_firm_advert(*text.split("|"))


@pytest.mark.parametrize(
    "text",
    [
        "Acme Settles Securities Class Action for $90 Million|Smith LLP acted for investors.",
        "Acme Announces Audit Committee Investigation|It has retained Smith & Jones LLP.",
        "Acme Discloses SEC Investigation|Smith LLP resigned as its auditor.",
        "Acme Reminds Shareholders to Vote for the Merger|Smith LLP is its counsel.",
        "ACME Stock Alert: Acme Loses a Patent Lawsuit",
        "Law firm brings a $7 billion lawsuit against Acme",
        "Justice Department Files Antitrust Lawsuit Against Acme",
        "Acme sued by shareholders in a class action over its accounts",
        "Acme to Acquire Widget|Smith & Jones LLP is serving as legal counsel.",
        "Acme Announces Rights Offering|Holders may ask the agent about the offer.",
        "Acme Mails Letter to Shareholders Regarding Their Rights in the Spin-Off",
        "Acme Announces Positive Results for Investigational Drug|Smith LLP advised on it. "
        "Acme invites investors to a call.",
    ],
)
def test_legal_news_is_not_an_advert(text):
    assert not is_law_firm_advert(*text.split("|"))


@pytest.mark.parametrize(
    ("capture", "watchlist", "found"),
    [
        ("globenewswire/public_companies_2026-10-05.xml", "PGC DSV NHYDY", ["NHYDY", "PGC"]),
        ("globenewswire/public_companies_2026-10-05.xml", "DSV.TO MBWS.PA", ["DSV.TO", "MBWS.PA"]),
        ("prnewswire/news_releases_2026-10-05.xml", "PZZA INV", []),
        ("businesswire/mrss_all_news_2026-10-05.xml", "MX SCHW NAGE", ["MX", "NAGE", "SCHW"]),
    ],
)
def test_the_captured_wires(newsd, server, shared, capture, watchlist, found):
    items = poll(newsd, server, (shared / "samples" / capture).read_bytes(), watchlist.split())
    assert sorted(ticker for tickers in items.values() for ticker in tickers) == found
