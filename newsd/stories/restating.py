"""Whether a report only restates a grave story, so that no model need be paid once it is told.

This is a looser test than a repeat's. It can afford to be: the story has alerted, the report is no
turn, and its figures still fill in the message. All that the lanes could add is a lift to FLASH.
"""

from newsd.core.reading import EventKind
from newsd.core.urgency import ALERT_FROM
from newsd.stories.open_story import OpenStory
from newsd.stories.relation import relation_of
from newsd.stories.report import Authority, Report

# Once this many outlets have put a story in their own words, new words are no sign of news.
_WELL_COVERED = 2
_LIKELY_A_REPEAT, _MAY_REVERSE = 0.6, 0.05
_REACTIONS = (EventKind.MOVE, EventKind.RATING)


def restates(new: Report, story: OpenStory, closest: Report) -> bool:
    """For a report of fact that is no turn. `closest` is the story's report most like it."""
    if story.top_weight < ALERT_FROM or _has_new_particulars(new, story):
        return False
    is_well_covered = len(story.reports) >= _WELL_COVERED
    if is_well_covered and EventKind.RESULTS in story.kinds:
        return True  # each outlet quotes other numbers, and those that matter have names
    if not all(map(story.has, new.terms.figures)):
        return False
    # The same words in another order can say the opposite.
    if not (is_well_covered or new.terms.unsaid_by(old.terms for old in story.reports)):
        return False
    relation = relation_of(new, closest)
    return relation.repeats >= _LIKELY_A_REPEAT and relation.reverses < _MAY_REVERSE


def _has_new_particulars(new: Report, story: OpenStory) -> bool:
    """A first-hand source, or a new company, kind, grave event, post, period or named figure."""
    reports = story.reports
    periods = frozenset().union(*(old.terms.periods for old in reports))
    figures = {(each.name, each.value) for old in reports for each in old.reading.figures}
    return (
        new.authority > Authority.PRESS
        or not new.tickers <= story.tickers
        or new.reading.kind not in (*_REACTIONS, *(old.reading.kind for old in reports))
        or new.rule not in (None, *(old.rule for old in reports))
        or new.reading.shock not in (None, *(old.reading.shock for old in reports))
        or not new.posts <= story.posts
        or bool(periods and new.terms.periods - periods)
        or any(
            (each.name, each.value) not in figures and each.name != "share_move"
            for each in new.reading.figures
        )
    )
