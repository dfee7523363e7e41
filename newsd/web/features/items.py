"""List items, explain what became of one, and submit one."""

from dataclasses import replace
from typing import Annotated

from pydantic import AliasChoices, Field

from newsd.core.errors import InputError
from newsd.core.item import Item
from newsd.core.paging import Excerpt, Window
from newsd.daemon.controls import POSTED
from newsd.ops.why import MAX_FOUND, Explanation, explain
from newsd.sources.catalogue import BUILT_IN
from newsd.sources.records import BadRecord, read_records
from newsd.store import items
from newsd.stories.identity import item_id
from newsd.web.filters import TIME_AND_ID
from newsd.web.inputs import (
    HttpError,
    Input,
    Limit,
    LongText,
    Moment,
    Page,
    Paged,
    Text,
    Ticker,
    checked_by,
    page_from,
)
from newsd.web.routing import Routes
from newsd.web.site import Site

routes = Routes()


def _known_kind(name: str) -> str:
    if name not in BUILT_IN:
        raise InputError(f"must be one of {', '.join(BUILT_IN)}")
    return name


class NewItem(Input):
    title: str = Field(min_length=1, validation_alias=AliasChoices("title", "headline"))
    summary: str | None = None
    url: str | None = Field(None, description="Dropped unless it is http or https.")
    published_at: Moment | None = Field(None, description="Now, if left out.")
    publisher: str | None = None
    source_kind: Annotated[str, checked_by(_known_kind)] = Field(
        "rss", json_schema_extra={"enum": list(BUILT_IN)}
    )
    tickers: list[Ticker] = Field([], max_length=50, description="Taken as matched.")
    key: Text | None = Field(None, description="Your own id for it; a second POST is ignored.")


class WhyQuery(Paged):
    text: LongText = Field(description="An id, a link, a ticker or a piece of a title.")
    limit: Limit = Field(MAX_FOUND, description="If left out, a story's id gives all its items.")


@routes.api("GET", "/items")
async def list_items(site: Site, query: Paged) -> Page[Item]:
    """What passed the filter, the newest first."""
    found = await site.read(items.matched_items, query.to_fetch, query.key(TIME_AND_ID))
    return query.page_of(found, lambda last: (last.published_at, last.id))


@routes.api("POST", "/items", status=202)
async def submit_item(site: Site, body: NewItem) -> Explanation:
    """Hand an item to the pipeline, which treats it as any source's news and may alert.

    The answer comes once it is on disk, and says what has become of it so far.
    """
    [record] = await site.in_thread(lambda: read_records(f"[{body.model_dump_json()}]".encode()))
    if isinstance(record, BadRecord):
        raise HttpError(400, record.error)
    entry = replace(record.entry, key=body.key and f"{POSTED}:{body.key}")
    await site.daemon.submit(entry, BUILT_IN[record.source_kind])
    # News that was here already keeps its first id, and is then found by its link or title.
    for cue in filter(None, (item_id(entry, POSTED, record.source_kind), entry.url, entry.title)):
        if found := await site.read(explain, site.context, cue):
            return found[0]
    raise HttpError(409, "newsd already holds this item, under another title")


@routes.api("GET", "/why")
async def why(site: Site, query: WhyQuery) -> Page[Explanation]:
    """What became of an item, and why it did or did not alert."""
    limit = query.limit if "limit" in query.model_fields_set else None
    return page_from(await explanations(site, query.text, Window(limit, query.window.offset)))


async def explanations(site: Site, text: str, window: Window) -> Excerpt[Explanation]:
    return await site.report(
        (text, window), lambda connection: explain(connection, site.context, text, *window)
    )
