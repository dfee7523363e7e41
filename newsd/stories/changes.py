"""Does an item say anything that its story has not?

The burden of proof is on the repeat. Contradiction has endless wordings, so it is not enough to
find none: every part of the headline must be accounted for by what was analysed before.
"""

from collections.abc import Sequence

from newsd.core.item import Record
from newsd.stories.known import Known
from newsd.stories.lexicon import Role, lexicon
from newsd.stories.reading import PAST_TENSE, Reading
from newsd.stories.remainder import left_out, unexplained_words
from newsd.stories.report import Authority, StoryItem
from newsd.stories.reversals import (
    UNDOINGS,
    contradiction_in,
    reversal_in_summary,
    reversal_in_title,
)
from newsd.stories.units import Unit, quoted

# A smaller move in the shares is a reaction to the news. One this large is news itself.
_NEWSWORTHY_MOVE_PCT = 10


class Change(Record):
    """Why an item that belongs to a story must be analysed all the same."""

    reason: str
    reverses: bool = False
    adds_company: bool = False


def change_in(new: StoryItem, told: Sequence[StoryItem], closest: StoryItem) -> Change | None:
    """None if `new` merely repeats. `closest` is the one of `told` that it is most like."""
    known = Known(told)
    reversal = addition = None
    if new.wording != closest.wording:
        unexplained = unexplained_words(new, known, closest)
        reversal = reversal_in_title(new, known, closest, unexplained)
        addition = _new_in_title(new.title, known, closest.title, unexplained)
    if new.summary and new.summary != closest.summary:
        reversal = reversal or reversal_in_summary(new, known, closest)
        addition = addition or _new_in_summary(new, known, closest)
    added = sorted(new.tickers.difference(*[report.tickers for report in told]))
    company = f"adds {', '.join(added)}" if added else None
    reason = reversal or company or _new_authority(new, told, closest) or addition
    if reason is None:
        return None
    return Change(reason=reason, reverses=bool(reversal), adds_company=bool(added))


def _new_authority(new: StoryItem, told: Sequence[StoryItem], closest: StoryItem) -> str | None:
    # An official release is never dropped for its likeness to a report in the press.
    rivals = [closest] if new.authority is Authority.OFFICIAL else told
    is_higher = all(new.authority > report.authority for report in rivals)
    return "a more official source" if is_higher else None


def _new_in_title(
    new: Reading, known: Known, closest: Reading, unexplained: Sequence[Unit]
) -> str | None:
    return (
        _new_figure(new, known, closest)
        or _new_claim(new, known)
        or _new_certainty(new, known)
        or _new_detail(new, known)
        or _new_move(new, known)
        or (f"says more: {quoted(unexplained)}" if unexplained else None)
        or _omission(new, known)
    )


def _new_figure(new: Reading, known: Known, closest: Reading) -> str | None:
    for figure in new.figures:
        was_a_baseline = any(map(figure.agrees_with, closest.baselines))
        if not known.has(figure) or (was_a_baseline and figure not in new.baselines):
            return f"a new figure: {figure.text}"
    for unit in {figure.unit for figure in new.figures}:
        ours, theirs = (
            [f.value for f in each.figures if f.unit == unit] for each in (new, closest)
        )
        if ours != theirs and sorted(ours) == sorted(theirs):
            return "the same figures in other places"
    return None


def _new_claim(new: Reading, known: Known) -> str | None:
    for claim in sorted(new.claims - known.claims, key=str):
        reasons = [lexicon().topics[key] for key in claim.subject & new.asides]
        is_colour = reasons and all(topic.background for topic in reasons) and claim.way != "miss"
        if not is_colour and not known.implies(claim):
            return f"adds that {claim}"
    return None


def _new_certainty(new: Reading, known: Known) -> str | None:
    was_unsure = ["tentative" in title.markers for title in known.titles]
    if "tentative" in new.markers and not any(was_unsure):
        return "now only a possibility"
    if "tentative" not in new.markers and all(was_unsure) and new.weights:
        return "no longer only a possibility"
    if "comment" not in new.markers and all("comment" in title.markers for title in known.titles):
        return "a report, where earlier only comment"
    return None


def _new_detail(new: Reading, known: Known) -> str | None:
    for kind, given in new.details.items():
        earlier = known.details(kind)
        added = given - earlier
        if not earlier:
            # Any outlet may add the date. A first place, officer or size has to be news.
            is_telling = kind in ("place", "officer") or (kind == "scale" and not known.figures)
            added = added - known.keys - new.asides - {"US", "CEO"} if is_telling else set()
        if added:
            return f"another {kind}: {min(added)}" if earlier else f"names {min(added)}"
    brands = {brand for title in known.titles for brand in title.brands}
    if brands and new.brands - brands:
        return f"another product: {min(new.brands - brands)}"
    return None


def _new_move(new: Reading, known: Known) -> str | None:
    if not new.share_move:
        return None
    moves = [title for title in known.titles if title.share_move]
    if moves and moves[-1].share_move != new.share_move:
        return f"the shares now {PAST_TENSE[new.share_move]}"
    largest = max((title.share_move_pct for title in moves), default=0.0)
    is_the_news = not new.events and new.share_move_pct != largest and new.share_move_pct
    if is_the_news or new.share_move_pct >= max(_NEWSWORTHY_MOVE_PCT, 1.5 * largest):
        return f"the shares {PAST_TENSE[new.share_move]} {new.share_move_pct:g}%"
    return None


def _omission(new: Reading, known: Known) -> str | None:
    gaps = [left_out(new, title) for title in known.titles]
    return f"no longer says {quoted(gaps[-1])}" if all(gaps) else None


def _new_in_summary(new: StoryItem, known: Known, closest: StoryItem) -> str | None:
    lead = new.lead
    # Any summary may hold a "not". It tells only under a headline that has been kept.
    setbacks = lead.setbacks if new.wording == closest.wording else lead.setbacks & UNDOINGS
    for unit in lead.units:
        is_grave = unit.role is Role.TOPIC and lexicon().topics[unit.key].grave
        if (is_grave or unit.key in setbacks) and unit.key not in known.keys:
            return f"the summary says more: {quoted([unit])}"
    if contradiction := contradiction_in(lead, [closest.lead, *known.titles]):
        return contradiction
    # Summaries quote many figures. One counts when it stands in place of one that was given.
    given = [*lead.figures, *new.title.figures]
    dropped = {f.unit for f in known.figures if not any(map(f.agrees_with, given))}
    for figure in lead.figures:
        if figure.unit in dropped and not known.has(figure):
            return f"a new figure in the summary: {figure.text}"
    if not new.title.events and not new.title.figures:
        shared = sum(weight for key, weight in lead.weights.items() if key in known.keys)
        if 2 * shared < sum(lead.weights.values()) and closest.summary:
            return "the same headline over another text"
    return None
