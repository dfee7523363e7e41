"""Stores a report, and recomputes the company's currency, fiscal calendar and size."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from newsd.core.errors import InputError
from newsd.core.files import MEGABYTE, decode_text
from newsd.research.facts.companyfacts import read_companyfacts
from newsd.research.facts.financials import Financials
from newsd.research.facts.fiscal import FiscalCalendar, fiscal_years
from newsd.research.facts.inline import FilingOrigin, read_inline
from newsd.research.facts.metrics import metrics
from newsd.research.facts.report import ANNUAL_FORMS, FiledReport
from newsd.store import facts, passages
from newsd.store.engine.sql import in_chunks
from newsd.store.engine.writer import Store
from newsd.store.facts import Fact, Filer, Scale

MAX_FILE_BYTES = 60 * MEGABYTE
UNKNOWN_ORIGIN = FilingOrigin()
_SCALE_METRICS = ("revenue", "net_income", "assets", "equity", "cash")


@dataclass(frozen=True)
class LoadResult:
    ticker: str
    name: str
    facts: int
    new_facts: int
    passages: int
    unreadable: int


def read_report(data: bytes, origin: FilingOrigin = UNKNOWN_ORIGIN) -> FiledReport:
    """A companyfacts file or an inline-XBRL filing, whichever the bytes are."""
    text = decode_text(data).lstrip()
    if not text:
        raise InputError("the file is empty")
    if text[0] not in "{[<":
        raise InputError("this is neither companyfacts JSON nor an inline-XBRL filing")
    report = read_inline(text, origin) if text[0] == "<" else read_companyfacts(text)
    if not report.facts:
        raise InputError("it holds no readable facts")
    return report


async def load(store: Store, ticker: str, report: FiledReport) -> LoadResult:
    """Add to what is stored. Loading the same file again changes nothing."""
    before = await store.read(facts.filer, ticker)
    if before and before.cik and report.cik and before.cik != report.cik:
        raise InputError(
            f"this is CIK {report.cik} ({report.name}), but {ticker} holds the facts of CIK "
            f"{before.cik} ({before.name}); to replace them, first run: newsd facts remove {ticker}"
        )
    known = set(await store.read(facts.all_of, ticker))
    new = [fact for fact in dict.fromkeys(report.facts) if fact not in known]
    filer, scales = await asyncio.to_thread(_describe, ticker, before, report, [*known, *new])
    for chunk in in_chunks(new):  # small writes, so that an alert never waits behind one
        await store.write(facts.add, ticker, chunk)
    await store.write(passages.replace, ticker, report.passages)
    await store.write(facts.save_filer, filer, scales)
    counts = len(report.facts), len(new), len(report.passages), report.unreadable
    return LoadResult(ticker, filer.name, *counts)


def financials_of(filer: Filer, all_facts: Sequence[Fact]) -> Financials:
    by_concept: defaultdict[str, list[Fact]] = defaultdict(list)
    for fact in all_facts:
        by_concept[fact.concept].append(fact)
    return Financials(filer, FiscalCalendar(filer.years), by_concept.__getitem__)


def _describe(
    ticker: str, before: Filer | None, report: FiledReport, all_facts: list[Fact]
) -> tuple[Filer, list[Scale]]:
    all_facts.sort(key=lambda fact: fact[:7])
    filer = Filer(
        ticker=ticker,
        cik=report.cik or (before.cik if before else None),
        name=report.name or (before.name if before else ticker),
        currency=_reporting_currency(all_facts),
        last_filed=max(fact.filed for fact in all_facts),
        years=fiscal_years(all_facts),
        synced_at=before.synced_at if before else None,
    )
    financials = financials_of(filer, all_facts)
    days = sorted({fact.filed for fact in all_facts if fact.form.startswith(ANNUAL_FORMS)})
    return filer, [scale for day in days if (scale := _scale(replace(financials, known_on=day)))]


def _reporting_currency(all_facts: Sequence[Fact]) -> str:
    """The commonest currency in the newest annual report.

    USD loses a tie, as foreign filers add a dollar translation of the latest year.
    """
    amounts = [fact for fact in all_facts if len(fact.unit) == 3 and fact.unit.isupper()]
    annual = [fact for fact in amounts if fact.form.startswith(ANNUAL_FORMS)] or amounts
    newest = max((fact.filed for fact in annual), default=None)
    uses = Counter(fact.unit for fact in annual if fact.filed == newest)
    return max(uses, key=lambda unit: (uses[unit], unit != "USD"), default="USD")


def _scale(financials: Financials) -> Scale | None:
    wanted = {name: metrics()[name] for name in _SCALE_METRICS}
    years = (financials.latest(metric, None) for metric in wanted.values())
    year = max(filter(None, years), default=None)
    if not year:
        return None
    figures = {name: financials.figure(metric, year) for name, metric in wanted.items()}
    return Scale(
        filed=financials.known_on,
        year_ended=financials.calendar.ends[year.last],
        currency=financials.filer.currency,
        **{name: figure.value if figure else None for name, figure in figures.items()},
    )
