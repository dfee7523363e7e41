"""What commands print: lines, tables, JSON and signal cards.

Untrusted text goes in as `Text`, so that it is never read as markup.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, tzinfo
from typing import Any, TypeVar

from pydantic_core import to_json
from rich import box
from rich.console import Console, Group, RenderableType
from rich.panel import Panel
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from newsd.core.lanes import lane_name
from newsd.core.paging import Excerpt
from newsd.core.signal import REASONS, LaneResult, Signal, Timing, UrgencyReason
from newsd.core.urgency import Urgency, tier_of
from newsd.reading.labels import type_in_words

T = TypeVar("T")

out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)

_TIER_COLOURS = {
    Urgency.FLASH: "red",
    Urgency.ALERT: "yellow",
    Urgency.DIGEST: "cyan",
    Urgency.FYI: "bright_black",
}
_CARD_WIDTH = 110
_BAR_CELLS = 10
_zone: tzinfo | None = None


def tier(urgency: Urgency) -> Text:
    return Text(urgency, style=f"bold {_TIER_COLOURS[urgency]}")


def print_json(value: object) -> None:
    """Takes our records and dataclasses as well as plain values."""
    sys.stdout.write(f"{to_json(value).decode()}\n")


def say(message: str, style: str = "") -> None:
    """One unbroken line, so that a path or command in it can be copied."""
    out.print(Text(message, style=style), soft_wrap=True)


def warn(message: str) -> None:
    out.print(Text.assemble(("Warning: ", "bold yellow"), message), soft_wrap=True)


def say_if_cut(shown: Excerpt[Any]) -> None:
    """On standard error, so that it may follow JSON too."""
    if shown.more:
        err.print(f"{shown.more:,} more not shown. For all {shown.total:,}, add: --limit 0")


@contextmanager
def limited(fetch: Callable[[int | None], list[T]], limit: int) -> Iterator[list[T]]:
    """Give up to `limit` entries, then say if there are more. For lists too long to count."""
    found = fetch(limit + 1 if limit else None)
    yield found[: limit or None]
    if 0 < limit < len(found):
        err.print(f"Only the newest {limit:,} shown. For all, add: --limit 0")


def table(*headings: str, rows: Iterable[Iterable[RenderableType]] = ()) -> Table:
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in headings:
        grid.add_column(heading, overflow="fold")
    for row in rows:
        grid.add_row(*row)
    return grid


def show_times_in(zone: tzinfo) -> None:
    global _zone
    _zone = zone


def local_time(moment: datetime) -> str:
    return f"{moment.astimezone(_zone):%Y-%m-%d %H:%M}"


def progress_bar() -> Progress:
    """On standard error, and only if that is a terminal."""
    return Progress(
        TextColumn("{task.description}"),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        console=err,
        transient=True,
        disable=not err.is_terminal,
        # Piped output must stay on its pipe rather than be drawn above the bar.
        redirect_stdout=out.is_terminal,
    )


def card(signal: Signal) -> Panel:
    """A signal as a card: what happened, how it was scored, and why."""
    item = signal.item
    origin = [item.publisher or item.source, local_time(item.published_at)]
    origin += [f"topic {name}" for name in item.topics]
    parts: list[RenderableType] = [
        Text(item.title, style="bold"),
        Text(
            " · ".join([*origin, f"market {signal.listing_session or signal.market_session}"]),
            style="dim",
        ),
    ]
    if item.url:
        parts.append(Text(item.url, style="dim underline", overflow="fold"))
    # The plain summary repeats the title, so only a model's is worth the room.
    if item.facts.move:
        parts += ["", Text(item.summary)]
    elif signal.summary_en and item.title[:40] not in signal.summary_en:
        parts += ["", Text(signal.summary_en), Text(signal.summary_zh or "")]
    if signal.story_update:
        parts.append(Text(f"Update: {signal.story_update}", style="magenta"))
    parts += ["", _lanes(signal) if signal.agents_breakdown else Text(signal.reasoning)]
    parts += ["", _verdict(signal)]
    parts += [Text(rule, style="magenta") for rule in signal.rules_in_words()]
    if signal.feedback:
        parts.append(Text("\n  ".join(signal.feedback.in_words()), style="magenta"))
    return Panel(
        Group(*parts),
        title=_heading(signal),
        title_align="left",
        subtitle=Text(signal.id, style="dim"),
        subtitle_align="right",
        border_style=_TIER_COLOURS[signal.urgency],
        width=_CARD_WIDTH,
    )


def _heading(signal: Signal) -> Text:
    marks = {
        "degraded": signal.degraded,
        "late": signal.late,
        "already told": signal.repeat_of_told,
        "too old to send": signal.timing is Timing.OLD,
    }
    return Text(" · ").join(
        [
            tier(signal.urgency),
            Text(" ".join(signal.item.touches[:8] or signal.item.topics) or "market", style="bold"),
            *map(Text, filter(None, [type_in_words(signal)])),
            *(Text(mark, style="magenta") for mark, applies in marks.items() if applies),
        ]
    )


def _lanes(signal: Signal) -> Table:
    grid = Table(box=None, pad_edge=False, header_style="dim", expand=True)
    for heading in ("lane", "impact", "conf.", "by"):
        grid.add_column(heading, no_wrap=True)
    grid.add_column("why", ratio=1, overflow="fold")
    for result in signal.agents_breakdown:
        why = Text(result.reasoning or "")
        if result.error:
            why.append(f" [{result.error}]", style="magenta")
        confidence = "" if result.confidence_score is None else f"{result.confidence_score:.2f}"
        grid.add_row(lane_name(result.agent_id), _bar(result), confidence, result.backend, why)
    for lane in signal.skipped_lanes:
        grid.add_row(
            lane_name(lane), "skipped", "", "", "The orchestrator left it out.", style="dim"
        )
    return grid


def _bar(result: LaneResult) -> Text:
    if result.impact_score is None:
        return Text("no answer", style="magenta")
    filled = round(result.impact_score * _BAR_CELLS)
    return Text.assemble(
        ("█" * filled, _TIER_COLOURS[tier_of(result.impact_score)]),
        ("·" * (_BAR_CELLS - filled), "dim"),
        f" {result.impact_score:.2f}",
    )


def _verdict(signal: Signal) -> Text:
    lifted = signal.urgency_reason is UrgencyReason.HARD_RULE
    why = REASONS[signal.urgency_reason] + (f" ({signal.hard_rule})" if lifted else "")
    verdict = Text.assemble(
        tier(signal.urgency),
        f": {why}. Impact {signal.impact_score:.2f}, confidence {signal.confidence_score:.2f}.",
    )
    if others := [link.ticker for link in signal.tickers_linked if link.link_type == "sector"]:
        verdict.append(f" Also touches {', '.join(others)}.")
    return verdict
