"""Filings, told in words."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.core.entry import Entry
from newsd.core.errors import FormatError
from newsd.sources.sec.latest import ListedFiling
from newsd.sources.sec.news import from_list, with_document
from newsd.sources.sec.ownership import insider_summary
from tests.fakes.edgar import form_4, page_of, submission


def told(form, body, name="Acme Corp"):
    filing = ListedFiling(form, name, 1, "Filer", "0000000001-26-000001", {}, Entry(title=""))
    body = body.encode() if isinstance(body, str) else body
    return with_document(filing, from_list(filing, ["ACME"]), body)


def xml(form, document):
    return submission((form, f"<XML>\n{document}\n</XML>"))


LEAD = "BOSTON, June 9, 2026 -- Acme Corp (NYSE: ACME) today announced a thing of some length."


@pytest.mark.parametrize(
    ("top", "headline"),
    [
        (["Exhibit 99.1", "Contact: Jo", "617-555-0100", "Acme Names a CEO"], "Acme Names a CEO"),
        (["NEWS RELEASE", "ACME ANNOUNCES", "SALE OF UNIT"], "ACME ANNOUNCES SALE OF UNIT"),
        (["Acme Corp", "FDA Approves Widgetol"], "Acme: FDA Approves Widgetol"),
        (["Acme Trial of Widgetol Misses Goal"], "Acme Trial of Widgetol Misses Goal"),
    ],
)
def test_the_headline_is_found_under_the_letterhead(top, headline):
    release = page_of(*top, LEAD, "Forward-Looking Statements", "We may go bankrupt.")
    entry = told("8-K", submission(("8-K", ""), ("EX-10.1", "A lease"), ("EX-99.01", release)))
    assert entry.title == f"{headline} (8-K)"
    assert entry.summary.endswith(LEAD)


def test_an_8k_keeps_what_its_items_say_without_their_captions():
    body = page_of(
        "<ix:header>hidden</ix:header>Cover page",
        "Item&#160;5.02",
        "Departure of Directors or Certain Officers",
        "The chief executive <b>resigned</b> today.",
        "Item 9.01 Financial Statements and Exhibits.",
        "104 Cover Page Interactive Data File",
    )
    entry = told("8-K", submission(("8-K", body)))
    assert entry.facts.form_items == ("5.02", "9.01")
    assert entry.summary.endswith("exhibits. The chief executive resigned today.")
    assert "Departure" not in entry.summary


def test_a_6k_without_an_exhibit_is_read_from_below_its_cover():
    body = page_of("Acme files reports under", "Form 20-F X Form 40-F", "Acme Reports Sales", LEAD)
    assert told("6-K", submission(("6-K", body))).title == "Acme Reports Sales (6-K)"


def test_a_release_in_plain_text_that_was_cut_short():
    whole = submission(("8-K", ""), ("EX-99", f"Acme Reports\n  a Loss\n\n{LEAD}"))
    assert told("8-K", whole[: whole.rindex("</TEXT>")]).title == "Acme Reports a Loss (8-K)"


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (
            form_4(("M", 9000, 1), ("S", 1000, 10), ("S", 3000, 20), owners=("Doe Jane", "Trust")),
            "Doe Jane and 1 other sold 4,000 shares at $17.50 ($70,000)",
        ),
        (form_4(("P", 2e6, 0.75)), "Doe Jane bought 2,000,000 shares at $0.75 ($1.5 million)"),
        (form_4(("S", 10, "")), "Doe Jane sold 10 shares"),
        (form_4(("A", 10, 0)), "Doe Jane was awarded 10 shares"),
        (form_4(), "Doe Jane reports holdings"),
    ],
)
def test_form_4_says_who_did_what(document, words):
    assert told("4", xml("4", document)).title == f"Acme director {words} (Form 4)"


@pytest.mark.parametrize(
    ("extra", "planned"),
    [
        ("<aff10b5One>1</aff10b5One>", True),
        ("<aff10b5One>false</aff10b5One>", False),
        ("<footnote>Sold under a Rule 10b5-1 plan.</footnote>", True),
        ("<footnote>Not made under a Rule 10b5-1 plan.</footnote>", False),
    ],
)
def test_form_4_says_whether_the_trade_was_planned(extra, planned):
    entry = told("4", xml("4", form_4(("S", 10, 5), extra=extra)))
    assert ("planned" in entry.title) == planned == bool(entry.facts.figures["planned"])


@given(st.lists(st.tuples(st.integers(1, 10**7), st.integers(1, 5000)), min_size=1, max_size=8))
def test_a_split_sale_adds_up_and_other_rows_do_not_count(lots):
    rows = [("F", 10**9, 9), *(("S", shares, price) for shares, price in lots)]
    figures = insider_summary(form_4(*rows).encode(), "Acme").figures
    assert figures["shares"] == sum(shares for shares, _ in lots)
    assert figures["value_usd"] == sum(shares * price for shares, price in lots)


def test_holders_of_the_same_shares_are_not_added_up():
    people = "".join(
        f"<p><reportingPersonName>{name}</reportingPersonName><classPercent>{stake}</classPercent></p>"
        for name, stake in (("Fund LP", "6.5"), ("Its Founder", "7.0%"))
    )
    entry = told("SC 13G", xml("SC 13G", f"<edgarSubmission xmlns='x'>{people}</edgarSubmission>"))
    assert entry.title == "Fund LP and 1 other report a stake of 7% in Acme (Schedule 13G)"


_PIECES = [
    "<DOCUMENT>",
    "<TYPE>8-K\n",
    "<TYPE>EX-99\n",
    "<TEXT>",
    "<p>",
    "<![x]>",
    "Item 1.03",
    ". ",
]


@given(
    st.sampled_from(["8-K", "6-K", "4", "SCHEDULE 13D", "424B5"]),
    st.lists(st.sampled_from([*_PIECES, form_4(("S", "nan", "1e999"))]) | st.text(max_size=8)),
)
def test_any_document_is_read_or_refused(form, pieces):
    with suppress(FormatError):
        assert told(form, "<DOCUMENT>" + "".join(pieces)).title


@pytest.mark.parametrize(
    ("capture", "form", "in_title", "in_summary"),
    [
        ("8k_ADBE_0000796343-23-000044.txt", "8-K", "Record Revenue in Q1", "$4.66 billion"),
        ("8k_NVDA_0001045810-26-000024.txt", "8-K", "their pay", "Variable Compensation Plan"),
        ("form4_AIR_0001127602-25-001055.txt", "4", "sold 1,500 shares at $66.90", "37,565"),
        ("form4_SNOW.xml", "4", "sold 200,000 shares at $151.76 ($30.4 million)", "cites no"),
        ("form4_374Water.xml", "4", "was awarded 757,756 shares", "No market trade"),
        ("schedule13d.xml", "SCHEDULE 13D", "a stake of 9.9%", "prospects. On December 31st"),
        ("schedule13g_a_X0202.xml", "SCHEDULE 13G/A", "1 other report a stake of 22.2%", "Pentw"),
    ],
)
def test_the_captured_filings(shared, capture, form, in_title, in_summary):
    text = (shared / "samples/sec" / capture).read_text()
    entry = told(form, xml(form, text) if capture.endswith(".xml") else text)
    assert in_title in entry.title
    assert in_summary in entry.summary


def trade(count, price, note="", security="Common Stock", remarks=""):
    row = (
        f"<nonDerivativeTransaction><securityTitle><value>{security}</value></securityTitle>"
        f"<transactionCode>P</transactionCode><transactionShares>{count}</transactionShares>"
        f"<transactionPricePerShare><value>{price}</value><footnoteId id='F1'/>"
        "</transactionPricePerShare></nonDerivativeTransaction>"
    )
    notes = f"<footnote id='F1'>{note}</footnote><remarks>{remarks}</remarks>"
    return told("4", xml("4", form_4(extra=row + notes)))


@pytest.mark.parametrize(
    "row",
    [
        (80_000, 4, "Price per ADR; one represents eight shares.", "Ordinary Shares"),
        (80_000, 4, "", "Class A Ordinary Shares", "Prices are per American depository share."),
        (80_000, 4, "", "Ordinary Shares, represented by ADSs"),
        (80_000, 4, "Reports the number of ordinary shares.", "American Depositary Shares"),
        (80_000, 400, "The price is in pence."),
        (80_000, 400, "In New Israeli Shekels (NIS), not converted to U.S. dollars."),
        (80_000, 400, "Bought at C$400."),
        (500_000, 98.5, "", "6.5% Senior Notes due 2031"),
        (500_000, 985, "Per $1,000 of face value.", "Series B"),
        (40_000, 250_000),
        (5000, 5000, "", "Simple Agreement for Future Equity"),
        (80_000, 4, "The price is per A.D.S."),
        (500_000, 100, "", "7% Senior Secured PIK Toggle due 2030"),
        (5000, 5000, "The aggregate purchase price."),
        (1000, 415, "At prices ranging from $4.10 to $4.20."),
        (9e9, 9000),
    ],
)
def test_a_price_that_may_not_be_dollars_a_share_gives_no_total(row):
    entry = trade(*row)
    assert "bought" in entry.title and "$" not in entry.title + entry.summary
    assert "No total is given, as" in entry.summary
    assert entry.facts.figures.keys() == {"shares", "planned"}


@pytest.mark.parametrize(
    "row",
    [
        (1000, 4, "Each ADS represents 4,000 ordinary shares.", "American Depositary Shares"),
        (1000, 4, "Paid in euros, and converted into U.S. dollars at that day's rate."),
        (1000, 4, "A weighted average of prices ranging from $3.90 to $4.10."),
        (1000, 4, "For an aggregate purchase price of $4,000."),
        (1000, 4, "", "Common Stock (on conversion of notes)"),
        (100, 100),
        (200, 700_000, "", "Class A Common Stock"),
    ],
)
def test_a_sound_price_keeps_its_total(row):
    assert trade(*row).facts.figures["value_usd"] == row[0] * row[1]


def test_a_trade_filed_as_a_value_is_not_taken_for_no_trade():
    row = (
        "<derivativeTransaction><securityTitle>Convertible Note</securityTitle>"
        "<transactionCode>P</transactionCode><transactionTotalValue>50000</transactionTotalValue>"
        "</derivativeTransaction>"
    )
    assert "bought 50,000 in Convertible Note" in told("4", xml("4", form_4(extra=row))).title
