"""Templates, and the filters that they use. Everything is escaped."""

import re
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from newsd import __version__
from newsd.core.clock import describe_duration
from newsd.core.item import Item
from newsd.core.lanes import LANES, SignalType, lane_name, lane_of
from newsd.core.money import format_money
from newsd.core.signal import REASONS
from newsd.core.text import count_of, shorten
from newsd.core.urgency import ALERT_FROM, DIGEST_FROM, FLASH_FROM, Urgency, tier_of
from newsd.learning.similarity import describe_alike
from newsd.portfolio.formatting import money
from newsd.research.ask.phrasing import amount
from newsd.research.facts.financials import Figure
from newsd.sources.text import clean_url
from newsd.stories.price_line import price_in_words, size_in_words
from newsd.watchlist.assets import shown_as
from newsd.web.routing import API
from newsd.web.static_files import versioned_folder


def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("newsd.web"),
        autoescape=True,
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters: dict[str, Any] = {
        "age": age,
        "alike": describe_alike,
        "amount": lambda figure: amount(Figure(figure.value, figure.unit)).en,
        "count_of": count_of,
        "dollars": format_money,
        "duration": duration,
        "gist": lambda warning: re.split(r"[:,.] ", warning)[0],
        "in_whole": in_whole,
        "lane_name": lane_name,
        "lane_of": lane_of,
        "percent": lambda share: "–" if share is None else f"{share:.0%}",
        "quoted_price": lambda p: price_in_words(p.ticker, p.price, p.currency).en,
        "segment": lambda text: quote(text, safe=""),
        "size": lambda held: size_in_words(held.ticker, held.shares).en,
        "shorten": shorten,
        "shown_as": shown_as,
        "tier": tier_of,
        "web_link": clean_url,
        "words": lambda name: name.replace("_", " "),
    }
    environment.filters.update(filters)
    environment.tests["found_later"] = is_found_later
    environment.globals.update(
        API=API,
        LANES=LANES,
        REASONS=REASONS,
        TIER_FROM={"FLASH": FLASH_FROM, "ALERT": ALERT_FROM, "DIGEST": DIGEST_FROM},
        TIERS=list(reversed(Urgency)),
        SIGNAL_TYPES=list(SignalType),
        STATIC=versioned_folder(),
        VERSION=__version__,
    )
    return environment


def age(moment: datetime, now: datetime) -> str:
    seconds = (now - moment).total_seconds()
    if abs(seconds) < 60:
        return "just now"
    span = describe_duration(abs(seconds)) if abs(seconds) >= 90 else "1 min"
    return f"{span} ago" if seconds > 0 else f"in {span}"


def is_found_later(item: Item) -> bool:
    """So long after it was published that its age alone would mislead."""
    return item.first_seen_at - item.published_at > timedelta(minutes=30)


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms" if seconds >= 0.001 else "<1 ms"
    return f"{seconds:.1f} s" if seconds < 10 else describe_duration(seconds)


def in_whole(amount: float, currency: str) -> str:
    """A sum at a glance: only a small one keeps its cents."""
    return money(amount if abs(amount) < 10 else round(amount), currency).replace("-", "−")
