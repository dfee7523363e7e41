"""Whether a report is about a story's event: by kind and details first, and by wording last."""

from collections.abc import Sequence
from datetime import timedelta

from newsd.core.reading import EventKind
from newsd.core.urgency import ALERT_FROM, DIGEST_FROM, FLASH_FROM
from newsd.stories.open_story import FRESH, REMEMBERED, SAME_NEWS, SAME_RELEASE, OpenStory
from newsd.stories.relation import relation_of, share_a_figure, share_a_name
from newsd.stories.report import Authority, Report
from newsd.stories.results import WITH_RESULTS, are_the_same_results, comes_with_results
from newsd.stories.shocks import is_the_same_shock

_LOOSELY_ALIKE, _WORDED_ALIKE, _NEARLY_IDENTICAL = 0.3, 0.6, 0.8
_SAME_EVENT, _SAME_LESSER_EVENT = 0.5, 0.3

_SURE = 0.8
_GRAVE_WEIGHT = 0.8
_LEGAL_STEPS = frozenset(("ARREST", "ACCUSE", "ADMIT", "RULES_AGAINST", "FINE"))

# A company has many of these a day, so being of one kind says nothing.
_EVERYDAY = (EventKind.RATING, EventKind.INSIDER, EventKind.PRODUCT, EventKind.OTHER)
# Outlets report one event as any of the kinds in a set.
_OVERLAPPING_KINDS = (
    {EventKind.TRIAL, EventKind.REGULATORY},
    {EventKind.POLICY, EventKind.REGULATORY, EventKind.LEGAL},
)


def match_score(new: Report, story: OpenStory) -> float:
    """Zero if the report is about another event, and otherwise higher the surer the match.

    A match by identity scores from 3, one that comes with results from 2, one by the network
    from 1, and one by wording or by time alone under 1.
    """
    if (ours := new.reading.shock) and (theirs := story.weightiest.reading.shock):
        is_same = is_the_same_shock(new, ours, story, theirs)
        return 3 + story.top_weight if is_same and not _is_another_document(new, story) else 0.0
    kind, age = new.reading.kind, abs(new.at - story.developed_at)
    if _is_another_filing_on_it(new, story):
        return 3 + story.top_weight
    is_stale = new.at - story.last_at > FRESH and kind not in story.kinds
    if is_stale or age > REMEMBERED or _is_another_document(new, story):
        return 0.0
    if EventKind.RESULTS in story.kinds and kind is EventKind.RESULTS:
        return 3 + story.top_weight if are_the_same_results(new, story, age) else 0.0
    if _is_a_graver_event(new, story, age):
        return 0.0
    if not new.is_own and new.reading.kind in WITH_RESULTS and story.weightiest.is_own:
        return 0.0  # another company's, filed under this one
    if comes_with_results(new, story, age):
        return 2 + story.top_weight
    if new.reading.weight >= ALERT_FROM and _is_a_second_event(new, story):
        return 0.0
    if age > SAME_NEWS and story.worth < _SURE <= new.worth:
        return 0.0  # a doubtful report of some days ago must not silence a sure one
    return _pair_score(new, story) or (story.top_weight if _is_its_move(new, story, age) else 0.0)


def _is_another_filing_on_it(new: Report, story: OpenStory) -> bool:
    """A mainland company files several papers on one event, such as a plan and its summary."""
    return (
        new.is_mainland_filing
        and new.reading.weight >= ALERT_FROM
        and any(
            old.reading.event == new.reading.event and abs(new.at - old.at) <= SAME_NEWS
            for old in story.reports
        )
    )


def _is_a_graver_event(new: Report, story: OpenStory, age: timedelta) -> bool:
    """Whether it needs a story of its own, as an indictment after a probe does.

    So do a second chief leaving, and a bankruptcy on the night of results.
    """
    reading = new.reading
    if min(reading.weight, story.top_weight) < ALERT_FROM or reading.kind is EventKind.DEAL:
        return False
    is_new_rule = new.rule is not None and all(new.rule != old.rule for old in story.reports)
    if age <= SAME_NEWS:
        return is_new_rule and reading.weight >= FLASH_FROM and EventKind.RESULTS in story.kinds
    if reading.kind is EventKind.MANAGEMENT:
        return not new.posts <= story.posts
    steps = _LEGAL_STEPS.intersection(new.terms.classes)
    is_new_step = bool(steps.difference(*(old.terms.classes for old in story.reports)))
    return (is_new_rule or is_new_step) and reading.weight >= _GRAVE_WEIGHT


def _is_a_second_event(new: Report, story: OpenStory) -> bool:
    """News that comes out with results, or a change at the top, must be told by itself."""
    kind = new.reading.kind
    if kind is EventKind.MANAGEMENT and new.posts:
        return kind not in story.kinds and story.top_weight >= ALERT_FROM
    return EventKind.RESULTS in story.kinds and (new.is_grave or new.worth >= _SURE)


def _is_its_move(new: Report, story: OpenStory, age: timedelta) -> bool:
    """A move with no cause given belongs to the company's big story, whichever comes first."""
    if story.top_weight < ALERT_FROM or not (new.is_own and story.weightiest.is_own):
        return False
    if new.reading.kind is EventKind.MOVE:
        return age <= SAME_NEWS
    is_its_cause = story.kinds == {EventKind.MOVE} and new.reading.weight >= ALERT_FROM
    is_told_anyway = new.must_be_told or new.reading.kind is EventKind.RESULTS
    return is_its_cause and age <= SAME_NEWS and not is_told_anyway


def _is_another_document(new: Report, story: OpenStory) -> bool:
    """Whether it is a second filing or statement. Their titles are standard, so two can match."""
    if new.authority is not Authority.OFFICIAL or new.reading.kind is EventKind.RESULTS:
        return False
    official = [old for old in story.reports if old.authority is Authority.OFFICIAL]
    return any(
        new.is_filing or new.wording == old.wording or abs(new.at - old.at) > SAME_RELEASE
        for old in official
    )


def may_be_related(new: Report, old: Report) -> bool:
    """Near in time, or else of one kind and with a name or a figure in common."""
    if abs(new.at - old.at) <= FRESH:
        return (
            new.reading.kind is not EventKind.RESULTS or old.reading.kind is not EventKind.RESULTS
        )
    is_anchored = share_a_name(new, old) or share_a_figure(new, old)
    return (
        is_anchored and new.reading.kind is old.reading.kind and new.reading.kind not in _EVERYDAY
    )


def _pair_score(new: Report, story: OpenStory) -> float:
    """The score against the story's closest report. Slight news goes by wording alone."""
    related = [old for old in story.reports if may_be_related(new, old)]
    if not related:
        return 0.0
    old = closest_of(related, new)
    gap, overlap = abs(new.at - old.at), new.terms.overlap(old.terms)
    is_next_days_column = new.wording == old.wording and gap > SAME_RELEASE and not new.must_be_told
    if is_next_days_column or _differ_in_details(new, old, overlap):
        return 0.0
    has_detail = share_a_name(new, old) and new.reading.kind not in _EVERYDAY
    is_about_it = new.reading.weight >= DIGEST_FROM or overlap >= _LOOSELY_ALIKE or new.may_undo
    # Only wording can tell whether two headlines that were not read are about one event.
    are_read = not (new.reading.unread or old.reading.unread)
    if are_read and is_about_it and (story.top_weight >= DIGEST_FROM or has_detail):
        # To miss a lesser event is a smaller fault than to tell one twice.
        is_lesser = not new.must_be_told and new.reading.kind in story.kinds
        same_event = relation_of(new, old).same_event
        return (
            1 + same_event
            if same_event >= (_SAME_LESSER_EVENT if is_lesser else _SAME_EVENT)
            else 0.0
        )
    is_alike = overlap >= _WORDED_ALIKE and gap <= SAME_NEWS
    return overlap if is_alike and not _one_word_is_swapped(new, old) else 0.0


def closest_of(reports: Sequence[Report], new: Report) -> Report:
    """The latest of those that share most of its wording."""
    if len(reports) == 1:
        return reports[0]
    return max(reversed(reports), key=lambda old: new.terms.overlap(old.terms))


def _differ_in_details(new: Report, old: Report, overlap: float) -> bool:
    """Another post, place, kind or party is another event, unless a name links the two."""
    if share_a_name(new, old):
        return False
    if new.reading.kind is old.reading.kind is EventKind.MANAGEMENT and new.posts and old.posts:
        return new.posts.isdisjoint(old.posts)
    places, old_places = new.terms.countries, old.terms.countries
    if places and old_places and places.isdisjoint(old_places) and overlap >= _NEARLY_IDENTICAL:
        return True
    kinds = {new.reading.kind, old.reading.kind}
    are_alike = len(kinds) == 1 or (
        min(new.reading.weight, old.reading.weight) >= ALERT_FROM
        and any(map(kinds.issubset, _OVERLAPPING_KINDS))
    )
    if new.may_undo:
        return False  # a denial has words of its own, and often reads as another kind
    shares_words = overlap >= _LOOSELY_ALIKE and new.terms.meanings.keys() & old.terms.meanings
    if not (are_alike or shares_words or share_a_figure(new, old)):
        return True
    is_routine = min(new.reading.weight, old.reading.weight) < ALERT_FROM
    return is_routine and bool(new.names and old.names) and not share_a_figure(new, old)


def _one_word_is_swapped(new: Report, old: Report) -> bool:
    """Whether they differ in one plain word, as "opens a store in Ohio" and "in Texas" do."""
    ours, theirs = new.terms.unsaid_by([old.terms]), old.terms.unsaid_by([new.terms])
    are_plain = not any(new.terms.meanings[word] for word in ours)
    return len(ours) == len(theirs) == 1 and are_plain
