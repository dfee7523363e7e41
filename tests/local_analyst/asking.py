"""Putting one invented item to the local analyst."""

from datetime import UTC, datetime

from newsd.agents.local.analyst import assess
from newsd.agents.local.coverage import Coverage
from newsd.aggregation.merge import UrgencyBounds, merge_answers
from newsd.config.settings import Settings
from newsd.core.item import Facts, Item
from newsd.core.lanes import SENTIMENTPULSE
from newsd.reading.reader import read_item

NOON = datetime(2026, 3, 10, 16, tzinfo=UTC)
NAMES = {"ZNTR": "Zentara"}
_SETTINGS = Settings()


def item(title, *, tickers=("ZNTR",), at=NOON, summary="", kind="rss", **facts):
    return Item(
        id="item",
        title=title,
        summary=summary,
        source="test",
        source_kind=kind,
        published_at=at,
        first_seen_at=at,
        tickers=tickers,
        story_id="story",
        facts=Facts(**facts),
    )


def read(title, **details):
    """The item with its reading."""
    asked = item(title, **details)
    return asked.model_copy(update={"reading": read_item(asked, NAMES)[0].reading})


def answers(title, *, coverage=None, **details):
    asked = read(title, **details)
    return assess(asked, asked.reading, coverage or Coverage(), NAMES)


def signal(title, *, coverage=None, **details):
    """The merged view of the four lanes that run without a social source."""
    found = answers(title, coverage=coverage, **details)
    lanes = [answer for lane, answer in found.items() if lane != SENTIMENTPULSE]
    return merge_answers(lanes, _SETTINGS, UrgencyBounds.of(read(title, **details), _SETTINGS))
