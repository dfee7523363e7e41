"""Which story an item belongs to, and whether it says anything new."""

from collections.abc import Mapping

from newsd.core.item import SOCIAL_KINDS, Item, Record

_MAX_TITLES = 20_000


class Change(Record):
    """Why an item that belongs to a story must be analysed all the same."""

    reason: str
    reverses: bool = False
    adds_company: bool = False


class Placement(Record):
    story_id: str
    repeats: str | None = None
    change: Change | None = None


class StoryIndex:
    def __init__(self) -> None:
        self._first: dict[object, Item] = {}

    def place(self, item: Item, names: Mapping[str, str]) -> Placement:
        first = self._first.get(_key(item))
        if first and not (item.facts.model_fields_set or item.source_kind in SOCIAL_KINDS):
            return Placement(story_id=first.story_id, repeats=first.id)
        self.remember(item, names, repeats=None)
        return Placement(story_id=item.story_id)

    def remember(self, item: Item, names: Mapping[str, str], *, repeats: str | None) -> None:
        self._first.setdefault(_key(item), item)
        if len(self._first) > _MAX_TITLES:
            del self._first[next(iter(self._first))]


def _key(item: Item) -> object:
    return item.title.casefold(), item.tickers, item.published_at.date()
