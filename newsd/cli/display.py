"""The terminal. Untrusted text goes in as `Text`, so that it is never read as markup."""

from datetime import datetime

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from newsd.core.clock import describe_duration
from newsd.core.urgency import Urgency

out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)

TIER_COLOURS = {
    Urgency.FLASH: "red",
    Urgency.ALERT: "yellow",
    Urgency.DIGEST: "cyan",
    Urgency.FYI: "bright_black",
}


def tier(urgency: Urgency) -> Text:
    return Text(urgency, style=f"bold {TIER_COLOURS[urgency]}")


def say(message: str, style: str = "") -> None:
    """One unbroken line, so that a path or command in it can be copied."""
    out.print(Text(message, style=style), soft_wrap=True)


def warn(message: str) -> None:
    out.print(Text.assemble(("Warning: ", "bold yellow"), message), soft_wrap=True)


def table(*headings: str) -> Table:
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in headings:
        grid.add_column(heading, overflow="fold")
    return grid


def local_time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def ago(moment: datetime | None, now: datetime) -> str:
    return f"{describe_duration((now - moment).total_seconds())} ago" if moment else "never"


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
