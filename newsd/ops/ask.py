"""An `Asker` for this installation, with its model if one is configured."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from newsd.llm.budget import Budget
from newsd.llm.client import ModelClient, open_model_client
from newsd.pipeline.context import AppContext
from newsd.pipeline.shared_semaphore import open_shared_semaphore
from newsd.research.ask.asker import Asker
from newsd.research.ask.onnx_encoder import OnnxEncoder
from newsd.store.engine.writer import Store
from newsd.store.quotas import StoredQuota


def asker_for(context: AppContext, store: Store, models: ModelClient | None) -> Asker:
    ask, may_download = context.settings.ask, context.settings.network.allow_hosts is None
    encoder = OnnxEncoder(ask.embeddings, may_download=may_download) if ask.embeddings else None
    return Asker(
        store,
        context.now,
        watched=context.tickers,
        models=models,
        settings=ask,
        encoder=encoder,
        chain=context.supply_chain,
    )


@asynccontextmanager
async def open_models(
    context: AppContext, store: Store, *, local: bool
) -> AsyncIterator[ModelClient | None]:
    llm = context.settings.llm
    if llm is None or local:
        yield None
        return
    budget = Budget(llm, StoredQuota(store), context.now)
    async with (
        open_shared_semaphore(context.settings, store) as semaphore,
        open_model_client(llm, context.hosts, context.redact, budget, semaphore) as models,
    ):
        yield models
