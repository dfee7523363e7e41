"""The warnings at the top of every page."""

from collections.abc import Sequence
from typing import NamedTuple

from newsd.core.errors import StoreError
from newsd.ops.status import Status, status_of
from newsd.web.routing import View
from newsd.web.site import Site


class PageWarnings(NamedTuple):
    faults: Sequence[str] = ()
    standing: Sequence[str] = ()
    is_grave: bool = False
    """newsd cannot do its job at all."""


def page_warnings(site: Site, view: View) -> PageWarnings:
    """Runs on the thread that renders the page. It reuses the page's status, if it has one."""
    problems, status = site.daemon.monitor.problems, view.get("status")
    if not isinstance(status, Status):
        watched = site.daemon.watchlist_cache.watchlist
        companies = [watched[ticker] for ticker in watched.tickers]
        try:
            status = site.daemon.store.database.read(status_of, site.context, problems, companies)
        except StoreError:
            return PageWarnings(["newsd is not working: its database cannot be read"], (), True)
    return PageWarnings(status.faults, status.standing, bool(status.problems))
