"""`newsd worker`."""

import logging

from newsd.cli.options import ConfigOption, open_database, start
from newsd.cli.run import stay_up
from newsd.core.errors import ConfigError


def worker(config: ConfigOption = None) -> None:
    """Share the work with other machines, on PostgreSQL. Like run, with no dashboard."""
    import asyncio

    from newsd.daemon.factory import has_workers

    setup = start(config, logging.INFO)
    if not has_workers(setup):
        raise ConfigError('workers need database = "postgresql://…"; on SQLite use: newsd run')

    with open_database(setup) as database:
        asyncio.run(stay_up(setup, database, dashboard=False))
