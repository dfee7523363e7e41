"""The options of `newsd replay`, read into a period and a changed copy of the settings."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from pydantic import ValidationError

from newsd.config.explain import explain, suggest
from newsd.config.settings import Settings
from newsd.core.clock import as_utc
from newsd.core.errors import InputError
from newsd.core.lanes import LANES

_SPAN = re.compile(r"(\d{1,5}) ?([hdw])")
_UNITS = {"h": timedelta(hours=1), "d": timedelta(days=1), "w": timedelta(weeks=1)}


def read_period(
    since: str | None, until: str | None, now: datetime
) -> tuple[datetime | None, datetime | None]:
    """From the first time up to the second. A bare date takes in the whole of that UTC day."""
    start = None if since is None else _moment("--since", since, now, timedelta())
    end = None if until is None else _moment("--until", until, now, timedelta(days=1))
    if start and end and start >= end:
        raise InputError("--since must be earlier than --until")
    return start, end


def with_overrides(
    settings: Settings,
    *,
    pins: Sequence[str] = (),
    weights: Sequence[str] = (),
    urgency_rule: str | None = None,
    source_kinds: Sequence[str] = (),
) -> Settings:
    """A copy of the settings with these options. Pins are added; the others replace."""
    tables: dict[str, Any] = settings.model_dump(include={"orchestrator", "lanes", "aggregation"})
    for option in pins:
        kind, lanes = _pair("--pin", option, "yahoo=macromind")
        tables["orchestrator"]["pins"].setdefault(kind, []).extend(lanes.split(","))
    for option in weights:
        lane, weight = _pair("--weight", option, "macromind=1.5")
        if lane not in (known := {*LANES, *settings.lanes}):
            raise InputError(f"--weight: there is no lane {lane[:30]!r}{suggest(lane, known)}")
        tables["lanes"].setdefault(lane, {})["weight"] = weight
    if urgency_rule is not None:
        tables["aggregation"]["urgency_rule"] = urgency_rule
    if source_kinds:
        tables["orchestrator"]["source_kinds"] = ",".join(source_kinds).lower().split(",")
    unchanged = {"llm": settings.llm, "sources": settings.sources}
    try:
        checked = Settings.model_validate(tables | unchanged)
    except ValidationError as error:
        problem = explain(error, Settings)
        raise InputError(f"the what-if options cannot be used: {problem}") from None
    return settings.model_copy(update={name: getattr(checked, name) for name in tables})


def _pair(option: str, text: str, example: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in text.lower().partition("="))
    if not name or not value:
        raise InputError(f"{option}: write it like {example}, not {text[:40]!r}")
    return name, value


def _moment(option: str, text: str, now: datetime, past_midnight: timedelta) -> datetime:
    text = text.strip()
    try:
        if span := _SPAN.fullmatch(text.lower()):
            return now - int(span[1]) * _UNITS[span[2]]
        if len(text) <= len("2026-06-09"):
            return datetime.combine(date.fromisoformat(text), time(), UTC) + past_midnight
        return as_utc(datetime.fromisoformat(text))
    except (ValueError, OverflowError):
        raise InputError(
            f"{option}: write it like 30d, 2026-06-09 or 2026-06-09T14:30Z, not {text[:40]!r}"
        ) from None
