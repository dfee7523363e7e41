"""Does an item say anything that its story has not?

The burden of proof is on the repeat. Contradiction has endless wordings, so it is not enough to
find none: every part of the headline must be accounted for by what was analysed before.
"""

from collections.abc import Sequence

from newsd.core.item import Record
from newsd.stories.known import Known
from newsd.stories.lexicon import Role, lexicon
from newsd.stories.reading import Claim, Reading
from newsd.stories.remainder import left_out, twist_in, unexplained_words
from newsd.stories.report import Report
from newsd.stories.tokens import split_words
from newsd.stories.units import Unit

# A smaller move in the shares is a reaction to the news. One this large is news itself.
_NEWSWORTHY_MOVE_PCT = 10
_UNDOINGS = frozenset({"denial", "withdrawal", "refusal", "reversal", "correction"})
_PAST = {
    "rise": "rose",
    "fall": "fell",
    "keep": "held",
    "beat": "beat forecasts",
    "miss": "missed forecasts",
    "match": "matched forecasts",
}


class Change(Record):
    """Why an item that belongs to a story must be analysed all the same."""

    reason: str
    reverses: bool = False
    adds_company: bool = False


def change_in(new: Report, told: Sequence[Report], closest: Report) -> Change | None:
    """None if `new` merely repeats. `closest` is the one of `told` that it is most like."""
    known = Known(told)
    is_copy = new.wording == closest.wording
    has_own_text = bool(new.summary) and new.summary != closest.summary
    unexplained = [] if is_copy else unexplained_words(new, known, closest)
    added = sorted(new.tickers.difference(*[report.tickers for report in told]))
    reversal = (
        (not is_copy and _reversal(new.title, known, closest.title))
        or (has_own_text and _reversal_in_summary(new.lead, known, closest))
        or (not is_copy and _reordering(new, closest))
        or (not is_copy and _twist(unexplained, new.title, closest.title))
    )
    reason = (
        reversal
        or (added and f"adds {', '.join(added)}")
        or (new.authority > max(report.authority for report in told) and "a more official source")
        or (not is_copy and _new_fact(new.title, known, closest.title))
        or (unexplained and f"says more: “{_quoted(unexplained)}”")
        or (not is_copy and _omission(new.title, known))
        or (has_own_text and _new_in_summary(new, known, closest))
    )
    if not reason:
        return None
    return Change(reason=reason, reverses=bool(reversal), adds_company=bool(added))


def _reversal(new: Reading, known: Known, closest: Reading) -> str | None:
    for unit in new.units:
        if unit.role is Role.SETBACK and not _setback_is_known(unit.key, new, known):
            is_passing = unit.key in new.asides and unit.key not in _UNDOINGS
            if not is_passing:
                return f"a {unit.key}: “{_quoted([unit])}”"
    # What was denied or called off is now stated plainly.
    for title in (closest, known.titles[-1]):
        dropped = title.setbacks - title.asides
        restates = new.events >= title.events or not {"approval", "success"}.isdisjoint(new.weights)
        if dropped and restates and not new.setbacks:
            return f"no longer a {min(dropped)}"
    for claim in sorted(new.claims, key=_describe):
        if contrary := _contrary(claim, new, known.titles):
            return f"{_describe(claim)}, where earlier {_describe(contrary)}"
    is_in_the_red = any(figure.value < 0 for figure in known.figures)  # "EPS of -$0.14"
    for earlier, later in (("profit", "loss"), ("loss", "profit")):
        has_turned = later in new.topics - known.keys and earlier in known.keys - new.topics
        if has_turned and not is_in_the_red:
            return f"a {later}, where earlier a {earlier}"
    return _changed_roles(new, closest)


def _changed_roles(new: Reading, old: Reading) -> str | None:
    for deed in new.roles.keys() & old.roles.keys():
        (doers, targets), (old_doers, old_targets) = new.roles[deed], old.roles[deed]
        # "Lilly wins approval for Zepbound" is not the reverse of "FDA approves Lilly drug".
        is_mutual = targets & old_doers or doers & new.details.get("place", set())
        if doers & old_targets and not doers & old_doers and is_mutual:
            return "the parties have changed places"
    return None


def _reordering(new: Report, old: Report) -> str | None:
    """ "Acme woos Beta" and "Beta woos Acme" differ, whatever the verb means."""
    if len(new.wording) != len(old.wording) or not new.title.units:
        return None
    ours, theirs = ([word.lower() for word in split_words(each.text)] for each in (new, old))
    is_joint = not {"and", ",", ":", "-"}.isdisjoint(ours[:4]) or "partnership" in new.title.topics
    if (
        sorted(ours) == sorted(theirs)
        and ours[0] != theirs[0]
        and _opens_with_a_party(new, old)
        and not is_joint
    ):
        return "the parties have changed places"
    return None


def _opens_with_a_party(*reports: Report) -> bool:
    firsts = [unit for report in reports for unit in report.title.units[:1]]
    return all(u.role in (Role.COMPANY, Role.NAME, Role.WORD) or u.kind == "place" for u in firsts)


def _setback_is_known(key: str, new: Reading, known: Known) -> bool:
    """Known only with the same company of others: "denies delay" does not tell of a delay."""
    main = new.setbacks - new.asides
    return any(
        key in title.setbacks and (key not in main or title.setbacks - title.asides <= new.setbacks)
        for title in known.titles
    )


def _contrary(claim: Claim, new: Reading, titles: Sequence[Reading]) -> Claim | None:
    """The story's last word on the same matter, if it went another way."""
    related = [[other for other in title.claims if claim.bears_on(other)] for title in titles]
    exact = [[other for other in each if other.subject == claim.subject] for each in related]
    last_word = next(filter(None, reversed(exact)), None)
    # "Profit beats, revenue misses" qualifies a plain "beats estimates" and does not reverse it.
    ways = {claim.way} if last_word else {each.way for each in new.claims}
    last_word = last_word or [other for each in related for other in each]
    if claim.way == "match" or any(other.way in {*ways, "match"} for other in last_word):
        return None
    return min(last_word, key=_describe, default=None)


def _describe(claim: Claim) -> str:
    subject = " ".join(sorted(claim.subject, key=lambda topic: (topic == "outlook", topic)))
    return f"{subject.replace('_', ' ') or 'it'} {_PAST[claim.way]}"


def _new_fact(new: Reading, known: Known, closest: Reading) -> str | None:
    for figure in new.figures:
        was_a_baseline = figure not in new.baselines and any(
            map(figure.agrees_with, closest.baselines)
        )
        if was_a_baseline or not known.has(figure):
            return f"a new figure: {figure.text}"
    if _figures_changed_places(new, closest):
        return "the same figures in other places"
    for claim in sorted(new.claims - known.claims, key=_describe):
        topics = [lexicon().topics[key] for key in claim.subject & new.asides]
        is_colour = topics and all(topic.background for topic in topics) and claim.way != "miss"
        if not is_colour and not known.implies(claim):
            return f"adds that {_describe(claim)}"
    unsure = ["tentative" in title.markers for title in known.titles]
    if "tentative" in new.markers:
        if not any(unsure):
            return "now only a possibility"
    elif all(unsure) and new.weights:
        return "no longer only a possibility"
    if "comment" not in new.markers and all("comment" in title.markers for title in known.titles):
        return "a report, where earlier only comment"
    return _new_detail(new, known) or _new_move(new, known)


def _figures_changed_places(new: Reading, old: Reading) -> bool:
    """As "3.1% against 2.9% expected" and "2.9% against 3.1% expected"."""
    for unit in {figure.unit for figure in new.figures}:
        ours, theirs = ([f.value for f in each.figures if f.unit == unit] for each in (new, old))
        if ours != theirs and sorted(ours) == sorted(theirs):
            return True
    return False


def _new_detail(new: Reading, known: Known) -> str | None:
    for kind, given in new.details.items():
        earlier = known.details(kind)
        added = given - earlier
        goes_without_saying = kind not in ("place", "officer", "scale") or added <= {"US", "CEO"}
        if kind == "scale" and known.figures:
            goes_without_saying = True
        if added and (earlier or not (goes_without_saying or added <= known.keys | new.asides)):
            return f"another {kind}: {min(added)}"
    brands = {brand for title in known.titles for brand in title.brands}
    if brands and new.brands - brands:
        return f"another product: {min(new.brands - brands)}"
    return None


def _new_move(new: Reading, known: Known) -> str | None:
    if not new.share_move:
        return None
    moves = [title for title in known.titles if title.share_move]
    if moves and moves[-1].share_move != new.share_move:
        return f"the shares now {_PAST[new.share_move]}"
    largest = max((title.share_move_pct for title in moves), default=0.0)
    is_the_news = not new.events and new.share_move_pct != largest and new.share_move_pct
    if is_the_news or new.share_move_pct >= max(_NEWSWORTHY_MOVE_PCT, 1.5 * largest):
        return f"the shares {_PAST[new.share_move]} {new.share_move_pct:g}%"
    return None


def _reversal_in_summary(lead: Reading, known: Known, closest: Report) -> str | None:
    """Publishers keep a headline and rewrite what stands under it."""
    for unit in lead.units:
        if unit.role is Role.SETBACK and unit.key in _UNDOINGS - known.keys:
            return f"a {unit.key} in the summary: “{_quoted([unit])}”"
    for claim in sorted(lead.claims, key=_describe):
        if claim.subject and (contrary := _contrary(claim, lead, [closest.lead, *known.titles])):
            return f"{_describe(claim)}, where earlier {_describe(contrary)}"
    return None


def _new_in_summary(new: Report, known: Known, closest: Report) -> str | None:
    lead = new.lead
    for unit in lead.units:
        is_grave = unit.role is Role.TOPIC and lexicon().topics[unit.key].grave
        if (is_grave or unit.role is Role.SETBACK) and unit.key not in known.keys:
            return f"the summary says more: “{_quoted([unit])}”"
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


def _omission(new: Reading, known: Known) -> str | None:
    gaps = [left_out(new, title) for title in known.titles]
    return f"no longer says “{_quoted(gaps[-1])}”" if all(gaps) else None


def _twist(unexplained: Sequence[Unit], new: Reading, old: Reading) -> str | None:
    words = twist_in(unexplained, new, old)
    return f"may undo it: “{_quoted(words)}”" if words else None


def _quoted(units: Sequence[Unit]) -> str:
    words = list(dict.fromkeys(unit.text for unit in units))[:6]
    text = " ".join(words)
    return text if text.isascii() else text.replace(" ", "")
