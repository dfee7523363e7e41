"""What a kind of source implies about its items, looked up by the name that they carry.

Traits are declared on the `Kind`, in the source's own module. That module is loaded by name and on
first use, a built-in one as a plug-in is, so that no layer below `sources` has to import it.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, lru_cache
from importlib.metadata import EntryPoints, entry_points
from pkgutil import resolve_name

from newsd.core.item import Facts, Item

PLUGIN_GROUP = "newsd.sources"
BUILT_IN_KINDS = {
    "rss": "newsd.sources.rss:RSS",
    "press_release": "newsd.sources.press_wires:PRESS_RELEASE",
    "yahoo": "newsd.sources.yahoo:YAHOO",
    "sec": "newsd.sources.sec.poller:SEC",
    "google_news": "newsd.sources.google_news:GOOGLE_NEWS",
    "cninfo": "newsd.sources.cninfo:CNINFO",
    "halts": "newsd.sources.halts:HALTS",
    "econ_calendar": "newsd.sources.econ_calendar:ECON_CALENDAR",
    "official": "newsd.sources.official.poller:OFFICIAL",
    "reddit": "newsd.sources.social.reddit:REDDIT",
    "stocktwits": "newsd.sources.social.stocktwits:STOCKTWITS",
    "youtube": "newsd.sources.social.youtube:YOUTUBE",
}


class Origin(Enum):
    """Who wrote a source's items."""

    PRESS = auto()
    """Only the headline and the first two sentences are read."""
    COMPANY = auto()
    """Read further, as a release may bury its news. In a story it outranks the press."""
    FILING = auto()
    """Read further, and outranks a release. Two with one title may be two events."""
    AGENCY = auto()
    """Read further, outranks a release, and is official action on the industries that it names."""
    CALENDAR = auto()
    """Outranks a release."""
    SOCIAL = auto()
    """Discounted as unverified, and joins no story. SentimentPulse runs while one is active."""


@dataclass(frozen=True, kw_only=True)
class Traits:
    """The fields of a `Kind` that decide how its items are read, grouped and scored."""

    origin: Origin = Origin.PRESS
    pins: tuple[str, ...] = ()
    """The lanes that the orchestrator may never skip for its items."""
    facts_in_text: Callable[[str], Facts] | None = None
    """Finds the facts that a poll would have stated, for a record that is handed in as text."""


@lru_cache(maxsize=256)
def traits_of(kind: str) -> Traits:
    """The defaults if the kind is unknown, as a record for `analyze` may name any."""
    found = None
    if kind in BUILT_IN_KINDS:
        found = resolve_name(BUILT_IN_KINDS[kind])
    else:
        # A broken plug-in is reported when a source is configured with it.
        with suppress(Exception):
            found = _plugins()[kind].load()
    return found if isinstance(found, Traits) else Traits()


def origin_of(item: Item) -> Origin:
    return traits_of(item.source_kind).origin


@cache
def kinds_with(origin: Origin) -> tuple[str, ...]:
    """The names of the built-in and plug-in kinds of this origin."""
    names = (*BUILT_IN_KINDS, *_plugins().names)
    return tuple(name for name in names if traits_of(name).origin is origin)


@cache
def _plugins() -> EntryPoints:
    return entry_points(group=PLUGIN_GROUP)
