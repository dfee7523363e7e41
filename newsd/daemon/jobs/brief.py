"""Writing the brief, and sending it on schedule."""

import asyncio
from collections.abc import Sequence
from datetime import datetime, timedelta, tzinfo

import structlog
from sqlalchemy import Connection

from newsd.alerts.queueing import queue_text
from newsd.config.settings import BriefSettings
from newsd.config.times import moment_of
from newsd.ops.ask import open_models
from newsd.pipeline.context import AppContext
from newsd.research.brief import document
from newsd.research.brief.data import load_brief_data
from newsd.research.brief.document import Brief
from newsd.research.brief.prose import with_prose
from newsd.research.brief.sections import write_brief
from newsd.store import outbox
from newsd.store.engine.writer import Store

log = structlog.get_logger()

_CHECK_S = 30


async def brief_of(context: AppContext, store: Store, days: float, *, local: bool = False) -> Brief:
    material = await store.read(load_brief_data, context.supply_chain, context.now(), days)
    brief = await asyncio.to_thread(write_brief, material)
    async with open_models(context, store, local=local) as models:
        return await with_prose(brief, models, context.settings.ask.model) if models else brief


def queue_brief(
    connection: Connection, context: AppContext, brief: Brief, names: Sequence[str], at: datetime
) -> None:
    """A program gets Markdown, and a person text that needs no table."""
    for destination in context.settings.destinations:
        if destination.name in names:
            text = (document.plain if destination.is_person else document.markdown)(brief)
            queue_text(connection, destination.name, _id_at(at), brief.title, text, context.now())


def last_two_slots(settings: BriefSettings, zone: tzinfo, now: datetime) -> list[datetime]:
    today = now.astimezone(zone).date()
    days = (today - timedelta(days=back) for back in range(15))
    semaphore = (
        moment_of(day, settings.at, zone) for day in days if day.weekday() in settings.days
    )
    return [slot for slot in semaphore if slot <= now][:2]


class BriefJob:
    """A brief's id is its time, so it is made once, and a late one is still made."""

    def __init__(self, context: AppContext, store: Store) -> None:
        self._context, self._store = context, store
        self._done_for: datetime | None = None

    async def run_forever(self) -> None:
        while True:
            await self.run_round()
            await asyncio.sleep(_CHECK_S)

    async def run_round(self) -> None:
        """Nothing that goes wrong with a brief may stop the alerts."""
        try:
            await self._queue_if_due()
        except Exception:
            log.exception("The brief could not be written")

    async def _queue_if_due(self) -> None:
        settings, now = self._context.settings, self._context.now()
        if not settings.brief.to:
            return
        slot, previous = last_two_slots(settings.brief, settings.alerts.zone, now)
        if slot == self._done_for:
            return
        queued = await self._store.read(outbox.newest, None, ids=[_id_at(slot)])
        if owed := list(set(settings.brief.to) - {each.destination for each in queued}):
            brief = await brief_of(self._context, self._store, (now - previous) / timedelta(days=1))
            await self._store.write(queue_brief, self._context, brief, owed, slot)
        self._done_for = slot


def _id_at(moment: datetime) -> str:
    return f"brief_{moment:%Y%m%dT%H%M%SZ}"
