"""Polling EDGAR: the list of latest filings, then the documents of watched companies."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace

import structlog

from newsd.core.entry import Entry
from newsd.core.errors import BlockedError, FetchError
from newsd.core.lanes import SECTORSCAN
from newsd.core.source_kinds import Origin
from newsd.sources.kind import Batch, Kind
from newsd.sources.poll import Poll
from newsd.sources.sec.edgar import BLOCK_S, edgar_url, fetch
from newsd.sources.sec.latest import (
    LAST_START,
    Bookmark,
    ListedFiling,
    bookmark_of,
    facts_in_text,
    page_url,
    read_list,
)
from newsd.sources.sec.news import bytes_to_read, from_list, with_document
from newsd.sources.sec.ticker_map import files_with_sec, refresh_ticker_map

log = structlog.get_logger()

LATEST_FILINGS = (
    "https://www.sec.gov/cgi-bin/browse-edgar"
    "?action=getcurrent&type=&owner=include&count=100&start=0&output=atom"
)
# Past this, the filing goes on with what the list says of it.
DOCUMENT_DEADLINE_S = 5
_CURSOR = "list"
# Past its end the list answers 503, with the same page as in an outage.
_END_OF_LIST = (404, 503)


async def _poll(poll: Poll) -> AsyncIterator[Batch]:
    started_at, saved = poll.now(), poll.cursors.get(_CURSOR)
    held = Bookmark.model_validate(saved) if saved else None
    page = await _read_page(poll, 0)
    bookmark, seen, lines_read = bookmark_of(page, started_at), set[tuple[str, str]](), 0
    # A page with nothing new on it comes from a server that ignores `start`.
    while fresh := [filing for filing in page if (filing.key, filing.role) not in seen]:
        async for entries in _news_among(poll, fresh):
            yield Batch(entries=entries, read_before_at=held.read_at if held else None)
        seen.update((filing.key, filing.role) for filing in fresh)
        lines_read += len(page)
        if held is None or held.is_reached_by(page):
            break
        try:
            page = await _read_page(poll, lines_read) if lines_read <= LAST_START else []
        except FetchError as error:
            if error.status not in _END_OF_LIST or error.retry_after_s:
                raise
            if not held.retried:
                bookmark = held.model_copy(update={"retried": True})
                break
            page = []
        if not page:
            log.warning("EDGAR's list does not reach back to the last poll", since=held.read_at)
    # An empty list says nothing about where we are in it.
    cursors = {_CURSOR: bookmark.model_dump(mode="json")} if seen or not held else {}
    yield Batch(cursors=cursors, newest_at=bookmark.newest_at)


async def _read_page(poll: Poll, lines_to_skip: int) -> list[ListedFiling]:
    response = await fetch(poll, page_url(poll.source.url, lines_to_skip))
    return await asyncio.to_thread(read_list, response.body)


async def _news_among(poll: Poll, page: Sequence[ListedFiling]) -> AsyncIterator[list[Entry]]:
    """The watched companies' new filings, each as soon as it is ready."""
    filers = {filing.accession: filing.name for filing in page if not filing.is_about_this_party}
    watched = {
        filing.key: (filing, from_list(filing, tickers, filers.get(filing.accession)))
        for filing in page
        if filing.is_about_this_party
        and (tickers := poll.watchlist.match_registrant(filing.cik, filing.name))
    }
    for entry in await poll.stored([entry for _, entry in watched.values()]):
        del watched[str(entry.key)]
    unread = [pair for pair in watched.values() if bytes_to_read(*pair)]
    if ready := [entry for filing, entry in watched.values() if not bytes_to_read(filing, entry)]:
        yield ready
    # Insiders file by the dozen, and must not hold up the company's own report.
    unread.sort(key=lambda pair: pair[0].base_form == "4")
    async for entries in _as_documents_arrive(poll, unread):
        yield entries


async def _as_documents_arrive(
    poll: Poll, filings: Sequence[tuple[ListedFiling, Entry]]
) -> AsyncIterator[list[Entry]]:
    waiting = {asyncio.create_task(_read_document(poll, *pair)): pair[1] for pair in filings}
    try:
        while waiting:
            done, _ = await asyncio.wait(waiting, return_when=asyncio.FIRST_COMPLETED)
            block = next(filter(None, [task.exception() for task in done]), None)
            entries = [task.result() for task in done if not task.exception()]
            if block:
                # Ask for nothing more, and pass on what the list said of the rest.
                entries += [waiting[task] for task in waiting if task.cancel() or task.exception()]
            waiting = {task: entry for task, entry in waiting.items() if task not in done}
            yield entries
            if block:
                raise block
    finally:
        for task in waiting:
            task.cancel()


async def _read_document(poll: Poll, filing: ListedFiling, entry: Entry) -> Entry:
    try:
        response = await fetch(
            poll,
            edgar_url(poll, str(filing.submission_path)),
            first_bytes=bytes_to_read(filing, entry),
            timeout_s=DOCUMENT_DEADLINE_S,
        )
        return await asyncio.to_thread(with_document, filing, entry, response.body)
    except BlockedError:
        raise
    except FetchError as error:
        log.info("Filing goes on without its text", filing=filing.accession, error=str(error))
        return replace(entry, summary=f"{entry.summary} Its text could not be read.")


SEC = Kind(
    name="sec",
    origin=Origin.FILING,
    pins=(SECTORSCAN,),
    facts_in_text=facts_in_text,
    poll=_poll,
    prepare=refresh_ticker_map,
    covers=files_with_sec,
    url=LATEST_FILINGS,
    every_s=15,
    requests_per_s=5,
    needs_contact=True,
    blocked_wait_s=BLOCK_S,
    blocked_together=True,
    stale_after_h=5 * 24,
)
