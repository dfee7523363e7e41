"""Templates, and the small functions that they use. Everything is escaped."""

from datetime import datetime
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from newsd import __version__
from newsd.core.clock import describe_duration
from newsd.core.lanes import SignalType, lane_name
from newsd.core.signal import REASONS
from newsd.core.text import count_of, shorten
from newsd.core.urgency import Urgency, tier_of
from newsd.sources.text import clean_url
from newsd.web.routing import API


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
        "count_of": count_of,
        "dollars": dollars,
        "duration": duration,
        "lane_name": lane_name,
        "percent": lambda share: "–" if share is None else f"{share:.0%}",
        "segment": lambda text: quote(text, safe=""),
        "shorten": shorten,
        "tier": tier_of,
        "web_link": clean_url,
        "words": lambda name: name.replace("_", " "),
    }
    environment.filters.update(filters)
    environment.globals.update(
        API=API,
        REASONS=REASONS,
        TIERS=list(reversed(Urgency)),
        SIGNAL_TYPES=list(SignalType),
        VERSION=__version__,
    )
    return environment


def age(moment: datetime, now: datetime) -> str:
    seconds = (now - moment).total_seconds()
    if abs(seconds) < 60:
        return "just now"
    span = describe_duration(abs(seconds)) if abs(seconds) >= 90 else "1 min"
    return f"{span} ago" if seconds > 0 else f"in {span}"


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms" if seconds >= 0.001 else "<1 ms"
    return f"{seconds:.1f} s" if seconds < 10 else describe_duration(seconds)


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.4f}"
