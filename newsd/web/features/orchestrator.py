"""The replay report. Unlike `newsd replay`, it never records a skip approval."""

from datetime import timedelta

from markupsafe import Markup
from pydantic import Field
from sqlalchemy import Connection

from newsd.orchestrator import wording
from newsd.orchestrator.page import trade_off_svg
from newsd.orchestrator.plan import AUDIT_ONE_IN
from newsd.orchestrator.replay import replay
from newsd.orchestrator.report import ReplayReport, outcome_of
from newsd.pipeline.skip_approval import skipping_of
from newsd.store import recordings
from newsd.web.inputs import Input
from newsd.web.routing import Routes, View
from newsd.web.site import Site

routes = Routes()


class ReplayQuery(Input):
    days: int = Field(90, ge=1, le=3650, description="How far back to look.")
    min_alerts: int = Field(100, ge=0, le=10**6, description="How many must have been a real test.")


@routes.api("GET", "/replay")
async def get_replay(site: Site, query: ReplayQuery) -> ReplayReport:
    """The replay of recent signals from the picked lanes alone. It records no approval."""

    def run(connection: Connection) -> ReplayReport:
        since = site.context.now() - timedelta(days=query.days)
        recorded = recordings.between(connection, since, None)
        return replay(recorded, site.context.settings, query.min_alerts)

    return await site.report(query, run)


@routes.page("/orchestrator", "orchestrator.html", tab="Orchestrator")
async def orchestrator_page(site: Site, query: ReplayQuery) -> View:
    report, settings = await get_replay(site, query), site.context.settings
    return {
        "report": report,
        "outcome": outcome_of(report, query.min_alerts),
        "wording": wording,
        "plot": Markup(trade_off_svg(report)),  # which escapes its own text
        "skipping": await site.read(skipping_of, settings),
        "has_model": settings.llm is not None,
        "source_kinds": settings.orchestrator.source_kinds,
        "audit_one_in": AUDIT_ONE_IN,
        "days": query.days,
    }
