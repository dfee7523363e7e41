"""What can be seen to be wrong with the destinations without sending anything."""

from collections.abc import Collection, Iterator
from importlib.util import find_spec

from yarl import URL

from newsd.alerts.routing import Groups
from newsd.config.settings import Settings
from newsd.core.errors import FetchError
from newsd.net.hosts import HostPolicy
from newsd.watchlist.symbols import normalise_symbol


def destination_warnings(
    settings: Settings, watched: Collection[str], groups: Groups
) -> Iterator[str]:
    hosts = HostPolicy(settings.network.allow_hosts)
    for destination in settings.destinations:
        about = f"Destination {destination.name}"
        if destination.kind == "apprise":
            if find_spec("apprise") is None:
                yield f"{about} needs Apprise: pip install 'newsd[apprise]'"
        else:
            try:
                hosts.check(str(URL(destination.address).with_scheme("http")))
            except FetchError as error:
                yield f"{about} cannot be reached: {error}"
        for group in destination.groups:
            if group.lower() not in groups:
                yield (
                    f"{about} follows the group {group}, which is empty. "
                    f"Fill it with: newsd watch add TICKER --group {group}"
                )
        for ticker in map(normalise_symbol, destination.tickers):
            if ticker not in watched:
                yield f"{about} follows {ticker}, which is not on the watchlist"
