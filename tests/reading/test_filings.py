"""Filings, read for what happened."""

from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.core.entry import Entry
from newsd.core.item import Facts, Item
from newsd.core.reading import EventKind, Stage
from newsd.reading.filings import read_filing
from newsd.reading.reader import read_item
from newsd.reading.summaries import lead_sentences
from newsd.sources.sec.latest import ListedFiling
from newsd.sources.sec.news import from_list, with_document
from tests.fakes.edgar import page_of, submission

NOW = datetime(2026, 6, 9, tzinfo=UTC)
ON = "On June 8, 2026, "
QUILL = "Quill Systems, Inc. (the “Company”)"


def item_of(title, summary="", **facts):
    return Item(
        id="1",
        title=title,
        summary=summary,
        source="sec",
        source_kind="sec",
        published_at=NOW,
        first_seen_at=NOW,
        tickers=("QUILL",),
        story_id="1",
        facts=Facts(**facts),
    )


def filed(body, form="8-K", name="Quill Systems Inc"):
    """The item that the SEC source makes of a submission."""
    filing = ListedFiling(form, name, 1, "Filer", "0000000001-26-000001", {}, Entry(title=""))
    listed = from_list(filing, ["QUILL"])
    entry = with_document(filing, listed, body.encode())
    assert entry.key == listed.key
    return item_of(entry.title, entry.summary, **entry.facts.model_dump())


def report(number, *paragraphs, release=()):
    documents = [("8-K", page_of(f"Item {number}", "Departure of Officers", *paragraphs))]
    return filed(submission(*documents, *([("EX-99.1", page_of(*release))] if release else [])))


@pytest.mark.parametrize(
    ("text", "event", "details"),
    [
        (
            f"{ON}John Q. Roe, the Chief Executive Officer of {QUILL}, notified the Board of"
            " Directors of his decision to retire, effective July 1, 2026.",
            "Chief executive leaves",
            "ceo roe",
        ),
        (
            f"{ON}{QUILL} announced that John Roe will step down as President and Chief Executive"
            " Officer. The Board appointed Jane Doe, currently Chief Financial Officer, as Chief"
            " Executive Officer. Ms. Doe has served as Chief Financial Officer since 2019.",
            "Chief executive leaves",
            "ceo roe doe",
        ),
        (
            f"{ON}the Board appointed Jane Doe to serve as the Company’s Executive Vice President"
            " and Chief Financial Officer, reporting to the Chief Executive Officer. Ms. Doe served"
            " as Chief Executive Officer of Norvik Corp. until she resigned in 2024.",
            "New finance chief named",
            "cfo doe",
        ),
        (
            "As previously announced, John Roe will retire as Chief Executive Officer."
            f" {ON}Jane Doe was named Interim Chief Executive Officer of Quill Systems.",
            "Interim chief executive named",
            "ceo doe",
        ),
        (
            f"{ON}the Board terminated the employment of John Roe, the Company’s Chief Executive"
            " Officer, for cause.",
            "Chief executive leaves",
            "ceo roe",
        ),
        (
            f"{ON}Jane Doe resigned from her position as Senior Vice President, Chief Financial"
            " Officer and Treasurer of the Company to pursue other opportunities.",
            "Finance chief leaves",
            "cfo doe",
        ),
        (
            f"{ON}the Company and John Roe agreed that Mr. Roe will no longer serve as CFO.",
            "Finance chief leaves",
            "cfo roe",
        ),
        ("John Roe ceased serving as the Company's CEO.", "Chief executive leaves", "ceo roe"),
        ("The Board named Jane Doe, 52, CFO.", "New finance chief named", "cfo doe"),
        (
            "Jane Doe will succeed John Roe as Chief Executive Officer on July 1, 2026.",
            "New chief executive named",
            "ceo doe roe",
        ),
        (
            "John Roe, who has served as Chief Financial Officer since 2015, will retire in July.",
            "Finance chief leaves",
            "cfo roe",
        ),
    ],
)
def test_a_change_of_chief_is_told_in_the_reading_and_the_title(text, event, details):
    item = report("5.02", text)
    reading = read_filing(item)
    assert (reading.kind, reading.event) == (EventKind.MANAGEMENT, event)
    assert reading.details == tuple(details.split())
    assert reading.is_certain
    assert reading.weight >= 0.6
    assert item.title == f"Quill Systems: {event} (8-K)"


@pytest.mark.parametrize(
    "text",
    [
        f"{ON}the Board elected Jane Doe as a director. Ms. Doe is the former Chief Executive"
        " Officer of Norvik, from which she retired.",
        f"{ON}the Board appointed Jane Doe, Chief Financial Officer of Norvik"
        " Corp., as a director.",
        f"{ON}the Board appointed John Roe, the Company’s Chief Executive Officer, as Chairman.",
        f"{ON}Jane Doe was appointed Chief Executive Officer of Quill Europe.",
        f"{ON}Jane Doe was appointed as Chief Executive Officer, Consumer Products.",
        f"{ON}Jane Doe resigned as Chief Accounting Officer. John Roe, Chief"
        " Financial Officer, will"
        " assume her duties.",
        f"{ON}Jane Doe notified John Roe, Chief Executive Officer, of her"
        " resignation from the Board.",
        f"{ON}Jane Doe informed the Chief Executive Officer that she will"
        " resign as General Counsel.",
        f"{ON}the Committee raised the salary of John Roe, Chief Executive Officer. If Mr. Roe is"
        " terminated as Chief Executive Officer, he will receive severance.",
        f"{ON}the Committee granted an award to John Roe, Chief Executive Officer, which vests upon"
        " his retirement.",
        f"{ON}the Company granted shares to Jane Doe, who was appointed CFO on January 5, 2024.",
        f"{ON}John Roe resigned as Chairman and will continue to serve as Chief Executive Officer.",
        f"{ON}Jane Doe was named President. She was appointed Chief Financial Officer in May 2019.",
        f"{ON}the Board approved a bonus in connection with the appointment of Jane Doe as Deputy"
        " Chief Financial Officer.",
    ],
)
def test_directors_other_officers_and_pay_weigh_little(text):
    reading = read_filing(report("5.02", text))
    assert reading.kind is EventKind.MANAGEMENT
    assert reading.weight < 0.4
    assert not reading.details


def test_a_departure_is_found_under_pages_about_other_things():
    filler = ["The Committee approved awards under the incentive plan for the year."] * 60
    item = report("5.02", *filler, f"{ON}John Roe resigned as Chief Executive Officer.")
    assert read_filing(item).event == "Chief executive leaves"
    assert "resigned" in lead_sentences(item)[0]


MERGER = "entered into an Agreement and Plan of Merger (the “Merger Agreement”)"


@pytest.mark.parametrize(
    ("text", "event", "other"),
    [
        (
            f"{ON}{QUILL} {MERGER} with Norvik Holdings Corp., a Delaware"
            " corporation (“Parent”), and"
            " Falcon Merger Sub, Inc., a wholly owned subsidiary of Parent"
            " (“Merger Sub”). Merger Sub"
            " will merge with and into the Company, with the Company surviving as a wholly owned"
            " subsidiary of Parent.",
            "Agrees to be acquired",
            "norvik",
        ),
        (
            f"{ON}Quill Systems, Inc. (“Quill”) {MERGER} by and among Quill, Falcon"
            " Merger Sub, Inc.,"
            " a wholly owned subsidiary of Quill (“Merger Sub”), and Norvik Labs, Inc. (the"
            " “Company”). Merger Sub will be merged with and into the Company.",
            "Agrees to an acquisition",
            "norvik labs",
        ),
        (
            f"{ON}{QUILL} {MERGER} with Falcon Parent, LLC (“Parent”) and Falcon Merger Sub, Inc."
            " Merger Sub will merge with and into the Company, which will become a subsidiary of"
            " Parent. Parent is an affiliate of Tarn Ridge, L.P.",
            "Agrees to be acquired",
            "tarn ridge",
        ),
        (
            f"{ON}{QUILL} entered into an Asset Purchase Agreement with Norvik"
            " Corp. (“Buyer”), under"
            " which the Company agreed to sell its printer business.",
            "Agrees to sell a business",
            "norvik",
        ),
    ],
)
def test_a_merger_agreement_says_who_buys_whom(text, event, other):
    reading = read_filing(report("1.01", text))
    assert (reading.kind, reading.event) == (EventKind.DEAL, event)
    assert reading.details == tuple(other.split())


def test_a_deals_terms_come_from_its_press_release():
    release = [
        "Norvik to Acquire Quill Systems for $4.2 Billion",
        "Norvik today announced that it will acquire Quill for $52.00 per share in cash.",
    ]
    reading = read_filing(report("1.01", f"{ON}{QUILL} {MERGER} with Norvik.", release=release))
    assert (reading.event, reading.details) == ("Agrees to be acquired", ("norvik",))
    assert {f.name: f.value for f in reading.figures} == {
        "deal_value": 4.2e9,
        "price_per_share": 52,
    }


@pytest.mark.parametrize(
    "text",
    [
        f"{ON}{QUILL} entered into a Credit Agreement with Norvik Bank. It may be used to fund the"
        " merger under the Agreement and Plan of Merger.",
        f"{ON}{QUILL} entered into a Stock Purchase Agreement with certain"
        " investors, under which it"
        " agreed to sell 1,000,000 shares in a private placement.",
    ],
)
def test_raising_money_is_no_deal(text):
    reading = read_filing(report("1.01", text))
    assert reading.kind is not EventKind.DEAL
    assert reading.weight < 0.6


def wordings():
    """Rows of item, event and text. An event of "-" is any that does not alert."""
    lines = Path(__file__).with_name("filing_wordings.txt").read_text("utf-8").splitlines()
    return [tuple(line.split(" | ")) for line in lines if line and not line.startswith("#")]


@pytest.mark.parametrize(("number", "event", "text"), wordings())
def test_a_filing_gets_a_true_name_or_none(number, event, text):
    item = report(number, text.format(on=ON, quill=QUILL, merger=MERGER))
    reading = read_item(item, {"QUILL": "Quill Systems"})[0].reading
    if event == "-":
        assert reading.weight < 0.4
    else:
        assert reading.event == event


def test_an_abandoned_merger_is_undone():
    text = f"{ON}{QUILL} and Norvik Corp. agreed to terminate the Agreement and Plan of Merger."
    reading = read_filing(report("1.02", text))
    assert (reading.kind, reading.stage) == (EventKind.DEAL, Stage.UNDONE)
    amended = read_filing(item_of("Quill files 8-K/A", text, form="8-K/A", form_items=("1.02",)))
    assert (amended.event, amended.stage) == ("Deal abandoned (amended)", Stage.UNDONE)


@pytest.mark.parametrize(
    ("headline", "kind", "period"),
    [
        ("Quill Reports Second Quarter 2026 Results", EventKind.RESULTS, "Q2"),
        ("Quill Reports Fourth Quarter and Full Year Results", EventKind.RESULTS, "Q4"),
        ("Quill Reports First Quarter Results and Record Production", EventKind.RESULTS, "Q1"),
        ("Quill Announces Q3 Results, Raises Full-Year Guidance", EventKind.RESULTS, "Q3"),
        ("Quill Announces Second Quarter Production and Deliveries", EventKind.OTHER, None),
        ("Quill Reports July 2026 Results", EventKind.OTHER, None),
        ("Quill Announces Preliminary Second Quarter Results", EventKind.GUIDANCE, None),
        ("Quill Updates Full-Year Outlook", EventKind.GUIDANCE, None),
        ("Quill Announces Date of Second Quarter Results", EventKind.OTHER, None),
    ],
)
def test_only_results_are_results(headline, kind, period):
    reading = read_filing(report("2.02", "See the exhibit.", release=[headline, "It went well."]))
    assert (reading.kind, reading.period) == (kind, period)


def test_guidance_is_found_at_the_end_of_a_long_release():
    release = [
        "Quill Reports Second Quarter Results",
        "Quill today reported revenue of $4.6 billion and diluted EPS of $1.32.",
        *["The company opened offices and won awards in many places around the world."] * 120,
        "Third Quarter Outlook",
        "Revenue of $4.2 billion to $4.4 billion",
    ]
    figures = read_filing(report("2.02", "See the exhibit.", release=release)).figures
    assert [(f.name, f.value, f.period) for f in figures] == [
        ("revenue", 4.6e9, "Q2"),
        ("eps", 1.32, "Q2"),
        ("revenue_guidance", 4.2e9, "Q3"),
    ]


def test_a_6k_is_results_only_by_its_headline():
    results = read_filing(item_of("Quill Reports First Half Results (6-K)", form="6-K"))
    assert (results.kind, results.period, results.is_certain) == (EventKind.RESULTS, "H1", True)
    for title in ("Quill Opens a Plant (6-K)", "Quill to Report First Half Results (6-K)"):
        other = read_filing(item_of(title, form="6-K"))
        assert (other.kind, other.event, other.is_certain) == (EventKind.OTHER, None, False)


@pytest.mark.parametrize(
    ("facts", "kind", "alerts"),
    [
        ({"form": "8-K", "form_items": ("1.03", "2.04", "9.01")}, EventKind.CAPITAL, True),
        ({"form": "8-K/A", "form_items": ("1.05",)}, EventKind.INCIDENT, True),
        ({"form": "8-K", "form_items": ("2.02", "9.01")}, EventKind.RESULTS, True),
        ({"form": "8-K/A", "form_items": ("2.02",)}, EventKind.RESULTS, False),
        ({"form": "8-K", "form_items": ("5.07",)}, EventKind.OTHER, False),
        ({"form": "10-Q"}, EventKind.OTHER, False),
        ({"form": "SCHEDULE 13D", "figures": {"stake_percent": 7}}, EventKind.ACTIVIST, True),
        ({"form": "SCHEDULE 13D/A"}, EventKind.ACTIVIST, False),
        ({"form": "4", "figures": {"value_usd": 2e6}}, EventKind.INSIDER, False),
        ({"form": "X-17A-5"}, EventKind.OTHER, False),
    ],
)
def test_a_filing_known_only_from_the_list(facts, kind, alerts):
    reading = read_filing(item_of("Quill files a form", **facts))
    assert (reading.ticker, reading.kind, reading.weight >= 0.6) == ("QUILL", kind, alerts)


def test_an_insiders_purchase_outweighs_a_sale():
    bought, sold = (
        read_filing(item_of(f"Quill CEO {did} shares", form="4", figures={"value_usd": 2e6}))
        for did in ("bought", "sold")
    )
    assert bought.weight > 0.5 > sold.weight


def test_news_is_no_filing():
    assert read_filing(item_of("Quill files for bankruptcy")) is None


_WORDS = ("Chief Executive Officer", "resigned as", MERGER, "merge with and into", "A. ", ", ", "(")


@given(st.lists(st.sampled_from(_WORDS) | st.text(max_size=6)).map(" ".join))
def test_any_text_is_read(text):
    reading = read_filing(item_of(text, text, form="8-K", form_items=("1.01", "2.02", "5.02")))
    assert 0 < reading.weight < 1


def test_the_captured_earnings_release(shared):
    body = (shared / "samples/sec/8k_ADBE_0000796343-23-000044.txt").read_text()
    reading = read_filing(filed(body, name="ADOBE INC."))
    assert (reading.kind, reading.period) == (EventKind.RESULTS, "Q1")
    assert {(f.name, f.period): (f.value, f.high) for f in reading.figures} == {
        ("revenue", "Q1"): (4.66e9, None),
        ("eps_gaap", "Q1"): (2.71, None),
        ("eps_adjusted", "Q1"): (3.80, None),
        ("profit", "Q1"): (1.25e9, None),
        ("profit_adjusted", "Q1"): (1.75e9, None),
        ("eps_gaap_guidance", "FY"): (10.85, 11.15),
        ("eps_adjusted_guidance", "FY"): (15.30, 15.60),
        ("revenue_guidance", "Q2"): (4.75e9, 4.78e9),
        ("eps_gaap_guidance", "Q2"): (2.65, 2.70),
        ("eps_adjusted_guidance", "Q2"): (3.75, 3.80),
    }


def test_the_captured_pay_plan(shared):
    body = (shared / "samples/sec/8k_NVDA_0001045810-26-000024.txt").read_text()
    assert read_filing(filed(body, name="NVIDIA CORP")).event == "Sets executive pay"
