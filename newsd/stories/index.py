"""Which story an item belongs to, and whether it says anything new."""

from collections import Counter, deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from itertools import chain

from newsd.core.item import Item
from newsd.core.record import Record
from newsd.stories.changes import Change, change_in
from newsd.stories.lexicon import Role, lexicon
from newsd.stories.reading import Reading, common_events, share_a_figure
from newsd.stories.report import Authority, StoryItem, stands_alone

_MAX_GAP = timedelta(hours=48)
LOOKBACK = _MAX_GAP + timedelta(hours=24)
"""How much to `remember` after a restart. The extra day is for items that arrive late."""

# These bound the work for one item, however busy its ticker.
_PER_KEY = 12
_COMPARED = 8
_TOLD_PER_STORY = 16
_SCOPES = 4
# A file need not be in order of time, so a few items are held whatever their age.
_ALWAYS_HELD = 2_000
_MOST_HELD = 10_000  # about 60 MB

# Beyond this, only shared particulars link two items, as the next day has its own news.
_SAME_DAY = timedelta(hours=20)
_SAME_RELEASE = timedelta(hours=3)
_REACTION = timedelta(hours=8)

# They are party to too many stories to mark out one.
_REGULATORS = frozenset({"DOJ", "FAA", "FDA", "FTC", "SEC"})
# Outlets describe these in many ways, and a company has one at a time.
_ONE_AT_A_TIME = frozenset({"jobs", "departure", "outage", "breach", "bankruptcy"})

# The share of two headlines' terms that must be common to both, by what else links them.
_OVERLAP_ALONE = 0.6
_OVERLAP_ACROSS_EVENTS = 0.5
_OVERLAP_WITH_A_CUE = 0.3
_MIN_SHARED_WEIGHT = 2.0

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
            score = _match_score(report, held.report)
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


def _match_score(new: StoryItem, old: StoryItem) -> float:
    """Zero if the items are about different events; otherwise higher the surer the match."""
    gap = abs(new.published_at - old.published_at)
    if gap > _MAX_GAP or _are_separate_releases(new, old, gap):
        return 0.0
    if new.wording == old.wording:
        return 4.0 if _is_a_copy(new, old, gap) else 0.0
    if new.is_roundup or old.is_roundup:
        return 0.0
    pair = _Pair(new, old, gap)
    if pair.is_one_event():
        score = 2 + pair.overlap
    elif pair.is_worded_alike():
        score = 1 + pair.overlap
    else:
        score = 1.0 if pair.is_a_reaction() else 0.0
    return 0.0 if not score or pair.differs_in_particulars() else score


def _are_separate_releases(new: StoryItem, old: StoryItem, gap: timedelta) -> bool:
    if not new.authority == old.authority == Authority.OFFICIAL:
        return False
    return new.is_document or old.is_document or new.wording == old.wording or gap > _SAME_RELEASE


def _is_a_copy(new: StoryItem, old: StoryItem, gap: timedelta) -> bool:
    """Given one wording. A daily column keeps its title, and companies share titles of notices."""
    title = new.title
    is_dated = bool(title.figures or (title.events and not new.is_roundup))
    says_whose = bool(title.companies or old.title.companies or title.names)
    same_tickers = new.tickers == old.tickers or bool(new.tickers & old.tickers)
    return (gap <= _SAME_DAY or is_dated) and (says_whose or same_tickers)


class _Pair:
    def __init__(self, new: StoryItem, old: StoryItem, gap: timedelta) -> None:
        self.new, self.old, self.gap = new, old, gap
        self.ours, self.theirs = ours, theirs = new.title, old.title
        self.same_subject = not new.subjects.isdisjoint(old.subjects)
        self.events = common_events(ours, theirs)
        self.shared = sum([ours.weights[key] for key in ours.weights if key in theirs.weights])
        whole = sum(ours.weights.values()) + sum(theirs.weights.values())
        self.overlap = 2 * self.shared / whole if whole else 0.0

    @cached_property
    def is_anchored(self) -> bool:
        """A figure or a second party in common is seldom chance."""
        return bool(
            (self.ours.names & self.theirs.names) - self.new.subjects - _REGULATORS
            or len(self.ours.companies & self.theirs.companies) > 1
            or share_a_figure(self.ours, self.theirs)
        )

    def is_one_event(self) -> bool:
        """The same subject and the same kind of event, near in time."""
        if not self.same_subject or not self.events:
            return False
        if "rating" in self.events:
            return self.gap <= _SAME_DAY and self._is_one_brokers_call()
        if self.is_anchored:
            return True
        if self.gap > _SAME_DAY:
            return self.overlap >= _OVERLAP_ALONE
        if _is_single(self.events):
            return True
        # Two lawsuits are two stories, unless something else is shared or one headline is bare.
        ours, theirs = (each.weights.keys() - self.events for each in (self.ours, self.theirs))
        return self.overlap >= _OVERLAP_WITH_A_CUE and bool(ours & theirs or not ours or not theirs)

    def is_worded_alike(self) -> bool:
        if self.overlap < _OVERLAP_WITH_A_CUE or "rating" in self.ours.events | self.theirs.events:
            return False
        has_cue = self.same_subject and self.is_anchored
        if self.ours.events and self.theirs.events and not self.events:
            return has_cue and self.overlap >= _OVERLAP_ACROSS_EVENTS
        if has_cue and self.gap <= _SAME_DAY:
            return True
        enough = _MIN_SHARED_WEIGHT * (1 if self.same_subject else 2)
        return self.overlap >= _OVERLAP_ALONE and self.shared >= enough

    def is_a_reaction(self) -> bool:
        """A move in the shares with no cause given belongs to fresh results, or to that move."""
        ours, theirs = self.ours, self.theirs
        if not (ours.share_move and self.same_subject and self.gap <= _REACTION):
            return False
        if theirs.share_move and not ours.weights and not theirs.weights:
            return True
        return "results" in theirs.events and not ours.events and not ours.names

    def differs_in_particulars(self) -> bool:
        """The same kind of event with another party, place, product or officer is another."""
        ours, theirs = self.ours, self.theirs
        if self.same_subject and ours.events == theirs.events == {"results"}:
            return False
        if _exclude_each_other(ours, theirs):
            return True
        if share_a_figure(ours, theirs):
            # Round percentages recur: 25% on cars is not 25% on steel.
            if all(figure.unit == "%" for figure in ours.figures) and self._has_one_word_swapped():
                return True
            no_party_shared = not self.same_subject and not ours.names & theirs.names
            return no_party_shared and self._names_others()
        if self._has_one_word_swapped():
            return True
        return not self.is_anchored and (self._names_others() or self._describes_others())

    def _is_one_brokers_call(self) -> bool:
        ours, theirs = self.ours.names - self.new.subjects, self.theirs.names - self.old.subjects
        if ours and theirs:
            return bool(ours & theirs)
        calls = self.ours.claims & self.theirs.claims
        return any("rating" in call.subject and call.way != "keep" for call in calls)

    def _names_others(self) -> bool:
        return bool(
            _particulars(self.new, self.old) & self.ours.names
            and _particulars(self.old, self.new) & self.theirs.names
        )

    def _describes_others(self) -> bool:
        """Each has words that the other lacks. With two figures or a common event, that tells."""
        ours, theirs = _particulars(self.new, self.old), _particulars(self.old, self.new)
        if self.ours.figures and self.theirs.figures:
            return bool(ours and theirs)
        both_state = ours - self.ours.asides and theirs - self.theirs.asides
        return bool(both_state) and not _is_single(self.events)

    def _has_one_word_swapped(self) -> bool:
        """As "lung cancer trial" against "breast cancer trial": the rest is alike by formula."""
        differing = self.ours.weights.keys() ^ self.theirs.weights.keys()
        if len(differing) != 2 or len(self.ours.weights) != len(self.theirs.weights):
            return False
        roles = {unit.role for unit in self.ours.units + self.theirs.units if unit.key in differing}
        if self.ours.events & _ONE_AT_A_TIME:
            return roles == {Role.NAME}
        return roles <= {Role.NAME, Role.WORD, Role.THING}


def _exclude_each_other(ours: Reading, theirs: Reading) -> bool:
    for kind in ("place", "officer"):
        here, there = ours.details.get(kind), theirs.details.get(kind)
        if here and there and not here & there:
            return True
    return bool(ours.companies - theirs.companies and theirs.companies - ours.companies)


def _particulars(report: StoryItem, other: StoryItem) -> set[str]:
    """The names, places and unlisted words of one headline that the other lacks."""
    keys = {
        unit.key
        for unit in report.title.units
        if unit.role in (Role.NAME, Role.WORD) or unit.kind == "place"
    }
    return keys - other.title.weights.keys() - other.companies.words - {"US"}


def _is_single(events: set[str]) -> bool:
    topics = lexicon().topics
    return any(event in topics and topics[event].single for event in events)
