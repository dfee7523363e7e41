"""`newsd worker`."""

import asyncio
import logging

from newsd.cli.options import ConfigOption, open_database, start
from newsd.cli.run import stay_up
from newsd.core.errors import ConfigError
from newsd.daemon.factory import has_workers


def worker(config: ConfigOption = None) -> None:
    """Share the work with other machines, on PostgreSQL. Like run, with no dashboard."""
    context = start(config, logging.INFO)
    if not has_workers(context):
        raise ConfigError('workers need database = "postgresql://…"; on SQLite use: newsd run')

    with open_database(context) as database:
        asyncio.run(stay_up(context, database, dashboard=False))
