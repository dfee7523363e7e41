"""Are two items about one event?"""

from datetime import timedelta
from functools import cached_property

from newsd.stories.lexicon import Role, lexicon
from newsd.stories.reading import Reading, common_events, share_a_figure
from newsd.stories.report import Authority, StoryItem

MAX_GAP = timedelta(hours=48)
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


def match_score(new: StoryItem, old: StoryItem) -> float:
    """Zero if the items are about different events; otherwise higher the surer the match."""
    gap = abs(new.published_at - old.published_at)
    if gap > MAX_GAP or _are_separate_releases(new, old, gap):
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
