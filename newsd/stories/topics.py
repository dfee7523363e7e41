"""Whether a report on one of the user's topics rewrites a story on that topic.

The fitted matcher takes for granted that two reports have one company for their subject. Reports
on a topic have many subjects, so they are compared by what they say besides the topic's terms.
"""

from collections.abc import Mapping, Sequence
from itertools import takewhile

from newsd.core.reading import EventKind
from newsd.reading.patterns import FIRM, NAME, SELF
from newsd.stories.open_story import FRESH, OpenStory
from newsd.stories.places import HOME, leading_place, places_in
from newsd.stories.report import Report
from newsd.text.figures import PERCENT, TextFigure
from newsd.text.stemming import stem
from newsd.watchlist.names import table_index

# Added to the share of words in common.
_SAME_KIND, _SAME_FIGURE, _SAME_SUBJECT, _SAME_ACT = 0.1, 0.3, 0.25, 0.1
_MOST_NEW_WORDS = 0.4
_SAME_EVENT, _EACH_REPORT = 0.42, 0.02
# With no company to read for, the reader falls back on these.
_VAGUE_KINDS = (EventKind.OTHER, EventKind.PRODUCT, EventKind.ECONOMY, EventKind.POLICY)
_VAGUE_CLASSES = frozenset(("ANNOUNCE", "IMPOSE", "DRUG", "TRIAL"))
# These words give the source of a claim, and say nothing of the event.
_ATTRIBUTION = frozenset(map(stem, ("study", "link", "find", "show", "suggest", "researcher")))
_SHORTEST_OPENING, _LONGEST_OBJECT = 3, 4

_Said = Mapping[str, frozenset[str]]


def topic_score(new: Report, story: OpenStory) -> float:
    """Zero if it is about another event. A watched company's grave news is never absorbed."""
    if not new.reading.is_fact or (new.must_be_told and new.tickers):
        return 0.0
    related = [old for old in story.reports if abs(new.at - old.at) <= FRESH]
    best = max((_likeness(new, old) for old in related), default=0.0)
    if not best or _has_other_parties(new, related):
        return 0.0
    if len(related) > 1:
        # Outlets each pick other words, so a rewrite may share a few with each of them.
        ours = _said(new)
        known = {word: own for old in related for word, own in _said(old).items()}
        if len(ours) > 1 and _unsaid(ours, known) <= len(ours) * _MOST_NEW_WORDS:
            return max(best, _SAME_EVENT)
    return best if best >= _SAME_EVENT - _EACH_REPORT * min(len(related) - 1, 4) else 0.0


def _has_other_parties(new: Report, story: Sequence[Report]) -> bool:
    """It names a country or a company that the story does not, in place of the story's own."""
    return any(
        named(new).difference(*map(named, story)) and named(story[0]) - named(new)
        for named in (_abroad, _firms)
    )


def _abroad(report: Report) -> frozenset[str]:
    return places_in(report.title) - {HOME}


def _firms(report: Report) -> frozenset[str]:
    """By the table's name, so that "BofA" is Bank of America."""
    words = zip(report.terms.texts, report.terms.shapes, strict=True)
    names = {text for text, shape in words if shape in (FIRM, NAME, SELF)} - report.topic_words
    return frozenset(name.owner for name in map(table_index().get, names) if name and name.owner)


def _likeness(new: Report, old: Report) -> float:
    ours, theirs = _said(new), _said(old)
    added, dropped = _unsaid(ours, theirs), _unsaid(theirs, ours)
    overlap = 1 - (added + dropped) / max(len(ours) + len(theirs), 1)
    shared = [figure for figure in _figures(new) if old.terms.has(figure)]
    if _differ_in_a_detail(new, old, added, dropped, bool(shared)):
        return 0.0
    is_same_kind = new.reading.kind is old.reading.kind
    is_telling_kind = is_same_kind and new.reading.kind not in _VAGUE_KINDS
    # Round percentages recur: 25% on cars is not 25% on steel.
    is_same_figure = any(figure.unit != PERCENT for figure in shared)
    is_its_subject = _leads_with_its_topic(new) and _leads_with_its_topic(old)
    return (
        overlap
        + _SAME_KIND * (is_telling_kind or (is_same_kind and bool(shared)))
        + _SAME_FIGURE * is_same_figure
        + _SAME_ACT * bool(_classes(ours) & _classes(theirs))
        + _SAME_SUBJECT * (is_its_subject and is_same_kind)
    )


def _said(report: Report) -> _Said:
    ignored = {*report.topic_words, *map(stem, report.topic_words), *_ATTRIBUTION}
    meanings = report.terms.meanings.items()
    return {
        word: own - _VAGUE_CLASSES for word, own in meanings if ignored.isdisjoint(word.split())
    }


def _classes(said: _Said) -> frozenset[str]:
    return frozenset().union(*said.values())


def _unsaid(ours: _Said, theirs: _Said) -> int:
    classes = _classes(theirs)
    return sum(word not in theirs and own.isdisjoint(classes) for word, own in ours.items())


def _figures(report: Report) -> list[TextFigure]:
    """Without the 1 of "GLP-1"."""
    return [figure for figure in report.terms.figures if figure.text not in report.topic_words]


def _leads_with_its_topic(report: Report) -> bool:
    """Whether the headline opens with the topic's term, which is then its subject."""
    first = next(iter(report.terms.meanings), "")
    return first not in _said(report) and first not in _ATTRIBUTION


def _differ_in_a_detail(
    new: Report, old: Report, added: int, dropped: int, share_a_figure: bool
) -> bool:
    """Whether they are the same sentence with another country, name, object or figure."""
    ours, theirs = new.terms, old.terms
    if ours.shapes[1:2] != theirs.shapes[1:2]:
        return False
    if leading_place(new.title) != leading_place(old.title):
        return True
    if not (added and dropped):
        return False
    swaps_a_name = added == dropped == 1 and new.names - theirs.words and old.names - ours.words
    swaps_a_figure = _figures(new) and _figures(old) and not share_a_figure
    is_elsewhere = (places_in(new.title) or {HOME}).isdisjoint(places_in(old.title) or {HOME})
    return bool(swaps_a_name or swaps_a_figure or is_elsewhere or _swaps_the_object(new, old))


def _swaps_the_object(new: Report, old: Report) -> bool:
    """They open alike and end in a few other words, as "… on cars" and "… on steel" do."""
    ours, theirs = new.terms.texts, old.terms.texts
    opening = sum(takewhile(bool, map(str.__eq__, ours, theirs)))
    endings = [set(map(stem, words[opening:])) for words in (ours, theirs)]
    is_short = max(map(len, endings)) <= _LONGEST_OBJECT
    is_apart = (endings[0] & endings[1]).isdisjoint(_said(new))
    return opening >= _SHORTEST_OPENING and is_short and is_apart
