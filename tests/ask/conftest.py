import shutil
from datetime import timedelta
from itertools import count

import pytest

from newsd.store.engine.copying import copy_database
from newsd.store.engine.database import Database
from tests.fakes import news_week
from tests.fakes.server import Server
from tests.harness import Installation


@pytest.fixture(scope="session")
def week_database(tmp_path_factory):
    server, newsd = Server(), Installation(tmp_path_factory.mktemp("week"), on_postgres=False)
    try:
        news_week.live_through(newsd, server)
    finally:
        server.close()
    return newsd.database


@pytest.fixture
def week(newsd, week_database):
    """An installation that has lived through `news_week`."""
    if newsd.on_postgres:
        with Database(week_database) as source, Database(newsd.database) as target:
            copy_database(source, target)
    else:
        shutil.copy(week_database, newsd.database)
    watched = [ticker for ticker in news_week.CLOSES if ticker != "SPY"]
    newsd.configure(watchlist=watched, alerts={"timezone": "America/New_York"})
    return newsd


@pytest.fixture
def ask(week):
    seconds = count()

    def run(question, *flags, later=timedelta()):
        clock = news_week.NOW + later + timedelta(seconds=10 * next(seconds))
        return week("ask", question, "--json", *flags, clock=clock.isoformat()).json()

    return run
