"""Stories as every front shows them: with their items, and the facts that those state."""

from datetime import datetime

from sqlalchemy import Connection

from newsd.core.story import Story
from newsd.store import stories
from newsd.store.stories import StoryFilter
from newsd.stories.facts import facts_of


def list_stories(
    connection: Connection,
    wanted: StoryFilter,
    limit: int | None,
    before: tuple[datetime, str] | None = None,
) -> list[Story]:
    """The newest first. `before` is the `first_at` and id of the last page's last story."""
    return list(map(_with_facts, stories.newest(connection, wanted, limit, before)))


def find_story(connection: Connection, story_id: str) -> Story | None:
    story = stories.by_ids(connection, [story_id]).get(story_id)
    return _with_facts(story) if story else None


def _with_facts(story: Story) -> Story:
    return story.model_copy(update={"facts": facts_of(story.items)})
