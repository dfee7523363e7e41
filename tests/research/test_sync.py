"""Fetching facts from SEC, by hand and when a report arrives."""

import json
from datetime import UTC, datetime

import pytest

from newsd.evaluation.ask.companies import COMPANIES, annual_report, companyfacts
from tests.fakes.edgar import Edgar
from tests.fakes.server import Answer

KESTREL, CIK = COMPANIES["KSTL"], 9_900_000
FACTS = f"/facts/CIK{CIK:010d}.json"


@pytest.fixture
def edgar(newsd, server):
    fake = Edgar(server)
    server.serve(FACTS, companyfacts(KESTREL))
    listed = {"0": {"cik_str": CIK, "ticker": "KSTL", "title": KESTREL.name}}
    server.serve("/files/company_tickers.json", listed)
    recent = {
        "form": ["8-K", "10-K"],
        "accessionNumber": ["0009900000-25-000002", "0009900000-25-000001"],
        "filingDate": ["2025-12-01", "2025-11-11"],
        "primaryDocument": ["news.htm", "annual.htm"],
    }
    server.serve("/filings/*", {"filings": {"recent": recent}})
    server.serve(f"/archive/{CIK}/000990000025000001/annual.htm", annual_report(KESTREL))
    addresses = {
        "url": server.url("/facts/CIK{cik}.json"),
        "filings_url": server.url("/filings/{cik}"),
        "archive_url": server.url("/archive"),
    }
    newsd.configure(
        watchlist=["KSTL"],
        contact="Ada ada@example.com",
        sources=[{"name": "sec", "kind": "sec", "url": fake.url, "requests_per_s": 500}],
        facts=addresses,
    )
    return fake


def test_sync_finds_the_company_and_fetches_its_text_once(newsd, server, edgar):
    assert newsd("facts", "sync", "--json").json()[0]["passages"] > 0
    assert server.asked(FACTS)[0].headers["user-agent"] == "Ada ada@example.com"
    cited = newsd("ask", "What are Kestrel's supply risks?", "--json").json()["citations"][0]
    assert cited["url"].endswith("annual.htm")
    newsd("facts", "sync", "KSTL")
    assert len(server.asked("/archive/*")) == 1


def test_sync_says_why_it_cannot(newsd, server, edgar):
    assert "lists no company" in newsd("facts", "sync", "ZZZZ", status=1).err
    server.serve(FACTS, Answer(status=404))
    assert "no XBRL facts" in newsd("facts", "sync", "KSTL", status=1).err
    server.serve(FACTS, "<html>Your Request Originates from an Undeclared Automated Tool</html>")
    assert "check `contact`" in newsd("facts", "sync", status=1).err
    newsd.configure(contact=None)
    assert "contact" in newsd("facts", "sync", status=2).err


def test_a_report_is_followed_until_its_facts_appear(newsd, server, edgar):
    def downloads_by(time):
        newsd.run_once(clock=f"2026-08-11T{time}:00Z")
        return len(server.asked(FACTS))

    assert (downloads_by("13:00"), downloads_by("14:00")) == (1, 1)
    edgar.file("10-Q", (KESTREL.name, CIK), at=datetime(2026, 8, 11, 14, 30, tzinfo=UTC))
    assert (downloads_by("14:31"), downloads_by("14:40")) == (2, 2)

    later = json.loads(companyfacts(KESTREL))
    quarter = {"start": "2026-03-29", "end": "2026-06-27", "fy": 2026, "fp": "Q3", "form": "10-Q"}
    rows = [{**quarter, "val": 5e9, "filed": "2026-08-11"}]
    later["facts"]["us-gaap"]["Revenues"] = {"units": {"USD": rows}}
    server.serve(FACTS, later)
    assert (downloads_by("15:40"), downloads_by("18:00")) == (3, 3)
    assert newsd("ask", "Kestrel's revenue last quarter", "--json").json()["value"] == 5e9
