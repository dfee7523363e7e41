"""`newsd worker`."""

import asyncio
import logging

from newsd.cli.console import LAST_LINES_S, non_blocking_console
from newsd.cli.options import ConfigOption, start
from newsd.cli.run import stay_up
from newsd.config.paths import PostgresUrl
from newsd.core.errors import ConfigError
from newsd.daemon.exit_notice import open_or_notify


def worker(config: ConfigOption = None) -> None:
    """Share the work with other machines, on PostgreSQL. Like run, with no dashboard."""
    context = start(config, logging.INFO)
    if not isinstance(context.database, PostgresUrl):
        raise ConfigError('workers need database = "postgresql://…"; on SQLite use: newsd run')

    with non_blocking_console(patience_s=LAST_LINES_S), open_or_notify(context) as database:
        asyncio.run(stay_up(context, database, dashboard=False))
