"""A story as a list shows it: a heading, and a few lines under its title."""

from collections.abc import Sequence
from itertools import dropwhile
from typing import NamedTuple

from newsd.core.item import Item
from newsd.core.reading import Stage
from newsd.core.story import Story
from newsd.stories.move_wording import cause_in_words
from newsd.stories.wording import describe

_MOST_TICKERS = 8


class Outline(NamedTuple):
    heading: str
    """Whom it is about and, if newsd can say, what happened."""
    lines: tuple[str, ...]
    """Its figures, a move's cause, and what came of it."""


def outline_of(story: Story) -> Outline:
    lead_first = sorted(story.items, key=lambda item: item.id != story.lead_id)
    described = describe(lead_first, "en")
    topics = [f"topic {name}" for name in story.topics]
    about = " ".join(story.tickers[:_MOST_TICKERS]) or ("" if topics else "Market")
    lead = next(iter(lead_first), None)
    is_a_shock = lead and lead.reading and lead.reading.shock
    about = f"Market (bears on {about})" if is_a_shock and story.tickers else about
    heading = " · ".join(filter(None, (about, *topics, described.label)))
    cause = [cause_in_words(lead.facts.move.cause, "en")] if lead and lead.facts.move else []
    turn = change_of_stage(story.items, story.lead_id)
    later = [f"Later: {turn.title}"] if turn else []
    return Outline(heading, (*described.lines, *cause, *later))


def change_of_stage(items: Sequence[Item], shown_id: str) -> Item | None:
    """The report that confirmed or undid the one whose headline is shown."""
    facts = [(item, item.reading) for item in items if item.reading and item.reading.is_fact]
    since_shown = list(dropwhile(lambda fact: fact[0].id != shown_id, facts))
    if not since_shown:
        return None
    stages = list(Stage)
    furthest, _ = max(since_shown, key=lambda fact: stages.index(fact[1].stage))
    return None if furthest.id == shown_id else furthest
