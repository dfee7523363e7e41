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
    llm, settings = setup.settings.llm, setup.settings.ask
    if llm is None or local:
        yield Asker(store, setup.now, watched=setup.tickers, settings=settings)
        return
    from newsd.llm.transport import OpenAiTransport

    transport = OpenAiTransport(llm, setup.hosts, setup.redact)
    try:
        models = ModelClient(llm, transport, Budget(llm, StoredMeter(store), setup.now))
        yield Asker(store, setup.now, watched=setup.tickers, models=models, settings=settings)
    finally:
        await transport.close()
