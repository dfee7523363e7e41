"""What a report adds to its story: a turn, more facts, or nothing.

A new figure, period or source is never a repeat. `relation_of` judges whether the words say more.
"""

from newsd.core.reading import EventKind, Stage
from newsd.core.record import Record
from newsd.core.urgency import ALERT_FROM, DIGEST_FROM
from newsd.reading.patterns import FIRM, NAME, SELF
from newsd.stories.open_story import OpenStory
from newsd.stories.relation import Relation, are_opposite, relation_of
from newsd.stories.report import Authority, Report
from newsd.stories.terms import Terms
from newsd.text.stemming import stem
from newsd.watchlist.vocabulary import common_words

_UNDOINGS = frozenset(("DENY", "COLLAPSE", "STOP"))
_CONFIRMATIONS = ("agrees", "agreed", "confirms", "confirmed")
_ANNOUNCEMENTS = (*_CONFIRMATIONS, "announce", "announces", "official", "officially")
_NEGATIONS = frozenset(("DENY", "COLLAPSE", "NOT"))
_KEEP_OR_LOSE = frozenset(("KEEP", "LOSE"))
_QUALIFICATIONS = ("MAYBE", "MULL", "NOT", "COMPLETE", "DIVEST")
# Shares of words in common, and a count of words.
_SAME_TEXT, _SAME_SENTENCE, _MAX_REMARK_WORDS = 0.3, 0.5, 4
# Bounds on the fitted chances. A repeat is never looked at again, so it has to be the surest.
_REVERSES, _REVERSES_IN_NEW_WORDS = 0.25, 0.85
_REPEATS, _REPEATS_IN_NEW_WORDS = 0.6, 0.9
_SURELY_DONE, _SURELY_UNDONE = 0.85, 0.6
_WORTH_A_TURN, _LARGE_SHIFT = 0.3, 0.4
_FEW_REPORTS = 3
"""With more reports than this, outlets will have put the same facts in many ways."""

_MAY_CONTRADICT = "May contradict the earlier report"


class Change(Record):
    """How an item that belongs to a story differs from its earlier reports."""

    reason: str
    """A plain sentence, which the user is shown if the story interrupts again."""
    reverses: bool = False
    confirms: bool = False
    adds_company: bool = False
    so_far: tuple[str, ...] = ()
    """The story's first headline and its latest few, for the lanes."""

    @property
    def is_turn(self) -> bool:
        return self.reverses or self.confirms or self.adds_company


def change_in(new: Report, story: OpenStory, closest: Report) -> Change | None:
    """None if `new` merely repeats. `closest` is the story's report that it is most like."""
    if new.wording == closest.wording:
        return _change_in_a_copy(new, story, closest)
    if new.reading.shock and new.terms.overlap(closest.terms) < _SAME_TEXT:
        # Outlets word a shock in every way, and its reversal has a theme and a story of its own.
        return Change(reason=_addition(new, story, closest) or "More details")
    if _confirms_a_rumour(new, story):
        agreed = new.reading.kind is EventKind.DEAL
        return Change(reason="Deal agreed" if agreed else "No longer a rumour", confirms=True)
    reason = _addition(new, story, closest)
    if not _says_the_same(new.terms, closest.terms):
        relation = relation_of(new, closest)
        if _reverses(new, story, closest, relation) and not _may_be_a_rewrite(new, closest):
            return Change(reason=_reversal(new, story), reverses=True)
        if not _is_a_rewording(new, closest, relation):
            reason = reason or "More details"
    return Change(reason=reason) if reason else None


def _says_the_same(ours: Terms, theirs: Terms) -> bool:
    """Word for word, but for fillers and the spelling of figures."""
    is_same_order = list(ours.meanings) == list(theirs.meanings) and ours.subject == theirs.subject
    return is_same_order and _values(ours) == _values(theirs) and ours.periods == theirs.periods


def _change_in_a_copy(new: Report, story: OpenStory, original: Report) -> Change | None:
    """Publishers keep a headline and rewrite what stands under it."""
    if new.summary and new.summary != original.summary:
        new_classes = new.summary_terms.classes - original.summary_terms.classes - new.terms.classes
        if new_classes & _UNDOINGS:
            return Change(reason=_MAY_CONTRADICT, reverses=True)
    if added := sorted(new.tickers - story.tickers):
        concerns_it = new.reading.ticker in added
        return Change(reason=f"Also concerns {', '.join(added)}", adds_company=concerns_it)
    reason = _addition(new, story, original)
    return Change(reason=reason) if reason else None


def edit_changes_the_facts(new: Report, old: Report) -> bool:
    """Whether a headline edited in place is news. Most edits are polish, so doubt means no."""
    change = change_in(new, OpenStory.begun_by(old.id, old), old)

    def units_only_in(one: Terms, other: Terms) -> set[str]:
        return {figure.unit for figure in one.figures if not other.has(figure)}

    is_graver = new.must_be_told and (
        not old.must_be_told or new.reading.kind is not old.reading.kind
    )
    is_confirmed = "MULL" in old.terms.classes - new.terms.classes or (
        old.stage_chances[Stage.RUMOURED] - new.stage_chances[Stage.RUMOURED] >= _LARGE_SHIFT
    )
    swaps_post = new.posts and old.posts and new.posts.isdisjoint(old.posts)
    replaces_a_figure = units_only_in(new.terms, old.terms) & units_only_in(old.terms, new.terms)
    return bool(
        (change and change.is_turn) or is_graver or is_confirmed or swaps_post or replaces_a_figure
    )


def _reverses(new: Report, story: OpenStory, closest: Report, relation: Relation) -> bool:
    """Whether it contradicts the story. One that is undone stays so, unless it was only denied."""
    ours, theirs = new.terms, closest.terms
    if len(story.stages) > 1:
        if new.at < story.developed_at:
            return False  # it was written before the last turn
        if story.stages[-1] is Stage.UNDONE:
            was_denied = any("DENY" in old.terms.classes for old in story.reports)
            is_firm = new.worth >= _WORTH_A_TURN or not ours.words.isdisjoint(_CONFIRMATIONS)
            is_asserted = is_firm and new.stage_chances[Stage.DONE] >= _SURELY_DONE
            return was_denied and is_asserted and story.stages.count(Stage.UNDONE) == 1
    has_few_reports = len(story.reports) <= _FEW_REPORTS
    # The story's own words with a short remark on them. Rewrites seldom keep so close.
    is_remark = (
        has_few_reports
        and ours.overlap(theirs) >= _SAME_SENTENCE
        and len(ours.unsaid_by([theirs])) <= _MAX_REMARK_WORDS
    )
    is_negated = bool(ours.classes & _NEGATIONS) and not theirs.classes & _NEGATIONS
    if EventKind.RESULTS in story.kinds:
        # Results have many parts, which go different ways, and each outlet picks its own.
        is_contrary = are_opposite(ours, theirs) or is_negated
        is_bare = all(map(theirs.has, ours.figures))
        return is_remark and is_bare and is_contrary and relation.reverses >= _REVERSES
    if is_remark and (is_negated or _swaps_parties(ours, theirs)):
        return relation.repeats < _REPEATS_IN_NEW_WORDS or not is_negated
    undone = new.stage_chances[Stage.UNDONE] - closest.stage_chances[Stage.UNDONE]
    if is_remark or (new.worth >= _WORTH_A_TURN and undone >= _SURELY_UNDONE / 2):
        return relation.reverses >= _REVERSES
    return has_few_reports and relation.reverses >= (
        _SURELY_UNDONE if new.may_undo else _REVERSES_IN_NEW_WORDS
    )


def _may_be_a_rewrite(new: Report, closest: Report) -> bool:
    """Whether a seeming reversal may be only new wording, as is common for busy stories."""
    ours, theirs = new.terms, closest.terms
    is_plain = (ours.classes - theirs.classes) & _NEGATIONS or are_opposite(ours, theirs)
    reads_as_undone = new.stage_chances[Stage.UNDONE] >= _LARGE_SHIFT
    if new.reading.shock:
        goes_another_way = not _KEEP_OR_LOSE.isdisjoint(ours.classes ^ theirs.classes)
        is_plain = is_plain or goes_another_way or _swaps_parties(ours, theirs)
    return bool(new.is_in_busy_feed or new.reading.shock) and not (is_plain or reads_as_undone)


def _reversal(new: Report, story: OpenStory) -> str:
    """The reason that the user is shown. It is vague unless the reading is sure."""
    classes = new.terms.classes
    if new.stage_chances[Stage.UNDONE] < _SURELY_UNDONE:
        return _MAY_CONTRADICT
    if "DENY" in classes:
        return "Report denied"
    is_a_deal = new.reading.kind is story.weightiest.reading.kind is EventKind.DEAL
    is_called_off = not classes.isdisjoint(("COLLAPSE", "WITHDRAW")) and "ACQUIRE" in classes
    is_plain = new.terms.subject == (SELF,) and new.terms.all_classes.isdisjoint(_QUALIFICATIONS)
    return "Deal abandoned" if is_a_deal and is_called_off and is_plain else _MAY_CONTRADICT


def _swaps_parties(ours: Terms, theirs: Terms) -> bool:
    """Whether it has the same words with the parties swapped, as "Beta woos Acme" has."""
    leads_with_a_party = {ours.shapes[:1], theirs.shapes[:1]} & {(SELF,), (FIRM,), (NAME,)}
    is_reordered = (
        ours.name_order[:1] != theirs.name_order[:1] or ours.shapes[:1] != theirs.shapes[:1]
    )
    is_alike = ours.words <= theirs.words and ours.shapes[1:2] == theirs.shapes[1:2]
    is_listed = not {"and", ",", ":"}.isdisjoint(ours.shapes[:3])
    return (
        bool(leads_with_a_party)
        and is_reordered
        and (is_alike or ours.words == theirs.words)
        and not is_listed
    )


def _confirms_a_rumour(new: Report, story: OpenStory) -> bool:
    is_sure = new.stage_chances[Stage.DONE] >= _SURELY_DONE and new.reading.weight >= DIGEST_FROM
    is_same_kind = new.reading.kind is story.weightiest.reading.kind
    is_sure &= new.reading.stage is Stage.DONE
    if new.is_in_busy_feed and new.authority is Authority.PRESS and not new.reading.event:
        # In a busy feed, most rewrites just drop the "reportedly".
        is_sure &= "ACQUIRE" in new.terms.classes or not new.terms.words.isdisjoint(_ANNOUNCEMENTS)
    return story.stages == [Stage.RUMOURED] and is_sure and is_same_kind


def _addition(new: Report, story: OpenStory, closest: Report) -> str | None:
    """What it adds to the story, in words. None if it adds nothing certain."""
    # An official release is never dropped for its likeness to a report in the press.
    rivals = [closest] if new.authority is Authority.OFFICIAL else story.reports
    if all(new.authority > old.authority for old in rivals):
        return "Now from a more official source"
    for figure in new.terms.figures:
        if not story.has(figure):
            return f"A new figure: {figure.text}"
    is_first_to_alert = new.reading.weight >= ALERT_FROM > story.top_weight
    has_new_summary = new.summary and new.summary != closest.summary
    if is_first_to_alert or (has_new_summary and _summary_adds(new, closest)):
        return "More details"
    return None


def _is_a_rewording(new: Report, closest: Report, relation: Relation) -> bool:
    """Whether it says the same in other words.

    The network is not trusted with a new period, a new order or a word that is in no dictionary.
    """
    ours, theirs = new.terms, closest.terms
    if ours.overlap(theirs) < _SAME_SENTENCE:
        return False
    if ours.words == theirs.words or (theirs.periods and not ours.periods <= theirs.periods):
        return False
    shifts = (abs(new.stage_chances[each] - closest.stage_chances[each]) for each in Stage)
    if max(shifts) >= _LARGE_SHIFT:
        return False
    if ours.directions and theirs.directions and ours.directions.isdisjoint(theirs.directions):
        return False  # another verb
    unsaid = ours.unsaid_by([theirs])
    if not unsaid:
        keeps_its_verbs = theirs.directions <= ours.directions
        return relation.repeats >= (_REPEATS / 2 if keeps_its_verbs else _REPEATS)
    if abs(new.worth - closest.worth) >= _LARGE_SHIFT:
        return False
    unknown = {stem(word) for word in ours.words - common_words() - new.names if word.isascii()}
    return relation.repeats >= _REPEATS_IN_NEW_WORDS and unknown.isdisjoint(unsaid)


def _values(terms: Terms) -> list[float]:
    return [figure.value for figure in terms.figures]


def _summary_adds(new: Report, closest: Report) -> bool:
    """Whether its summary says more. A figure counts only if it replaces an earlier one."""
    lead, known = new.summary_terms, (closest.summary_terms, closest.terms)
    added = lead.classes.difference(*(terms.classes for terms in known))
    is_vague = new.reading.weight < DIGEST_FROM and lead.overlap(closest.summary_terms) < _SAME_TEXT
    if added & _UNDOINGS or (is_vague and closest.summary):
        return True
    given = [figure for terms in known for figure in terms.figures]
    dropped = {each.unit for each in given if not (lead.has(each) or new.terms.has(each))}
    return any(
        each.unit in dropped and not any(terms.has(each) for terms in known)
        for each in lead.figures
    )
