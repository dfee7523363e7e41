import asyncio
import shutil

import pytest

from newsd.evaluation.ask.questions import load_companies
from newsd.store.engine.copying import copy_database
from newsd.store.engine.database import Database
from newsd.store.engine.writer import Store


@pytest.fixture(scope="session")
def invented_database(tmp_path_factory):
    async def fill():
        async with Store(database) as store:
            await load_companies(store)

    path = tmp_path_factory.mktemp("invented") / "newsd.db"
    with Database(path) as database:
        asyncio.run(fill())
    return path


@pytest.fixture
def loaded(newsd, invented_database):
    """An installation that holds the filings of the companies of `newsd eval ask`."""
    if newsd.on_postgres:
        with Database(invented_database) as source, Database(newsd.database) as target:
            copy_database(source, target)
    else:
        shutil.copy(invented_database, newsd.database)
    return newsd
