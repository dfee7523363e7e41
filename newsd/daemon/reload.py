"""SIGHUP: drain, and start again in the same process under the config as it now stands."""

import signal
import sys
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager

import structlog

from newsd.core.errors import ConfigError, NewsdError
from newsd.daemon.service import RunStats, Service
from newsd.daemon.signal_handling import handling, on_stop_signal
from newsd.daemon.systemd import notify
from newsd.pipeline.context import AppContext

log = structlog.get_logger()


Opener = Callable[[AppContext], AbstractAsyncContextManager[Service]]


class Reloader:
    """Runs one daemon after another, each under the config that the last SIGHUP read."""

    def __init__(
        self, context: AppContext, read_config: Callable[[], AppContext], opener: Opener
    ) -> None:
        self._read_config, self._opener = read_config, opener
        self._in_force = context
        self._wanted: AppContext | None = context
        self._daemon: Service | None = None
        self._stopping = False
        self._began_in_a_terminal = sys.stderr.isatty()

    async def run(self) -> RunStats:
        stats = RunStats()
        with on_stop_signal(self._stop), handling(signal.SIGHUP, self._reload):
            while self._wanted and not self._stopping:
                context, self._wanted = self._wanted, None
                try:
                    stats = await self._run_under(context)
                except NewsdError as error:
                    if context is self._in_force:
                        raise
                    # The new config is valid but could not start, as when its port is in use.
                    _refuse(error)
                    self._wanted = self._wanted or self._in_force
        return stats

    async def _run_under(self, context: AppContext) -> RunStats:
        async with self._opener(context) as daemon:
            if context is not self._in_force:
                log.info("The config is reloaded")
            self._in_force, self._daemon = context, daemon
            if not (self._stopping or self._wanted):
                await daemon.run_forever()
            return daemon.stats

    def _stop(self) -> None:
        notify("STOPPING=1")
        log.info("Stopping")
        self._stopping = True
        if self._daemon:
            self._daemon.request_stop()

    def _reload(self) -> None:
        if self._began_in_a_terminal and not sys.stderr.isatty():
            self._stop()  # a real hang-up: the terminal has closed
            return
        try:
            context = self._read_config()
            if context.database != self._in_force.database:
                raise ConfigError("database: a change needs a restart")
            if self._daemon and self._daemon.is_in_an_outage:
                raise NewsdError(
                    "a reload would lose the news held in memory; retry when the database works"
                )
        except NewsdError as error:
            _refuse(error)
            return
        notify(f"RELOADING=1\nMONOTONIC_USEC={time.monotonic_ns() // 1000}")
        self._wanted = context
        if self._daemon:
            self._daemon.request_stop()


def _refuse(error: NewsdError) -> None:
    log.error("The new config is refused, and the old one stays in force", error=str(error))
