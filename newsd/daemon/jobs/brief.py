"""Sending the brief on schedule."""

from datetime import datetime, timedelta, tzinfo

from newsd.config.settings import BriefSettings
from newsd.config.times import moment_of
from newsd.ops.research import brief_id_at, brief_of, queue_brief
from newsd.pipeline.context import AppContext
from newsd.store import outbox
from newsd.store.engine.writer import Store


def last_two_slots(settings: BriefSettings, zone: tzinfo, now: datetime) -> list[datetime]:
    today = now.astimezone(zone).date()
    days = (today - timedelta(days=back) for back in range(15))
    slots = (moment_of(day, settings.at, zone) for day in days if day.weekday() in settings.days)
    return [slot for slot in slots if slot <= now][:2]


class BriefJob:
    """Queues the latest scheduled brief, even if late. Its id is its time, so it goes once."""

    def __init__(self, context: AppContext, store: Store) -> None:
        self._context, self._store = context, store
        self._done_for: datetime | None = None

    async def run_round(self) -> None:
        settings, now = self._context.settings, self._context.now()
        if not settings.brief.to:
            return
        slot, previous = last_two_slots(settings.brief, settings.alerts.zone, now)
        if slot == self._done_for:
            return
        queued = await self._store.read(outbox.newest, ids=[brief_id_at(slot)])
        if owed := list(set(settings.brief.to) - {each.destination for each in queued}):
            brief = await brief_of(self._context, self._store, (now - previous) / timedelta(days=1))
            await self._store.write(queue_brief, self._context, brief, owed, slot)
        self._done_for = slot
