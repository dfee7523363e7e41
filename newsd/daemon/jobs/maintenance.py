"""Database upkeep: deleting what is old, and mending a file that cannot come back by itself."""

import asyncio
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import structlog

from newsd.core.errors import StoreDamagedError
from newsd.pipeline.context import AppContext
from newsd.store import earnings, retention
from newsd.store.engine import sqlite
from newsd.store.engine.lock import retake_file_lock
from newsd.store.engine.writer import Store

log = structlog.get_logger()

KEEP_UNMATCHED = timedelta(days=7)
# Wait until every health signal shows the loss, so that whoever deleted the file finds out.
_RESTORE_AFTER_S = 8
_CHECK_DAMAGE_EVERY_S = 30


async def repair_database(context: AppContext, store: Store) -> None:
    """Write a deleted file again, or clear the damage mark once the file passes a check."""
    if store.database.has_lost_its_file:
        await asyncio.sleep(_RESTORE_AFTER_S)
        await asyncio.to_thread(restore_lost_file, context, store)
    elif store.health.damage:
        with suppress(StoreDamagedError):
            if await asyncio.to_thread(store.database.read, sqlite.is_intact):
                store.health.damage = None
                return
        await asyncio.sleep(_CHECK_DAMAGE_EVERY_S)


def restore_lost_file(context: AppContext, store: Store) -> None:
    """Write the open database to its path, or the next start would resend recent alerts."""
    if store.database.has_lost_its_file:
        retake_file_lock(Path(str(store.location)))
        replaced = Path(f"{store.location}.replaced-{context.now():%Y%m%d-%H%M%S}")
        store.database.restore_lost_file(replaced)
        kept = {"what_replaced_it": str(replaced)} if replaced.exists() else {}
        log.warning("The database's file was gone, and has been written again", **kept)


async def apply_retention(context: AppContext, store: Store) -> None:
    keep, now = context.settings.retention, context.now()
    before = now - timedelta(days=keep.days)
    alerts_before = now - timedelta(days=keep.alert_days)
    while await store.write(retention.delete_unmatched, now - KEEP_UNMATCHED):
        pass
    while await store.write(retention.delete_finished, before, alerts_before):
        pass
    await store.write(retention.delete_quotas_and_messages, before)
    await store.write(earnings.delete_before, before)
