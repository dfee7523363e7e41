"""Which reports belong to one set of results. Their wording says little, so it goes by time."""

from collections.abc import Sequence
from datetime import timedelta

from newsd.core.reading import EventKind
from newsd.core.urgency import ALERT_FROM, DIGEST_FROM
from newsd.stories.open_story import FRESH, SAME_NEWS, SAME_RELEASE, OpenStory
from newsd.stories.report import Authority, Report

WITH_RESULTS = (
    EventKind.RESULTS,
    EventKind.GUIDANCE,
    EventKind.MOVE,
    EventKind.CAPITAL,
    EventKind.RESTRUCTURING,
)

_BETWEEN_QUARTERS, _QUARTER_GAP = timedelta(days=12), timedelta(days=50)
_BEYOND_DOUBT, _REPORTS_THAT_CONFIRM = 0.95, 3
_FORECAST_CHANGES = frozenset(("CUT", "RAISE", "WITHDRAW", "WARN"))
_REPORTED_FIGURES = ("eps", "revenue")


def are_the_same_results(new: Report, story: OpenStory, age: timedelta) -> bool:
    """Whether a report of results is of the story's quarter.

    A company reports once a quarter, so the main doubt is whether the story was a false start.
    """
    if new.is_own != story.weightiest.is_own:
        return False
    if age <= SAME_RELEASE:
        return True
    if age > _QUARTER_GAP:
        return False
    is_first_word = _has_reported_figures([new]) or new.authority > Authority.PRESS
    sure = [old for old in story.reports if old.worth >= _BEYOND_DOUBT]
    if not (_has_reported_figures(story.reports) or len(sure) >= _REPORTS_THAT_CONFIRM):
        is_surer = new.worth >= _BEYOND_DOUBT and (not sure or age > FRESH)
        return not (is_surer or (is_first_word and age > SAME_NEWS))
    if age <= FRESH or new.worth < _BEYOND_DOUBT:
        return True
    periods = {old.reading.period for old in sure} - {None, "FY"}
    is_other_period = bool(periods) and new.reading.period not in {*periods, None, "FY"}
    classes = new.terms.classes
    changes_forecast = (
        "GUIDANCE" in classes and classes & _FORECAST_CHANGES and "BEAT" not in classes
    )
    return not (is_other_period or (changes_forecast and age > _BETWEEN_QUARTERS))


def _has_reported_figures(reports: Sequence[Report]) -> bool:
    figures = (each for old in reports for each in old.reading.figures)
    return any(each.name.startswith(_REPORTED_FIGURES) and not each.is_forecast for each in figures)


def comes_with_results(new: Report, story: OpenStory, age: timedelta) -> bool:
    """Whether it joins results with their guidance, buyback or share move, in either order."""
    if not (new.is_own and story.weightiest.is_own):
        return False
    if EventKind.RESULTS in story.kinds:
        is_routine = new.reading.kind is EventKind.CAPITAL and new.reading.weight < DIGEST_FROM
        is_part = new.reading.kind in WITH_RESULTS and not is_routine
        return (
            is_part
            and age <= (SAME_NEWS if new.is_grave else FRESH)
            and story.top_weight >= ALERT_FROM
        )
    is_part = story.kinds.issubset(WITH_RESULTS) and story.top_weight >= ALERT_FROM
    return new.reading.kind is EventKind.RESULTS and is_part and age <= SAME_RELEASE
