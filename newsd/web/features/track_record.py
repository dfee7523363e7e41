"""What prices did after each tier."""

from pydantic import Field

from newsd.learning.scorecard import Scorecard, read_scorecard
from newsd.web.inputs import Input
from newsd.web.routing import Routes, View
from newsd.web.site import Site

routes = Routes()


class ScorecardQuery(Input):
    days: int = Field(90, ge=1, le=3650, description="How far back to look.")


@routes.api("GET", "/scorecard")
async def get_scorecard(site: Site, query: ScorecardQuery) -> Scorecard:
    """How often prices moved after signals, beside the base rate, as `newsd scorecard --json`."""
    return await site.report(
        query, lambda connection: read_scorecard(connection, site.context.now(), query.days)
    )


@routes.page("/track-record", "track_record.html", tab="Track record")
async def track_record_page(site: Site, query: ScorecardQuery) -> View:
    return {
        "scorecard": await get_scorecard(site, query),
        "days": query.days,
        "prices_on": site.context.settings.prices.enabled,
    }
