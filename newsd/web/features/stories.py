"""List stories, and fetch one."""

from newsd.core.story import Story
from newsd.ops import stories
from newsd.store import signals
from newsd.web.features.signals import signal_page
from newsd.web.filters import StoryQuery
from newsd.web.inputs import HttpError, Page, Text, quoted
from newsd.web.routing import Routes, View
from newsd.web.site import Site

routes = Routes()


@routes.api("GET", "/stories")
async def list_stories(site: Site, query: StoryQuery) -> Page[Story]:
    """Stories, the latest to begin first."""
    return await site.read(query.page)


@routes.api("GET", "/stories/{id}")
async def get_story_by_id(site: Site, id: Text) -> Story:
    """One story."""
    if story := await site.read(stories.find_story, id):
        return story
    raise HttpError(404, f"id: no story has the id {quoted(id)}")


@routes.page("/stories/{id}", "signal.html")
async def story_page(site: Site, id: Text) -> View:
    """The page of its lead report's signal, which lists the others."""
    story, found = await get_story_by_id(site, id), await site.read(signals.of_story, id)
    if not found:
        raise HttpError(404, f"{quoted(story.title)} has not been scored yet")
    lead = max(found, key=lambda each: (each.item.id == story.lead_id, each.urgency.rank))
    return await signal_page(site, lead.id)
