"""What is stored of one filing, so that a citation with no address of its own can be opened."""

from datetime import date

from sqlalchemy import Connection

from newsd.store import facts, passages
from newsd.web.inputs import HttpError, Input, LongText, Ticker
from newsd.web.routing import Routes, View
from newsd.web.site import Site

routes = Routes()


class Cited(Input):
    """A citation's own fields."""

    section: LongText | None = None
    quote: LongText | None = None
    concept: LongText | None = None
    period_end: date | None = None
    value: float | None = None


@routes.page("/tickers/{ticker}/filings/{filed}", "filing.html")
async def filing_page(site: Site, ticker: Ticker, filed: date, query: Cited) -> View:
    def view(connection: Connection) -> View:
        prose = passages.filed_on(connection, ticker, filed)
        figures = facts.filed_on(connection, ticker, filed)
        if not (prose or figures):
            raise HttpError(404, f"no filing that {ticker} made on {filed} is loaded")
        return {
            "forms": sorted({each.form for each in prose} | {each.form for each in figures}),
            "sections": list(dict.fromkeys(each.section for each in prose)),
            "passages": [each for each in prose if each.section == query.section],
            "figures": [each for each in figures if query.concept in (None, each.concept)],
        }

    return {**await site.read(view), "ticker": ticker, "filed": filed, "cited": query}
