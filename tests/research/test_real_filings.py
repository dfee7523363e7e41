"""Apple's and Marvell's real filings. Each expected figure is printed in one of them."""

import asyncio
from functools import partial

import pytest

from newsd.core.clock import system_clock
from newsd.research.ask.asker import Asker
from newsd.research.facts.fiscal import FiscalCalendar, fiscal_years
from newsd.research.facts.loading import load, read_report
from newsd.store.engine.database import Database
from newsd.store.engine.writer import Store

FILES = {
    "AAPL": ["companyfacts_CIK0000320193_AAPL.json", "10k_AAPL_2024-11-01.htm"],
    "MRVL": ["companyfacts_CIK0001835632_MRVL.json"],
}


def in_store(database, work):
    async def run():
        async with Store(database) as store:
            return await work(store)

    return asyncio.run(run())


@pytest.fixture(scope="module")
def reports(shared):
    names = [name for names in FILES.values() for name in names]
    return {name: read_report((shared / "samples/sec" / name).read_bytes()) for name in names}


@pytest.fixture(scope="module")
def ask(reports, tmp_path_factory):
    with Database(tmp_path_factory.mktemp("real") / "newsd.db") as database:
        for ticker, names in FILES.items():
            for name in names:
                in_store(database, partial(load, ticker=ticker, report=reports[name]))
        yield lambda text: in_store(database, lambda store: Asker(store, system_clock).ask(text))


def test_real_figures(ask):
    expected = {
        "Apple's R&D in fiscal 2025": 34_550e6,
        "苹果2025财年的研发费用是多少？": 34_550e6,
        "Apple's revenue in fiscal 2023": 383_285e6,
        "Apple's revenue in fiscal 2016": 215_639e6,
        "Apple's revenue in Q3 2025": 94_036e6,
        "Apple's revenue in Q4 2024": 391_035e6 - 296_105e6,
        "Apple's EPS in Q4 2024": None,
        "Apple's net income in 2009": 8_235e6,
        "Apple's net income in 2009 as first reported": 5_704e6,
        "Apple's diluted EPS in 2019": 2.97,
        "Apple's EPS growth in 2018": 100 * (11.91 / 9.21 - 1),
        "Apple's latest goodwill": None,
        "Apple's commercial paper at the end of 2024": 9_967e6,
        "Apple's iPhone revenue in 2024": 201_183e6,
        "Apple's iPhone revenue in 2025": None,
        "How much did Apple pay in dividends in 2024?": 15_234e6,
        "Marvell's net loss in fiscal 2025": -885e6,
        "Marvell's revenue for the year ended January 2026": 8_194.6e6,
    }
    assert {question: ask(question).value for question in expected} == pytest.approx(expected)


def test_real_prose(ask):
    cited = ask("What are Apple's supply risks?").citations
    assert {each.section for each in cited} == {"Item 1A. Risk Factors"}
    assert all("suppl" in each.quote for each in cited)


def test_the_inline_filing_agrees_with_companyfacts(reports):
    listed, inline = (reports[name] for name in FILES["AAPL"])
    filed = {f[:5]: f.value for f in listed.facts if f.accession == "0000320193-24-000123"}
    read = {fact[:5]: fact.value for fact in inline.facts}
    assert len(filed) > 300
    assert {key: read.get(key) for key in filed} == filed
    assert {str(fact.filed) for fact in inline.facts} == {"2024-11-01"}


@pytest.mark.parametrize("ticker", FILES)
def test_each_filing_lands_on_the_quarter_that_it_names(reports, ticker):
    facts = reports[FILES[ticker][0]].facts
    calendar = FiscalCalendar(fiscal_years(facts))
    profits = [f for f in facts if f.concept == "NetIncomeLoss" and f.form in ("10-K", "10-Q")]
    own_periods = {fact.accession: fact for fact in sorted(profits, key=lambda fact: fact.end)}
    assert len(own_periods) > 15
    for fact in own_periods.values():
        quarter = ("Q1", "Q2", "Q3", "FY").index(fact.filing_period)
        assert calendar.ends[4 * fact.filing_year + quarter] == fact.end
