"""Listening, beside a running daemon."""

import errno
import logging
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from newsd.config.settings import WebSettings
from newsd.core.errors import ConfigError, NewsdError
from newsd.daemon.controls import Controls
from newsd.web.access import is_loopback
from newsd.web.app import application
from newsd.web.site import Site

_SHUTDOWN_S = 0.5
_MAX_ADDRESS_BYTES = 65536
_ANY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def _check_exposure(settings: WebSettings) -> None:
    if settings.token is None and not is_loopback(settings.host):
        raise ConfigError(
            f"web.token: is required, as web.host = {settings.host!r} opens the dashboard to "
            "other machines; make one with: openssl rand -hex 24"
        )


@asynccontextmanager
async def serving(daemon: Controls, banner: str | None = None) -> AsyncIterator[str]:
    """Gives the dashboard's address. `banner` is shown at the top of every page."""
    settings = daemon.context.settings.web
    _check_exposure(settings)
    # aiohttp logs a traceback for each malformed request. Our own failures are logged in `app`.
    logging.getLogger("aiohttp.server").setLevel(logging.CRITICAL)
    with Site(daemon, banner) as site:
        runner = web.AppRunner(
            application(site),
            access_log=None,
            shutdown_timeout=_SHUTDOWN_S,
            max_line_size=_MAX_ADDRESS_BYTES,
        )
        await runner.setup()
        try:
            await _listen(runner, settings)
            host = _ANY_ADDRESS.get(settings.host, settings.host)
            yield f"http://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}/"
        finally:
            await runner.cleanup()


async def _listen(runner: web.AppRunner, settings: WebSettings) -> None:
    try:
        await web.TCPSite(runner, settings.host, settings.port).start()
    except (OSError, UnicodeError) as error:
        number = getattr(error, "errno", None) or 0
        if number == errno.EADDRINUSE:
            raise NewsdError(
                f"port {settings.port} on {settings.host} is already in use; "
                "choose another under [web] port, or set enabled = false there"
            ) from None
        cause = os.strerror(number).lower() if number > 0 else "no such host"
        raise ConfigError(
            f"web: cannot listen on {settings.host}:{settings.port}: {cause}"
        ) from None
