"""An `Asker` for this installation, with its model if one is configured."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from newsd.daemon.setup import Setup
from newsd.llm.budget import Budget
from newsd.llm.client import ModelClient
from newsd.research.ask.asker import Asker
from newsd.store.meters import StoredMeter
from newsd.store.writer import Store


@asynccontextmanager
async def open_asker(setup: Setup, store: Store, *, local: bool = False) -> AsyncIterator[Asker]:
    async with open_models(setup, store, local=local) as models:
        settings = setup.settings.ask
        yield Asker(store, setup.now, watched=setup.tickers, models=models, settings=settings)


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
        yield ModelClient(llm, transport, Budget(llm, StoredMeter(store), setup.now))
    finally:
        await transport.close()
