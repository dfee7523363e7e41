"""`newsd stories`, and how a story is printed."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

import typer
from rich.text import Text

from newsd.cli.display import limited, local_time, out, print_json, say, tier
from newsd.cli.options import ConfigOption, JsonOption, LimitOption, parse_tickers, read, start
from newsd.core.clock import describe_duration
from newsd.core.story import Story
from newsd.core.text import count_of, one_line
from newsd.core.urgency import Urgency
from newsd.ops.stories import list_stories, silenced_stories
from newsd.pipeline.context import AppContext
from newsd.store.stories import StoryFilter
from newsd.stories.outline import outline_of


def stories(
    limit: LimitOption = 20,
    ticker: Annotated[
        list[str] | None, typer.Option(help="Only those about it. Repeat it, or use commas.")
    ] = None,
    min_urgency: Annotated[
        Urgency, typer.Option(case_sensitive=False, help="Only those of this tier or a higher one.")
    ] = Urgency.FYI,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the newest stories: one for each event, with its reports."""
    wanted = StoryFilter(tickers=parse_tickers(ticker) if ticker else (), min_urgency=min_urgency)
    context = start(config)
    with limited(lambda count: read(context, list_stories, wanted, count), limit) as found:
        print_json(found) if as_json else show_stories(found, context)
    if not (found or as_json):
        is_filtered = wanted != StoryFilter()
        say(
            "No story fits."
            if is_filtered
            else "Nothing yet. Fetch some news with: newsd run --once"
        )


def show_stories(found: Sequence[Story], context: AppContext) -> None:
    silenced = read(context, silenced_stories, found)
    for story in found:
        _show(story, silenced.get(story.id), context.now())


def _show(story: Story, silenced: str | None, now: datetime) -> None:
    outline = outline_of(story)
    out.print(Text.assemble(tier(story.urgency), " ", (one_line(outline.heading), "bold")))
    for line in (story.title, *outline.lines):
        say(f"  {one_line(line)}")
    remarks = (
        f"{describe_duration((now - story.first_at).total_seconds())} ago",
        count_of(len(story.items), "report"),
        f"{silenced or 'told'} {local_time(story.told_at)}" if story.told_at else "not told",
        story.id,
    )
    say(f"  {' · '.join(remarks)}\n", "dim")
