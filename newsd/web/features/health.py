"""Whether silence means no news: sources, the queue, deliveries, spend and latency."""

from datetime import timedelta
from statistics import quantiles

from pydantic import Field, TypeAdapter
from sqlalchemy import Connection

from newsd.core.paging import Window
from newsd.core.record import Record
from newsd.llm.usage import Usage, usage_by
from newsd.ops.deliveries import DeliveryReport, recent_deliveries, why_held
from newsd.ops.status import SourceStatus, Status, status_of
from newsd.ops.why import MAX_FOUND, why_nothing_fits
from newsd.pipeline.context import AppContext
from newsd.pipeline.watchlist_cache import current_sources
from newsd.store import activity, ledger, outbox, sources
from newsd.store.activity import DeliveryKey
from newsd.store.outbox import DeliveryState
from newsd.web.features.items import explanations
from newsd.web.inputs import HttpError, Input, LongText, Moment, Offset, Page, Paged, Text, quoted
from newsd.web.routing import Routes, View
from newsd.web.site import Site

routes = Routes()

_DELIVERY_KEY = TypeAdapter[DeliveryKey](tuple[Moment, LongText, LongText])
_DELIVERIES_SHOWN = 12


class Healthy(Record):
    status: str = "ok"


class Pausing(Input):
    paused: bool


class DeliveryQuery(Paged):
    state: list[DeliveryState] = Field([], max_length=4)


class Retry(Input):
    id: Text | None = Field(None, description="Every refused delivery, if left out.")
    destination: Text | None = None


class Retried(Record):
    retried: int
    message: str | None = Field(None, exclude_if=lambda message: message is None)
    """Only if something will not be tried at once: why, and for how long."""


class Wait(Record):
    count: int
    p50_s: float
    p95_s: float


class Latency(Record):
    """Over the last 24 hours. A stage is measured on its latest 2,000 at most."""

    stages: dict[str, Wait]
    """`found`: published to seen. `scored`: seen to signal. `delivered`: signal to alert sent."""
    model_calls: dict[str, Usage]
    """By caller."""


class HealthPageQuery(Input):
    why: LongText | None = None
    fates: Offset = 0
    refused: Offset = 0
    others: Offset = 0


@routes.plain("GET", "/healthz", public=True)
async def check_health(site: Site) -> Healthy:
    """200 while newsd can do its job; 503, with the reason, when it cannot."""
    if problems := site.daemon.monitor.problems:
        raise HttpError(503, "; ".join(problem.summary for problem in problems))
    return Healthy()


@routes.api("GET", "/status")
async def get_status(site: Site) -> Status:
    """Sources, queue, spend and warnings, as `newsd status --json` gives them."""
    return await site.read(status_of, site.context, site.daemon.monitor.problems)


@routes.api("PATCH", "/sources/{name}")
async def pause_or_resume(site: Site, name: LongText, body: Pausing) -> SourceStatus:
    """Pause a source or resume it, now and after restarts."""
    if name not in (source.name for source in await site.read(current_sources, site.context)):
        raise HttpError(404, f"name: no source is named {quoted(name)}")
    await site.write(sources.set_paused, name, body.paused)
    return next(each for each in (await get_status(site)).sources if each.name == name)


@routes.api("GET", "/deliveries")
async def list_deliveries(site: Site, query: DeliveryQuery) -> Page[DeliveryReport]:
    """Alerts, digests and notices for each destination, the newest first."""
    return await site.read(_deliveries, site.context, query)


@routes.api("POST", "/deliveries/retry")
async def retry_deliveries(site: Site, body: Retry) -> Retried:
    """Try again what a destination refused: now, unless its rate limit or quiet hours forbid."""
    ids = [body.id] if body.id else []
    retried = await site.write(outbox.retry, site.context.now(), body.destination, ids)
    held = await site.read(why_held, site.context, body.destination, ids)
    message = " ".join(held) if retried else "Nothing needs a retry any more."
    return Retried(retried=retried, message=message or None)


@routes.api("GET", "/latency")
async def get_latency(site: Site) -> Latency:
    """How long each stage took, and what each lane's model calls took and cost."""

    def measure(connection: Connection) -> Latency:
        start = site.context.now() - timedelta(hours=24)
        waits = activity.waits_since(connection, start)
        return Latency(
            stages={stage: _wait(seconds) for stage, seconds in waits.items() if seconds},
            model_calls=usage_by(ledger.calls_since(connection, start), lambda call: call.caller),
        )

    return await site.report("latency", measure)


@routes.page("/health", "health.html", tab="Health")
async def health_page(site: Site, query: HealthPageQuery) -> View:
    context, text = site.context, query.why

    async def deliveries(offset: int, *, is_refused: bool) -> list[DeliveryReport]:
        window = Window(_DELIVERIES_SHOWN, offset)
        return await site.read(recent_deliveries, context, window, is_refused=is_refused)

    fates = await explanations(site, text, Window(MAX_FOUND, query.fates)) if text else None
    is_unknown = fates is not None and not fates.total
    return {
        "status": await get_status(site),
        "refused": await deliveries(query.refused, is_refused=True),
        "others": await deliveries(query.others, is_refused=False),
        "has_destinations": bool(context.settings.destinations),
        "latency": await get_latency(site),
        "most_measured": activity.SAMPLE,
        "asked": text or "",
        "fates": fates,
        "why_none": text and is_unknown and await site.read(why_nothing_fits, context, text),
    }


def _deliveries(
    connection: Connection, context: AppContext, query: DeliveryQuery
) -> Page[DeliveryReport]:
    keys = activity.delivery_keys(connection, query.state, query.to_fetch, query.key(_DELIVERY_KEY))
    page = query.page_of(keys, lambda last: last)
    ids = [id_ for _, id_, _ in page.entries]
    found = recent_deliveries(connection, context, ids=ids) if ids else []
    reports = {(each.queued_at, each.id, each.destination): each for each in found}
    return Page([reports[key] for key in page.entries if key in reports], page.next_cursor)


def _wait(seconds: list[float]) -> Wait:
    cuts = quantiles(seconds * 2 if len(seconds) == 1 else seconds, n=20, method="inclusive")
    return Wait(count=len(seconds), p50_s=round(cuts[9], 3), p95_s=round(cuts[18], 3))
