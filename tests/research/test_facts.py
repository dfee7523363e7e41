"""Reading filings, and finding the right figure among their traps."""

import json
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsd.core.errors import InputError
from newsd.evaluation.ask.companies import COMPANIES, InventedCompany, annual_report, companyfacts
from newsd.research.facts.fiscal import Period, fiscal_years
from newsd.research.facts.loading import financials_of, read_report
from newsd.research.facts.metrics import metrics
from newsd.store import facts
from newsd.store.engine.database import Database
from newsd.store.facts import Filer

KESTREL = COMPANIES["KSTL"]


def books_from(data):
    found = read_report(data).facts
    years = fiscal_years(found)
    filer = Filer(ticker="X", cik=1, name="X", currency="USD", last_filed=date.max, years=years)
    return financials_of(filer, found)


def value(books, metric, *period):
    figure = books.figure(metrics()[metric], Period.of(*period))
    return figure and figure.value


def row(start, end, val, filed, form="10-K", fy=None, fp="FY"):
    fy = fy or int(end[:4])
    return {
        "start": start,
        "end": end,
        "val": val,
        "filed": filed,
        "form": form,
        "fy": fy,
        "fp": fp,
    }


def file_of(**concepts):
    tagged = {name: {"units": {"USD": rows}} for name, rows in concepts.items()}
    return json.dumps(
        {"cik": "0000000007", "entityName": "X", "facts": {"us-gaap": tagged}}
    ).encode()


def inline(*tags):
    return f"""<html><body><ix:header>
    <context id="y"><startDate>2024-01-01</startDate><endDate>2024-12-31</endDate></context>
    <context id="s"><segment><xbrldi:explicitMember>x:CloudMember</xbrldi:explicitMember></segment>
    <startDate>2024-01-01</startDate><endDate>2024-12-31</endDate></context>
    <unit id="u"><measure>iso4217:USD</measure></unit>
    <ix:nonNumeric contextRef="y" name="dei:DocumentType">10-K</ix:nonNumeric>
    </ix:header>{"".join(tags)}</body></html>""".encode()


def number(shown, more="", context="y"):
    attributes = f'name="us-gaap:Revenues" contextRef="{context}" unitRef="u" {more}'
    return f"<ix:nonFraction {attributes}>{shown}</ix:nonFraction>"


@settings(max_examples=12)
@given(month=st.integers(1, 12), in_weeks=st.booleans(), named_for_start=st.booleans())
def test_every_quarter_is_found_whatever_the_fiscal_calendar(month, in_weeks, named_for_start):
    company = InventedCompany("KSTL", "X", "X", month, in_weeks, named_for_start and month < 12)
    books = books_from(companyfacts(company))
    for year in (2021, 2024):
        for first, last in ((1, 1), (2, 2), (3, 3), (4, 4), (1, 2), (3, 4), (1, 3), (1, 4)):
            for metric, figure in (("revenue",) * 2, ("capex",) * 2, ("inventory",) * 2):
                expected = company.truth(figure, year, first, last)
                assert value(books, metric, year, first, last) == expected


def test_a_restatement_is_unknown_until_it_is_filed():
    books = books_from(companyfacts(KESTREL))
    amended = KESTREL.end_of(2022, 4) + timedelta(days=110)
    before = replace(books, known_on=amended - timedelta(days=1))
    assert value(before, "net_income", 2022) == KESTREL.truth("net", 2022, as_first_filed=True)
    assert value(replace(books, known_on=amended), "net_income", 2022) == KESTREL.truth("net", 2022)
    assert value(before, "net_income", 2023) is None


def test_a_fourth_quarter_does_not_absorb_a_restatement_of_the_whole_year():
    books = books_from(
        file_of(
            Revenues=[
                row("2023-01-01", "2023-09-30", 75, "2023-11-01", "10-Q", fp="Q3"),
                row("2023-01-01", "2023-12-31", 100, "2024-02-01"),
                row("2023-01-01", "2023-12-31", 60, "2025-02-01", fy=2024),
                row("2024-01-01", "2024-12-31", 70, "2025-02-01"),
            ]
        )
    )
    assert (value(books, "revenue", 2023), value(books, "revenue", 2023, 4, 4)) == (60, 25)


def test_one_mistyped_year_does_not_rename_the_calendar():
    rows = [
        row(f"{year - 1}-07-01", f"{year}-06-30", year, f"{year}-08-20", fy=named)
        for year, named in ((2022, 2022), (2023, 2023), (2024, 2023))
    ]
    books = books_from(file_of(Revenues=rows))
    assert [value(books, "revenue", year) for year in (2023, 2024)] == [2023, 2024]


def test_twelve_months_in_a_quarterly_report_are_not_a_fiscal_year():
    rows = [
        row("2023-01-01", "2023-12-31", 100, "2024-02-01"),
        row("2024-01-01", "2024-03-31", 30, "2024-05-01", "10-Q", fp="Q1"),
        row("2023-04-01", "2024-03-31", 110, "2024-05-01", "10-Q", fp="Q1"),
    ]
    books = books_from(file_of(Revenues=rows))
    assert [value(books, "revenue", year) for year in (2023, 2024)] == [100, None]


def test_a_part_of_revenue_repeated_later_does_not_replace_the_total():
    year = "2023-01-01", "2023-12-31"
    part = [row(*year, 80, "2024-02-01"), row(*year, 80, "2025-02-01")]
    data = file_of(
        Revenues=[row(*year, 100, "2024-02-01")],
        RevenueFromContractWithCustomerExcludingAssessedTax=part,
    )
    assert value(books_from(data), "revenue", 2023) == 100


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ([number("1,234.5", 'scale="6" decimals="-5"')], 1_234_500_000),
        ([number("12", 'scale="3" sign="-"')], -12_000),
        ([number("1.234,5", 'format="ixt:num-comma-decimal"')], 1234.5),
        ([number("—", 'format="ixt:fixed-zero" scale="6"')], 0),
        ([number("two", 'format="ixt-sec:numwordsen" scale="9"')], 2e9),
        ([number("<b>4</b>2")], 42),
        (
            [number("1,234", 'scale="6" decimals="-6"'), number("1.2", 'scale="9" decimals="-8"')],
            1234e6,
        ),
        ([number("90"), number("40", context="s")], 90),
    ],
)
def test_inline_numbers(tags, expected):
    assert value(books_from(inline(*tags)), "revenue", 2024) == expected


def test_prose_is_filed_under_its_item_and_not_under_the_table_of_contents():
    report = read_report(annual_report(KESTREL))
    sections = {passage.text.split()[1]: passage.section for passage in report.passages}
    assert sections["tariffs"] == "Item 1A. Risk Factors"
    assert sections["former"] == "Item 3. Legal Proceedings"
    assert not any("iso4217" in passage.text for passage in report.passages)
    assert report.passages[0].filed == KESTREL.end_of(2025, 4) + timedelta(days=45)


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.floats()
    | st.integers()
    | st.dates().map(str)
    | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2)
    ),
    max_leaves=3,
)


@given(st.dictionaries(st.sampled_from(["start", "end", "val", "filed", "fy", "fp", "form"]), JSON))
def test_a_damaged_fact_never_takes_the_others_with_it(damage):
    good = row("2023-01-01", "2023-12-31", 100, "2024-02-01")
    books = books_from(file_of(Revenues=[good], Other=[good | damage]))
    assert books.facts_of("Revenues")[0].value == 100


@given(shown=st.text(max_size=8), scale=st.text("0123456789-e", max_size=4))
def test_any_inline_number_is_read_or_counted_as_unreadable(shown, scale):
    try:
        report = read_report(
            inline(number(shown.replace("<", "").replace("\0", ""), f'scale="{scale}"'))
        )
    except InputError as error:
        assert "no readable facts" in str(error)
    else:
        assert len(report.facts) == 1


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"ticker,revenue", "neither companyfacts"),
        (companyfacts(KESTREL)[:5000], "cut short"),
        (annual_report(KESTREL)[:-30], "cut short"),
        (b'{"cik": 1, "filings": {}}', "not a companyfacts file"),
        (b'{"facts": {}}', "no readable facts"),
        (b"[" * 100_000, "nested too deeply"),
        (b"<html><body>Request Rate Threshold Exceeded</body></html>", "no inline-XBRL facts"),
        (b"<ix:nonNumeric>" * 200, "nested more than"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_refused_file_names_the_cause(newsd, data, cause):
    (newsd.folder / "file").write_bytes(data)
    result = newsd("facts", "import", newsd.folder / "file", "--ticker", "KSTL", status=2)
    assert cause in result.err
    assert newsd("facts", "show", "--json").json() == []


def test_importing_again_adds_nothing_and_another_company_is_refused(loaded):
    path = loaded.folder / "facts.json"
    path.write_bytes(b"\xef\xbb\xbf" + companyfacts(KESTREL))
    assert loaded("facts", "import", path, "--ticker", "kstl", "--json").json()["new_facts"] == 0
    assert "facts remove BRMB" in loaded("facts", "import", path, "--ticker", "BRMB", status=2).err
    loaded("facts", "remove", "BRMB")
    assert "Kestrel" in loaded("facts", "import", path, "--ticker", "BRMB").out


def test_key_facts_are_in_the_currency_that_the_company_reports_in(loaded):
    shown = loaded("facts", "show", "NRVK", "--json").json()
    revenue, truth = shown["year"]["figures"][0], COMPANIES["NRVK"].truth
    assert (revenue["value"], revenue["unit"]) == (truth("revenue", 2025), "EUR")
    growth = 100 * (truth("revenue", 2025) / truth("revenue", 2024) - 1)
    assert revenue["growth_percent"] == pytest.approx(growth)
    assert shown["quarter"] is None
    assert "ended 2026-03-28" in loaded("facts", "show", "KSTL").out


def test_signalscope_is_told_the_scale_as_known_on_the_day(loaded, model):
    filed = KESTREL.end_of(2024, 4) + timedelta(days=45)
    loaded.configure(llm=model.settings(), stories={"enabled": False})
    for day, year in ((filed - timedelta(days=1), 2023), (filed, 2024)):
        news = {"title": f"Kestrel wins a deal, {day}", "tickers": ["KSTL"]}
        loaded.analyze({**news, "published_at": f"{day}T18:00:00Z"})
        size = model.calls_by("signalscope")[-1].evidence["company_size"]["KSTL"]
        assert size["revenue"] == KESTREL.truth("revenue", year)
    with Database(loaded.database) as database:
        assert database.read(facts.scale_on, "KSTL", date(2020, 1, 1)) is None


def test_every_metric_refers_only_to_metrics():
    for metric in metrics().values():
        named = [*(term.strip("-?") for term in metric.sum), *(metric.ratio or ()), *metric.becomes]
        assert set(named) <= set(metrics())
        assert metric.concepts or metric.sum or metric.ratio


def answer_from(newsd, data, question):
    (newsd.folder / "facts.json").write_bytes(data)
    newsd("facts", "import", newsd.folder / "facts.json", "--ticker", "BRKW")
    return newsd("ask", question, "--json", status=None).json()


def reported(name):
    return (Path(__file__).parents[1] / "cases/reports" / name / "companyfacts.json").read_bytes()


def test_a_banks_revenue_is_its_net_interest_and_its_other_income(newsd):
    question = "What was BRKW's revenue in fiscal 2025?"
    assert answer_from(newsd, reported("revenue_is_a_slice"), question)["value"] == 650e6


@pytest.mark.parametrize(
    ("others", "revenue"),
    [
        ({"InterestAndDividendIncomeOperating": 900}, None),
        ({"InterestIncomeExpenseNet": 500}, None),
        ({"PremiumsEarnedNet": 900}, None),
        ({"OperatingLeaseLeaseIncome": 900}, None),
        ({"PremiumsEarnedNet": 900, "Revenues": 1000}, 1000),
        ({"RegulatedAndUnregulatedOperatingRevenue": 900}, 900),
        ({"InterestIncomeExpenseNet": 20, "OperatingLeaseLeaseIncome": 1}, 100),
    ],
)
def test_fees_are_not_given_as_revenue(others, revenue):
    tagged = {"RevenueFromContractWithCustomerExcludingAssessedTax": 100, **others}
    rows = {name: [row("2024-01-01", "2024-12-31", n, "2025-02-01")] for name, n in tagged.items()}
    assert value(books_from(file_of(**rows)), "revenue", 2024) == revenue


@pytest.mark.parametrize(
    ("period", "millions"),
    [
        ("the quarter ended March 31, 2023", 112),
        ("the quarter ended June 30, 2023", 118),
        ("the six months ended June 30, 2023", 230),
        ("calendar Q1 2023", 112),
        ("fiscal 2022", 440),
        ("fiscal 2024", 500),
        ("fiscal 2023", None),
        ("the year ended June 30, 2023", None),
    ],
)
def test_a_period_between_two_calendars_is_found_by_its_date(newsd, period, millions):
    question = f"What was BRKW's revenue in {period}?"
    answer = answer_from(newsd, reported("transition_quarter"), question)
    assert answer["value"] == (millions and millions * 1e6)


JUNE_TO_DECEMBER = [
    row("2021-07-01", "2022-03-31", 300, "2022-05-01", "10-Q", fp="Q3"),
    row("2021-07-01", "2022-06-30", 400, "2022-08-01"),
    row("2022-07-01", "2022-09-30", 110, "2022-11-01", "10-Q", 2023, "Q1"),
    row("2022-07-01", "2022-12-31", 230, "2023-02-01", "10-KT"),
    row("2023-01-01", "2023-03-31", 121, "2023-05-01", "10-Q", fp="Q1"),
    row("2023-01-01", "2023-09-30", 390, "2023-11-01", "10-Q", fp="Q3"),
]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("revenue in the quarter ended September 30, 2022", 110),
        ("revenue growth in the nine months ended March 31, 2023", None),
        ("revenue in the nine months ended September 30, 2023", 390),
        ("revenue in the twelve months ended September 30, 2023", None),
        ("revenue growth from the quarter ended 2022-09-30 to the quarter ended 2023-03-31", 10),
    ],
)
def test_the_new_calendar_holds_before_its_first_annual_report(newsd, question, expected):
    answer = answer_from(newsd, file_of(Revenues=JUNE_TO_DECEMBER), f"What was BRKW's {question}?")
    assert answer["value"] == expected
