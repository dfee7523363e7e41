"""Signals as a spreadsheet."""

import csv
import io
import unicodedata
from collections.abc import Callable, Iterable
from typing import Annotated

from aiohttp import web
from pydantic import Field
from sqlalchemy import Connection

from newsd.core.signal import Signal
from newsd.sources.text import clean_url
from newsd.web.filters import SignalFilter, SignalQuery
from newsd.web.inputs import MAX_PAGE
from newsd.web.routing import Routes
from newsd.web.site import Site

routes = Routes()

MAX_ROWS = 100_000

_COLUMNS: dict[str, Callable[[Signal], object]] = {
    "id": lambda signal: signal.id,
    "published_at": lambda signal: f"{signal.item.published_at:%Y-%m-%dT%H:%M:%SZ}",
    "urgency": lambda signal: signal.urgency,
    "tickers": lambda signal: " ".join(signal.item.touches),
    "title": lambda signal: signal.item.title,
    "signal_type": lambda signal: signal.signal_type,
    "impact_score": lambda signal: signal.impact_score,
    "confidence_score": lambda signal: signal.confidence_score,
    "urgency_reason": lambda signal: signal.urgency_reason,
    "degraded": lambda signal: signal.degraded,
    "summary_en": lambda signal: signal.summary_en,
    "summary_zh": lambda signal: signal.summary_zh,
    "source": lambda signal: signal.item.source,
    "publisher": lambda signal: signal.item.publisher,
    "url": lambda signal: clean_url(signal.item.url),
}


class ExportQuery(SignalFilter):
    limit: Annotated[int, Field(ge=1, le=MAX_ROWS, description="How many rows at most.")] = 10_000


@routes.api("GET", "/signals.csv", produces="text/csv")
async def export_signals(
    site: Site, query: ExportQuery, request: web.Request
) -> web.StreamResponse:
    """Signals as CSV, the newest news first. A cell that could be a formula is kept as text."""
    chunk = SignalQuery.model_construct(**{**dict(query), "limit": min(query.limit, MAX_PAGE)})
    rows, cursor = await site.read(_rows, chunk)
    response = web.StreamResponse(
        headers={
            "Content-Type": "text/csv; charset=utf-8",
            "Content-Disposition": 'attachment; filename="newsd-signals.csv"',
        }
    )
    await response.prepare(request)
    if request.method == "HEAD":
        return response
    # Without the byte-order mark, Excel misreads the Chinese summaries.
    await response.write(f"\ufeff{_csv([_COLUMNS])}{rows}".encode())
    left = query.limit - chunk.limit
    while cursor and left:
        chunk = chunk.model_copy(update={"cursor": cursor, "limit": min(left, MAX_PAGE)})
        rows, cursor = await site.read(_rows, chunk)
        await response.write(rows.encode())
        left -= chunk.limit
    return response


def as_text(cell: object) -> object:
    """Prefix an apostrophe to a cell that a spreadsheet would run as a formula."""
    if not isinstance(cell, str):
        return cell
    start = unicodedata.normalize("NFKC", cell.lstrip()[:1])
    return f"'{cell}" if start.startswith(("=", "+", "-", "@")) else cell


def _rows(connection: Connection, query: SignalQuery) -> tuple[str, str | None]:
    page = query.page(connection)
    rows = ([as_text(cell(signal)) for cell in _COLUMNS.values()] for signal in page.entries)
    return _csv(rows), page.next_cursor


def _csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    # All quoted, lest a spreadsheet that splits at semicolons start a cell inside a headline.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return text.getvalue()
