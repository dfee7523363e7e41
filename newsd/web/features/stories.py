"""List stories, and fetch one."""

from pydantic import Field

from newsd.core.story import Story
from newsd.core.urgency import Urgency
from newsd.ops import stories
from newsd.store.stories import StoryFilter
from newsd.web.filters import TIME_AND_ID, Tier
from newsd.web.inputs import HttpError, Page, Paged, Text, Ticker, quoted
from newsd.web.routing import Routes
from newsd.web.site import Site

routes = Routes()


class StoryQuery(Paged):
    ticker: list[Ticker] = Field([], max_length=50, description="About any of these.")
    min_urgency: Tier | None = Field(None, description="Of this tier or a higher one.")


@routes.api("GET", "/stories")
async def list_stories(site: Site, query: StoryQuery) -> Page[Story]:
    """Stories, the latest to begin first."""
    wanted = StoryFilter(tickers=query.ticker, min_urgency=query.min_urgency or Urgency.FYI)
    found = await site.read(stories.list_stories, wanted, query.to_fetch, query.key(TIME_AND_ID))
    return query.page_of(found, lambda last: (last.first_at, last.id))


@routes.api("GET", "/stories/{id}")
async def get_story_by_id(site: Site, id: Text) -> Story:
    """One story."""
    if story := await site.read(stories.find_story, id):
        return story
    raise HttpError(404, f"id: no story has the id {quoted(id)}")
