"""An `Asker` for this installation, with its model if one is configured."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from newsd.llm.budget import Budget
from newsd.llm.client import ModelClient
from newsd.pipeline.context import Setup
from newsd.pipeline.shared_semaphore import open_slots
from newsd.research.ask.asker import Asker
from newsd.research.ask.onnx_encoder import OnnxEncoder
from newsd.store.engine.writer import Store
from newsd.store.quotas import StoredMeter


@asynccontextmanager
async def open_asker(setup: Setup, store: Store, *, local: bool = False) -> AsyncIterator[Asker]:
    async with open_models(setup, store, local=local) as models:
        yield asker_for(setup, store, models)


def asker_for(setup: Setup, store: Store, models: ModelClient | None) -> Asker:
    ask, may_download = setup.settings.ask, setup.settings.network.allow_hosts is None
    encoder = OnnxEncoder(ask.embeddings, may_download=may_download) if ask.embeddings else None
    return Asker(
        store,
        setup.now,
        watched=setup.tickers,
        models=models,
        settings=ask,
        encoder=encoder,
        chain=setup.supply_chain,
    )


@asynccontextmanager
async def open_models(
    setup: Setup, store: Store, *, local: bool
) -> AsyncIterator[ModelClient | None]:
    llm = setup.settings.llm
    if llm is None or local:
        yield None
        return
    from newsd.llm.transport import OpenAiTransport

    transport = OpenAiTransport(llm, setup.hosts, setup.redact)
    try:
        async with open_slots(setup.settings, store) as slots:
            yield ModelClient(llm, transport, Budget(llm, StoredMeter(store), setup.now), slots)
    finally:
        await transport.close()
