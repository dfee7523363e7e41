"""Keeping the database bounded."""

from datetime import datetime, timedelta

from newsd.config.settings import RetentionSettings
from newsd.store import retention
from newsd.store.engine.writer import Store

KEEP_UNMATCHED = timedelta(days=7)


async def apply_retention(store: Store, keep: RetentionSettings, now: datetime) -> None:
    before = now - timedelta(days=keep.days)
    alerts_before = now - timedelta(days=keep.alert_days)
    while await store.write(retention.delete_unmatched, now - KEEP_UNMATCHED):
        pass
    while await store.write(retention.delete_finished, before, alerts_before):
        pass
    await store.write(retention.delete_quotas_and_messages, before)
