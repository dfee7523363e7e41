"""The investor's views, the calculators and the brief."""

from typing import Annotated, Literal

from aiohttp import web
from pydantic import Field

from newsd.core.errors import InputError
from newsd.portfolio import formatting, views, wording
from newsd.portfolio.exposure import (
    Exposure,
    Shock,
    exposure_of,
    shock_to,
)
from newsd.portfolio.investor import Investor, SavingsPlan
from newsd.portfolio.sectors import MARKET, sector_patterns, subject_named
from newsd.research.brief.document import FORMATS, Brief
from newsd.research.brief.sections import load_brief_data, write_brief
from newsd.store import views as stored
from newsd.store.portfolio import holdings
from newsd.store.views import ViewFields, ViewKind
from newsd.web.features.portfolio import holdings_changed, latest_change
from newsd.web.inputs import HttpError, Input, Text, checked_by, refuse_if_newer
from newsd.web.routing import Routes, View
from newsd.web.site import Site

routes = Routes()

SPANS = {"Day": 1, "Week": 7, "Month": 31}


class NewView(ViewFields):
    kind: ViewKind


class ShockQuery(Input):
    subject: Annotated[Text, checked_by(subject_named)] = Field(
        MARKET, description="A ticker, a sector, or market."
    )
    percent: float = -20


class SavingsQuery(Input):
    goal: float = Field(description="In today's money.")
    years: float
    saved: float | None = Field(None, description="Else the portfolio's value.")
    inflation: float | None = Field(None, description="Percent a year.")
    growth: float | None = Field(None, description="The return, in percent a year.")


class BriefQuery(Input):
    days: int = Field(7, ge=1, le=366, description="How far back its signals go.")


class BriefFileQuery(BriefQuery):
    format: Literal["markdown", "html"] = "markdown"


@routes.api("GET", "/views")
async def list_views(site: Site) -> list[stored.View]:
    """Holdings, goals, risk stance, theses and assumptions."""
    return await site.read(views.every)


@routes.api("POST", "/views", status=201)
async def add_view(site: Site, body: NewView) -> stored.View:
    """Remember a view. It replaces one that it contradicts or repeats."""
    view = views.validated(stored.View, body.model_dump())
    saved = await site.write(views.add, view, site.context.now())
    if saved.kind is ViewKind.HOLDING:
        await holdings_changed(site)
    return saved


@routes.api("PATCH", "/views/{id}")
async def edit_view(site: Site, id: Text, body: ViewFields, request: web.Request) -> stored.View:
    """Change the fields that are given. A null empties one."""
    await _require(site, id, request)
    changes = body.model_dump(exclude_unset=True)
    return await site.write(views.edit, id, changes, site.context.now())


@routes.api("DELETE", "/views/{id}", status=204)
async def delete_view(site: Site, id: Text, request: web.Request) -> None:
    """Forget a view. A holding's company stays on the watchlist."""
    await _require(site, id, request)
    await site.write(views.delete, id, site.context.now())


@routes.api("GET", "/exposure")
async def get_exposure(site: Site) -> Exposure:
    """The portfolio by ticker, sector and supply chain."""
    portfolio = (await _investor(site)).portfolio
    return await site.in_thread(lambda: exposure_of(portfolio, site.context.supply_chain))


@routes.api("GET", "/shock")
async def get_shock(site: Site, query: ShockQuery) -> Shock:
    """What a move in prices would do to the portfolio."""
    return shock_to((await _investor(site)).portfolio, query.subject, query.percent)


@routes.api("GET", "/savings")
async def get_savings(site: Site, query: SavingsQuery) -> SavingsPlan:
    """What a goal takes each month, after inflation."""
    return (await _investor(site)).plan_for(**query.model_dump())


@routes.api("GET", "/brief")
async def get_brief(site: Site, query: BriefQuery) -> Brief:
    """The brief, as `newsd brief --local --json`."""
    context = site.context
    data = await site.read(
        load_brief_data,
        context.supply_chain,
        context.now(),
        query.days,
        context.settings.alerts.zone,
    )
    return await site.in_thread(lambda: write_brief(data))


@routes.api("GET", "/brief/file", produces="text/plain")
async def download_brief(site: Site, query: BriefFileQuery) -> web.Response:
    """The brief as a Markdown or HTML file."""
    brief = await get_brief(site, query)
    name = f"brief-{brief.end:%Y-%m-%d}.{'md' if query.format == 'markdown' else 'html'}"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return web.Response(text=FORMATS[query.format](brief), headers=headers)


@routes.page("/portfolio", "portfolio.html", tab="Portfolio")
async def portfolio_page(site: Site, query: ShockQuery) -> View:
    investor = await _investor(site)
    try:
        shock = wording.shock_in_words(await get_shock(site, query)).en
    except InputError as error:
        shock = f"{str(error).capitalize()}."
    return {
        "investor": investor,
        "holdings": {(each.account, each.ticker): each for each in await site.read(holdings)},
        "last_change": await latest_change(site),
        "exposure": await get_exposure(site),
        "asked": query,
        "shock": shock,
        "sectors": list(sector_patterns()),
        "wording": wording,
        "formatting": formatting,
    }


@routes.page("/brief", "brief.html", tab="Brief")
async def brief_page(site: Site, query: BriefQuery) -> View:
    return {"brief": await get_brief(site, query), "days": query.days, "spans": SPANS}


async def _investor(site: Site) -> Investor:
    return await site.read(Investor.load, site.context.now())


async def _require(site: Site, id: str, request: web.Request) -> None:
    try:
        view = await site.read(views.find, id)
    except InputError as error:
        raise HttpError(404, f"id: {error}") from None
    refuse_if_newer(request, f"this {view.kind}", [view.noted_at])
