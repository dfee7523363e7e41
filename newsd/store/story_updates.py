"""Keeps the `stories` table in step with items and signals, in their transactions.

The caller holds the lock of any story that another writer may know of.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext

import structlog
from sqlalchemy import Connection, bindparam, delete, select
from sqlalchemy.exc import DBAPIError

from newsd.core.item import Item
from newsd.core.signal import Signal
from newsd.core.story_header import StoryHeader, with_item, with_signal
from newsd.core.urgency import Urgency
from newsd.store.engine.database import is_transient
from newsd.store.engine.sql import in_chunks, insert_missing, is_postgres, upsert
from newsd.store.records import read_all, read_first
from newsd.store.tables import STORIES, STORY_TICKERS

log = structlog.get_logger()

_IDS = bindparam("ids", expanding=True, type_=STORIES.c.id.type)
_HEADERS = select(STORIES).where(STORIES.c.id.in_(_IDS))
_HEADER = select(STORIES).where(STORIES.c.id == bindparam("id"))
_UNLINK = delete(STORY_TICKERS).where(STORY_TICKERS.c.story_id == bindparam("id"))


def add_items(connection: Connection, new: Sequence[Item]) -> None:
    if not new:
        return
    with _contained(connection):
        before = _load(connection, list({item.story_id for item in new}))
        after = dict(before)
        for item in new:
            after[item.story_id] = with_item(after.get(item.story_id), item)
        _save(connection, before, list(after.values()))


def add_signal(connection: Connection, signal: Signal) -> None:
    if signal.urgency is Urgency.FYI and signal.item.reading:
        return  # most signals, and they add nothing to what their item gave the story
    with _contained(connection):
        story = read_first(connection, StoryHeader, _HEADER, id=signal.item.story_id)
        _save(connection, {story.id: story} if story else {}, [with_signal(story, signal)])


@contextmanager
def _contained(connection: Connection) -> Iterator[None]:
    """Log a failure and let the transaction go on, as the item or the alert matters more.

    A story that is missing for it is written with its next item, or signal above FYI.
    """
    try:
        # Only PostgreSQL gives up a whole transaction for one failed statement.
        with connection.begin_nested() if is_postgres(connection) else nullcontext():
            yield
    except Exception as error:
        if isinstance(error, DBAPIError) and is_transient(error):
            raise
        log.exception("Story not updated")


def _load(connection: Connection, story_ids: Sequence[str]) -> dict[str, StoryHeader]:
    return {
        header.id: header
        for ids in in_chunks(story_ids)
        for header in read_all(connection, StoryHeader, _HEADERS, ids=ids)
    }


def _save(
    connection: Connection, before: Mapping[str, StoryHeader], after: Sequence[StoryHeader]
) -> None:
    changed = [story for story in after if story != before.get(story.id)]
    upsert(connection, STORIES, [story.model_dump() for story in changed])
    relinked = [s for s in changed if s.id not in before or _links(s) != _links(before[s.id])]
    if stale := [{"id": story.id} for story in relinked if story.id in before]:
        connection.execute(_UNLINK, stale)
    insert_missing(connection, STORY_TICKERS, [link for s in relinked for link in _links(s)])


def _links(story: StoryHeader) -> list[dict[str, object]]:
    link = {"story_id": story.id, "urgency": story.urgency, "first_at": story.first_at}
    return [{**link, "ticker": ticker} for ticker in story.tickers]
