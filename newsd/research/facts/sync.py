"""Fetching a company's facts, and the text of its latest reports, from SEC."""

import asyncio
from dataclasses import dataclass, replace
from datetime import date
from operator import itemgetter

import structlog

from newsd.config.settings import FactSettings
from newsd.core.errors import BlockedError, FetchError, FormatError, InputError
from newsd.research.facts.inline import FilingOrigin
from newsd.research.facts.loading import MAX_FILE_BYTES, LoadResult, load, read_report
from newsd.research.facts.report import ANNUAL_FORMS, PERIODIC_FORMS, FiledReport
from newsd.sources.documents import expecting, parse_json
from newsd.sources.poll import Poll
from newsd.sources.sec.edgar import fetch
from newsd.store import facts, passages
from newsd.store.engine.writer import Store

log = structlog.get_logger()


@dataclass(frozen=True)
class _ListedFiling:
    form: str
    accession: str
    filed: date
    document: str


async def sync(
    store: Store, poll: Poll, settings: FactSettings, ticker: str, cik: int
) -> LoadResult:
    """Download and store facts and reports. `poll` gives SEC's contact and rate limit."""
    try:
        report = await _download(poll, _address(settings.url, cik), FilingOrigin())
    except FetchError as error:
        if error.status != 404:
            raise
        raise FetchError(f"SEC has no XBRL facts for CIK {cik}", status=404) from None
    loaded = await load(store, ticker, report)
    try:
        count = await _sync_text(store, poll, settings, ticker, cik)
    except BlockedError:
        raise
    except FetchError as error:
        log.warning("Facts were loaded without the reports' text", ticker=ticker, error=str(error))
        count = 0
    await store.write(facts.mark_synced, ticker, poll.now())
    return replace(loaded, passages=count)


async def _sync_text(
    store: Store, poll: Poll, settings: FactSettings, ticker: str, cik: int
) -> int:
    listing = await fetch(poll, _address(settings.filings_url, cik))
    held, count = await store.read(passages.addresses, ticker), 0
    for filing in _latest_reports(listing.body):
        folder = f"{settings.archive_url.rstrip('/')}/{cik}/{filing.accession.replace('-', '')}"
        origin = FilingOrigin(filing.accession, filing.filed, f"{folder}/{filing.document}")
        if origin.url and origin.url not in held:
            count += (await load(store, ticker, await _download(poll, origin.url, origin))).passages
    return count


def _latest_reports(body: bytes) -> list[_ListedFiling]:
    """The last annual report, and the last quarterly one if it is newer."""
    with expecting("SEC's list of a company's filings"):
        recent = parse_json(body)["filings"]["recent"]
        columns = itemgetter("form", "accessionNumber", "filingDate", "primaryDocument")(recent)
        reports = [
            _ListedFiling(form, str(accession), date.fromisoformat(filed), str(document))
            for form, accession, filed, document in zip(*columns, strict=True)
            if form in PERIODIC_FORMS
        ]
    reports.sort(key=lambda report: report.filed)
    annual = [report for report in reports if report.form in ANNUAL_FORMS]
    return list(dict.fromkeys(annual[-1:] + reports[-1:]))


async def _download(poll: Poll, url: str, origin: FilingOrigin) -> FiledReport:
    # A body cut off at the limit is refused by the readers, which want a whole document.
    response = await fetch(poll, url, first_bytes=MAX_FILE_BYTES)
    try:
        return await asyncio.to_thread(read_report, response.body, origin)
    except InputError as error:
        raise FormatError(f"{url}: {error}") from None


def _address(template: str, cik: int) -> str:
    return template.replace("{cik}", f"{cik:010d}")
