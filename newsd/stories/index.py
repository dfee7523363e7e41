"""Which story an item belongs to, and whether it says anything new."""

from collections import Counter, deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import chain

from newsd.core.item import Item, Record
from newsd.stories.changes import Change, change_in
from newsd.stories.lexicon import lexicon
from newsd.stories.report import Authority, StoryItem, stands_alone
from newsd.stories.sameness import MAX_GAP, match_score

__all__ = ["LOOKBACK", "Change", "Placement", "StoryIndex"]

LOOKBACK = MAX_GAP + timedelta(hours=24)
"""How much to `remember` after a restart. The extra day is for items that arrive late."""

# These bound the work for one item, however busy its ticker.
_PER_KEY = 12
_COMPARED = 8
_TOLD_PER_STORY = 16
_SCOPES = 4
# A file need not be in order of time, so a few items are held whatever their age.
_ALWAYS_HELD = 2_000
_MOST_HELD = 10_000  # about 60 MB

_Key = tuple[str, str]


class Placement(Record):
    story_id: str
    repeats: str | None = None
    """The analysed item whose facts this one merely repeats."""
    change: Change | None = None


@dataclass(slots=True)
class _Story:
    id: str
    told: list[StoryItem] = field(default_factory=list)
    has_official_word: bool = False


@dataclass(slots=True, eq=False)
class _Held:
    report: StoryItem
    story: _Story
    keys: list[_Key]


class StoryIndex:
    """The recent items that were analysed. A repeat adds nothing, so it is not held."""

    def __init__(self) -> None:
        self._held: deque[_Held] = deque()
        self._by_key: dict[_Key, list[_Held]] = {}
        self._stories: dict[str, _Story] = {}

    @property
    def size(self) -> int:
        return len(self._held)

    def place(self, item: Item, names: Mapping[str, str]) -> Placement:
        """Decide and remember. `item.story_id` is the story that it starts if it joins none."""
        if stands_alone(item):
            return Placement(story_id=item.story_id)
        report = StoryItem(item, names)
        keys = _keys(report)
        closest = self._closest(report, keys)
        if closest is None:
            self._hold(report, keys, item.story_id)
            return Placement(story_id=item.story_id)
        story = closest.story
        told = story.told if closest.report in story.told else [closest.report, *story.told]
        change = change_in(report, told, closest.report)
        if change is None:
            return Placement(story_id=story.id, repeats=_best_source(report, told).id)
        self._hold(report, keys, story.id)
        return Placement(story_id=story.id, change=change)

    def remember(self, item: Item, names: Mapping[str, str], *, repeats: str | None) -> None:
        """Take back a stored item, in the order of arrival, with the story it was given."""
        if repeats is None and not stands_alone(item):
            report = StoryItem(item, names)
            self._hold(report, _keys(report), item.story_id)

    def _closest(self, report: StoryItem, keys: list[_Key]) -> _Held | None:
        sharing = Counter(chain.from_iterable(reversed(self._by_key.get(key, ())) for key in keys))
        best, best_score = None, 0.0
        for held, _ in sharing.most_common(_COMPARED):
            score = match_score(report, held.report)
            if score > best_score and _may_join(report, held.story):
                best, best_score = held, score
        return best

    def _hold(self, report: StoryItem, keys: list[_Key], story_id: str) -> None:
        story = self._stories.setdefault(story_id, _Story(story_id))
        story.told = [*story.told[1 - _TOLD_PER_STORY :], report]
        story.has_official_word |= report.authority is Authority.OFFICIAL
        held = _Held(report, story, keys)
        self._held.append(held)
        for key in keys:
            holders = self._by_key.setdefault(key, [])
            holders.append(held)
            if len(holders) > _PER_KEY:
                del holders[0]
        while len(self._held) > _MOST_HELD or (
            len(self._held) > _ALWAYS_HELD
            and abs(report.seen_at - self._held[0].report.seen_at) > LOOKBACK
        ):
            self._forget(self._held.popleft())

    def _forget(self, held: _Held) -> None:
        for key in held.keys:
            holders = self._by_key.get(key)
            if holders and holders[0] is held:
                del holders[0]
                if not holders:
                    del self._by_key[key]
        if held.story.told[-1] is held.report:
            del self._stories[held.story.id]


def _keys(report: StoryItem) -> list[_Key]:
    """What an item is found under: its wording, and each of its terms within each ticker."""
    if report.is_roundup:
        return [("=", report.wording)]
    title = report.title
    terms = dict.fromkeys([*title.weights, *sorted(title.events)])
    if title.share_move:
        terms["results"] = None  # the likeliest cause
    scopes = sorted(report.tickers)[:_SCOPES] or [""]
    return [("=", report.wording), *[(scope, term) for scope in scopes for term in terms]]


def _best_source(repeat: StoryItem, told: list[StoryItem]) -> StoryItem:
    """The analysed item whose signal best stands for the repeat: the one that says most of it."""

    def coverage(earlier: StoryItem) -> tuple[bool, int, int]:
        ours, theirs = repeat.title, earlier.title
        ways = {claim.way for claim in ours.claims} & {claim.way for claim in theirs.claims}
        terms = ours.weights.keys() & theirs.weights.keys()
        return repeat.wording == earlier.wording, len(ways), len(terms)

    return max(told, key=coverage)


def _may_join(report: StoryItem, story: _Story) -> bool:
    if report.is_document and story.has_official_word:
        return False
    # A story's second alert must outrank its first, so a second grave event gets its own.
    topics, title = lexicon().topics, report.title
    grave = {topics[key].family for key in title.topics - title.asides if topics[key].grave}
    told = (topics[key].family for each in story.told for key in each.title.topics)
    return not grave or not grave.difference(told)
