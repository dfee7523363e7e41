"""Writing the brief, and queueing it for destinations."""

import asyncio
from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection

from newsd.alerts.queueing import queue_text
from newsd.ops.ask import open_models
from newsd.pipeline.context import AppContext
from newsd.research.brief import document
from newsd.research.brief.data import load_brief_data
from newsd.research.brief.document import Brief
from newsd.research.brief.prose import with_prose
from newsd.research.brief.sections import write_brief
from newsd.store.engine.writer import Store


async def brief_of(context: AppContext, store: Store, days: float, *, local: bool = False) -> Brief:
    material = await store.read(load_brief_data, context.supply_chain, context.now(), days)
    brief = await asyncio.to_thread(write_brief, material)
    async with open_models(context, store, local=local) as models:
        return await with_prose(brief, models, context.settings.ask.model) if models else brief


def queue_brief(
    connection: Connection, context: AppContext, brief: Brief, names: Sequence[str], at: datetime
) -> None:
    """Queue it as Markdown for a webhook, and as plain text for a person."""
    for destination in context.settings.destinations:
        if destination.name in names:
            text = (document.plain if destination.is_person else document.markdown)(brief)
            queue_text(
                connection, destination.name, brief_id_at(at), brief.title, text, context.now()
            )


def brief_id_at(moment: datetime) -> str:
    return f"brief_{moment:%Y%m%dT%H%M%SZ}"
