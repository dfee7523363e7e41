"""Are two items about one event?"""

from datetime import timedelta

from newsd.stories.lexicon import Role, lexicon
from newsd.stories.reading import Reading
from newsd.stories.report import Authority, Report
from newsd.stories.units import Unit

MAX_GAP = timedelta(hours=48)
# Beyond this, only shared particulars link two items, as the next day has its own news.
_SAME_DAY = timedelta(hours=20)
_SAME_RELEASE = timedelta(hours=3)
_REACTION = timedelta(hours=8)

# They are party to too many stories to mark out one.
_REGULATORS = frozenset({"DOJ", "FAA", "FDA", "FTC", "SEC"})

# Outlets describe these in many ways, and a company has one at a time.
_ONE_AT_A_TIME = frozenset({"jobs", "departure", "outage", "breach", "bankruptcy"})

_ALIKE = 0.6
_ALIKE_GIVEN_EVENT = 0.3
_ENOUGH_SHARED = 2.0


def likeness(new: Report, old: Report) -> float:
    """Zero for different events. Otherwise, the higher the surer."""
    gap = abs(new.published_at - old.published_at)
    if gap > MAX_GAP or _separate_documents(new, old, gap):
        return 0.0
    ours, theirs = new.title, old.title
    if new.wording == old.wording:
        # A daily column keeps its title, and so do many companies' notices.
        is_particular = ours.figures or (ours.events and "roundup" not in ours.markers)
        has_company = new.tickers & old.tickers or ours.companies or theirs.companies or ours.names
        is_copy = (gap <= _SAME_DAY or is_particular) and (
            has_company or new.tickers == old.tickers
        )
        return 2.0 if is_copy else 0.0
    if new.is_roundup or old.is_roundup or _differ_in_particulars(new, old):
        return 0.0

    shared = ours.weights.keys() & theirs.weights.keys()
    weight = sum([ours.weights[key] for key in shared])
    overlap = 2 * weight / (sum(ours.weights.values()) + sum(theirs.weights.values()) or 1)
    same_subject = bool(new.subjects & old.subjects)
    if same_subject and _same_event(new, old, gap, overlap):
        return 1.0 + overlap / 2
    if ours.events and theirs.events and not common_events(ours, theirs):
        return overlap if same_subject and _shared_anchors(new, old) and overlap >= 0.5 else 0.0
    if "rating" in ours.events | theirs.events:
        return 0.0
    if (
        same_subject
        and gap <= _SAME_DAY
        and _shared_anchors(new, old)
        and overlap >= _ALIKE_GIVEN_EVENT
    ):
        return overlap
    if overlap >= _ALIKE and weight >= _ENOUGH_SHARED * (1 if same_subject else 2):
        return overlap
    return 0.1 if same_subject and gap <= _REACTION and _is_reaction(ours, theirs) else 0.0


def _separate_documents(new: Report, old: Report, gap: timedelta) -> bool:
    """Statements share their titles, so two are one event only if both say what was decided."""
    if not new.authority == old.authority == Authority.OFFICIAL:
        return False
    both_say = new.title.claims and old.title.claims and new.wording != old.wording
    return not both_say or gap > _SAME_RELEASE


def _same_event(new: Report, old: Report, gap: timedelta, overlap: float) -> bool:
    ours, theirs = new.title, old.title
    events = common_events(ours, theirs)
    if not events:
        return False
    anchors = _shared_anchors(new, old)
    if "rating" in events:
        # Each broker's call is its own story.
        same_call = any(
            c.way != "keep" and "rating" in c.subject for c in ours.claims & theirs.claims
        )
        one_unsigned = same_call and not (ours.names and theirs.names)
        return gap <= _SAME_DAY and (bool(ours.names & theirs.names) or one_unsigned)
    if anchors:
        return True
    if gap > _SAME_DAY:
        return overlap >= _ALIKE
    return _is_single(events) or (
        overlap >= _ALIKE_GIVEN_EVENT and _share_more_than(events, ours, theirs)
    )


def common_events(ours: Reading, theirs: Reading) -> set[str]:
    """A takeover is also a deal, so either may stand for the other."""
    implies = lexicon().implies
    return {
        one
        for one in ours.events
        for other in theirs.events
        if one == other or one in implies.get(other, ()) or other in implies.get(one, ())
    }


def _share_more_than(events: set[str], ours: Reading, theirs: Reading) -> bool:
    """Two lawsuits are two stories, unless something else is shared or one headline is bare."""
    our_rest, their_rest = ours.weights.keys() - events, theirs.weights.keys() - events
    return bool(our_rest & their_rest) or not our_rest or not their_rest


def _shared_anchors(new: Report, old: Report) -> bool:
    """A figure or a second party in common is seldom chance."""
    ours, theirs = new.title, old.title
    return bool(
        (ours.names & theirs.names) - new.subjects - _REGULATORS
        or len(ours.companies & theirs.companies) > 1
        or share_a_figure(ours, theirs)
    )


def share_a_figure(ours: Reading, theirs: Reading) -> bool:
    return any(one.agrees_with(other) for one in ours.figures for other in theirs.figures)


def _differ_in_particulars(new: Report, old: Report) -> bool:
    """The same kind of event with another party, place, product or officer is another event."""
    ours, theirs = new.title, old.title
    if ours.events == theirs.events == {"results"} and new.subjects & old.subjects:
        return False
    for kind in ("place", "officer"):
        here, there = ours.details.get(kind), theirs.details.get(kind)
        if here and there and not here & there:
            return True
    if ours.companies - theirs.companies and theirs.companies - ours.companies:
        return True
    if share_a_figure(ours, theirs):
        other_subject = not ours.names & theirs.names and not new.subjects & old.subjects
        # Round percentages recur: 25% on cars is not 25% on steel.
        by_chance = all(figure.unit == "%" for figure in ours.figures)
        return (other_subject and _other_names(new, old)) or (
            by_chance and _one_word_swapped(new, old)
        )
    if _shared_anchors(new, old):
        return _one_word_swapped(new, old)
    if _other_names(new, old) or _one_word_swapped(new, old):
        return True
    # Neither names what the other does. With two figures, or a common sort of event, that tells.
    only_ours, only_theirs = _particulars(new, old), _particulars(old, new)
    if ours.figures and theirs.figures:
        return bool(only_ours and only_theirs)
    stated = {u.key for u in only_ours} - ours.asides and {
        u.key for u in only_theirs
    } - theirs.asides
    return bool(stated) and not _is_single(ours.events & theirs.events)


def _particulars(report: Report, other: Report) -> list[Unit]:
    """The names, places and unlisted words of one headline that the other lacks."""
    return [
        unit
        for unit in report.title.units
        if (unit.role in (Role.NAME, Role.WORD) or unit.kind == "place")
        and unit.key not in other.title.weights
        and unit.key not in other.companies.words
        and unit.key != "US"
    ]


def _other_names(new: Report, old: Report) -> bool:
    return bool(
        new.title.names - old.title.weights.keys() - old.companies.words
        and old.title.names - new.title.weights.keys() - new.companies.words
    )


def _is_single(events: set[str]) -> bool:
    topics = lexicon().topics
    return any(event in topics and topics[event].single for event in events)


def _one_word_swapped(new: Report, old: Report) -> bool:
    """As "lung cancer trial" against "breast cancer trial": the rest is alike by formula."""
    ours, theirs = new.title, old.title
    differing = [
        [unit for unit in one.units if unit.key in one.weights and unit.key not in other.weights]
        for one, other in ((ours, theirs), (theirs, ours))
    ]
    if [len(units) for units in differing] != [1, 1]:
        return False
    (here,), (there,) = differing
    roles = {here.role, there.role}
    if ours.events & _ONE_AT_A_TIME:
        return roles == {Role.NAME}
    return roles <= {Role.NAME, Role.WORD, Role.THING}


def _is_reaction(ours: Reading, theirs: Reading) -> bool:
    """A move in the shares with no cause given belongs to fresh results, or to the same move."""
    is_bare_move = bool(ours.share_move) and not ours.weights
    if is_bare_move and theirs.share_move and not theirs.weights:
        return True
    return (
        bool(ours.share_move) and not ours.events and not ours.names and "results" in theirs.events
    )
