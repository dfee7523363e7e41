"""Does an item say anything that its story has not?

The burden of proof is on the repeat. Contradiction has endless wordings, so it is not enough to
find none: every part of the headline must be accounted for by what was analysed before.
Each check gives its reason in words, or None.
"""

from collections.abc import Sequence

from newsd.core.record import Record
from newsd.stories.grammar import may_be_a_verb
from newsd.stories.lexicon import Role, lexicon
from newsd.stories.reading import PAST_TENSE, Claim, Reading, common_events, share_a_figure
from newsd.stories.report import Authority, Known, StoryItem
from newsd.stories.tokens import story_words
from newsd.stories.units import Unit, quoted

# A smaller move in the shares is a reaction to the news. One this large is news itself.
_NEWSWORTHY_MOVE_PCT = 10

# These undo a story wherever they stand. Other setbacks may be mentioned in passing.
_UNDOINGS = frozenset({"denial", "withdrawal", "refusal", "reversal", "correction"})

_MAX_NEW_WORDS_IN_A_REASON = 3
_MAX_WORDS_IN_A_TWIST = 3
_TELLING = (Role.SETBACK, Role.TOPIC, Role.STEP, Role.NAME, Role.WORD)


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
        unexplained = _unexplained_words(new, known, closest)
        reversal = reversal_in_title(new, known, closest, unexplained)
        addition = _new_in_title(new.title, known, closest.title, unexplained)
    if new.summary and new.summary != closest.summary:
        reversal = reversal or _reversal_in_summary(new, known, closest)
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
    gaps = [_left_out(new, title) for title in known.titles]
    return f"no longer says {quoted(gaps[-1])}" if all(gaps) else None


def _new_in_summary(new: StoryItem, known: Known, closest: StoryItem) -> str | None:
    lead = new.lead
    # Any summary may hold a "not". It tells only under a headline that has been kept.
    setbacks = lead.setbacks if new.wording == closest.wording else lead.setbacks & _UNDOINGS
    for unit in lead.units:
        is_grave = unit.role is Role.TOPIC and lexicon().topics[unit.key].grave
        if (is_grave or unit.key in setbacks) and unit.key not in known.keys:
            return f"the summary says more: {quoted([unit])}"
    if contradiction := _contradiction_in(lead, [closest.lead, *known.titles]):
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


def reversal_in_title(
    new: StoryItem, known: Known, closest: StoryItem, unexplained: Sequence[Unit]
) -> str | None:
    """How the headline contradicts or undoes its story, if it does."""
    title = new.title
    reason = (
        _new_setback(title, known)
        or _dropped_setback(title, known, closest.title)
        or _contradiction_in(title, known.titles)
        or _profit_against_loss(title, known)
    )
    if reason:
        return reason
    if _roles_are_swapped(title, closest.title) or _names_are_swapped(new, closest):
        return "the parties have changed places"
    twist = _twist_in(unexplained, title, closest.title)
    return f"may undo it: {quoted(twist)}" if twist else None


def _reversal_in_summary(new: StoryItem, known: Known, closest: StoryItem) -> str | None:
    """Publishers keep a headline and rewrite what stands under it."""
    is_rewritten = new.wording == closest.wording
    telling = _UNDOINGS if is_rewritten else {"denial"}
    for unit in new.lead.units:
        if unit.role is Role.SETBACK and unit.key in telling and unit.key not in known.keys:
            return f"a {unit.key} in the summary: {quoted([unit])}"
    return _contradiction_in(new.lead, [closest.lead, *known.titles]) if is_rewritten else None


def _new_setback(new: Reading, known: Known) -> str | None:
    for unit in new.units:
        is_passing = unit.key in new.asides and unit.key not in _UNDOINGS
        if unit.role is Role.SETBACK and not is_passing and not _is_known(unit.key, new, known):
            return f"a {unit.key}: {quoted([unit])}"
    return None


def _is_known(setback: str, new: Reading, known: Known) -> bool:
    """Only together with the others beside it: "denies delay" does not tell of a delay."""
    return any(
        setback in title.setbacks
        and (setback in new.asides or title.setbacks - title.asides <= new.setbacks)
        for title in known.titles
    )


def _dropped_setback(new: Reading, known: Known, closest: Reading) -> str | None:
    """What was denied or called off is now stated plainly."""
    is_good_news = "approval" in new.weights or "success" in new.weights
    for title in (closest, known.titles[-1]):
        dropped = title.setbacks - title.asides
        if dropped and not new.setbacks and (is_good_news or new.events >= title.events):
            return f"no longer a {min(dropped)}"
    return None


def _contradiction_in(new: Reading, earlier: Sequence[Reading]) -> str | None:
    for claim in sorted(new.claims, key=str):
        if contrary := _contrary(claim, new, earlier):
            return f"{claim}, where earlier {contrary}"
    return None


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
    return min(last_word, key=str, default=None)


def _profit_against_loss(new: Reading, known: Known) -> str | None:
    if any(figure.value < 0 for figure in known.figures):
        return None  # "EPS of -$0.14" was a loss already
    for earlier, later in (("profit", "loss"), ("loss", "profit")):
        if later in new.topics - known.keys and earlier in known.keys - new.topics:
            return f"a {later}, where earlier a {earlier}"
    return None


def _roles_are_swapped(new: Reading, old: Reading) -> bool:
    for deed in new.roles.keys() & old.roles.keys():
        (doers, targets), (old_doers, old_targets) = new.roles[deed], old.roles[deed]
        # "Lilly wins approval for Zepbound" is not the reverse of "FDA approves Lilly drug".
        is_mutual = targets & old_doers or doers & new.details.get("place", set())
        if doers & old_targets and not doers & old_doers and is_mutual:
            return True
    return False


def _names_are_swapped(new: StoryItem, old: StoryItem) -> bool:
    """Whatever the verb means, "Acme woos Beta" is not "Beta woos Acme"."""
    if len(new.wording) != len(old.wording) or "partnership" in new.title.topics:
        return False
    firsts = new.title.units[:1] + old.title.units[:1]
    if not all(u.role in (Role.COMPANY, Role.NAME, Role.WORD) or u.kind == "place" for u in firsts):
        return False
    ours, theirs = story_words(new.text), story_words(old.text)
    are_listed_together = not {"and", ",", ":", "-"}.isdisjoint(ours[:4])
    return sorted(ours) == sorted(theirs) and ours[:1] != theirs[:1] and not are_listed_together


def _unexplained_words(report: StoryItem, known: Known, closest: StoryItem) -> list[Unit]:
    """The words of a headline that its story does not account for."""
    new, old = report.title, closest.title
    implied = [lexicon().implies.get(key, ()) for title in known.titles for key in title.weights]
    said = known.keys.union(*implied, *[told.companies.words for told in known.told])
    fresh = [(at, u) for at, u in enumerate(new.units) if u.key not in said and u.role in _TELLING]
    colour = {unit.key for _, unit in fresh if unit.key in new.asides and _is_colour(unit)}
    allowed = _MAX_NEW_WORDS_IN_A_REASON + len(new.names & colour)
    if sum(new.weights[key] for key in colour) > allowed:
        colour = set()
    return [u for at, u in fresh if u.key not in colour and not _only_describes(at, new, old)]


def _left_out(new: Reading, old: Reading) -> list[Unit]:
    """The verb of the earlier headline, if this one goes without it.

    "Acme to take on 500 staff" has no word that "Acme to cut 500 staff" does not account for.
    """
    if "results" in old.events:
        return []  # a release has many parts, and each outlet picks its own
    stated = [unit for unit in old.units if unit.key not in old.asides]
    if old.claims and not new.claims and not new.events & {"rating"}:
        return [unit for unit in stated if unit.role is Role.DIRECTION]
    if old.verb_first:
        is_restated = common_events(new, old) or not old.events or new.share_move
        return [] if is_restated else [unit for unit in stated if unit.role is Role.TOPIC]
    missing = [unit for unit in stated if unit.role is Role.WORD and unit.key not in new.weights]
    english = [unit for unit in missing if unit.key.isascii()]
    return [unit for unit in english if unit.key not in old.modifiers and may_be_a_verb(unit)]


def _twist_in(unexplained: Sequence[Unit], new: Reading, old: Reading) -> list[Unit]:
    """The words, if any, by which a headline may undo the earlier one.

    No list holds every way to say that something is off, so the shape has to do as well: the
    story's own words and a short remark on them, as in "the merger talks fizzle".
    """
    undoers = {key for done in old.weights for key in lexicon().undone_by.get(done, ())}
    stated = [unit for unit in new.units if unit.key not in new.asides]
    telling = [unit for unit in stated if unit in unexplained or unit.role is Role.DIRECTION]
    if undoing := [unit for unit in telling if unit.key in undoers]:
        return undoing
    is_elsewhere = bool(new.events) and not common_events(new, old)
    if is_elsewhere or new.events & {"results", "rating"} or "comment" in new.markers:
        return []
    # Nothing measured went up in "lifts ban", and nothing had been cut before "scales down".
    if not old.claims and any(not claim.subject or claim.way == "fall" for claim in new.claims):
        return [unit for unit in stated if unit.role is Role.DIRECTION]
    remark = [
        unit
        for before, unit in zip([None, *stated], stated, strict=False)
        if unit.role is Role.WORD
        and unit in unexplained
        and unit.key not in new.modifiers
        and not (before and before.figure and not before.figure.unit)  # what was counted
    ]
    is_short = sum(new.weights[unit.key] for unit in remark) <= _MAX_WORDS_IN_A_TWIST
    return remark if is_short and not new.verb_first and not new.share_move else []


def _is_colour(unit: Unit) -> bool:
    if unit.role is Role.TOPIC:
        return lexicon().topics[unit.key].background
    return unit.role not in (Role.STEP, Role.SETBACK)


def _only_describes(index: int, new: Reading, old: Reading) -> bool:
    """Whether a new word fills out the same event. In another's place it may mean the opposite."""
    unit = new.units[index]
    same_figure = share_a_figure(new, old)
    if not (common_events(new, old) or same_figure or old.weights.keys() <= new.weights.keys()):
        return False
    gone = {other.key for other in old.units} - new.weights.keys() - old.asides
    dropped = [
        at for at, u in enumerate(old.units) if u.key in gone and u.role in (Role.NAME, Role.WORD)
    ]
    if unit.role is Role.NAME:
        beside = new.units[max(index - 2, 0) : index + 3]
        replaces = any(old.units[at].role is Role.NAME for at in dropped)
        return not replaces and (same_figure or any(other.kind == "officer" for other in beside))
    replaces = any(_next_key(old, at) == _next_key(new, index) for at in dropped)
    return unit.key in new.modifiers and not replaces


def _next_key(reading: Reading, index: int) -> str | None:
    return reading.units[index + 1].key if index + 1 < len(reading.units) else None
