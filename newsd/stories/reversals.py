"""Does an item contradict or undo its story? Each check gives a reason in words, or None."""

from collections.abc import Sequence

from newsd.stories.known import Known
from newsd.stories.lexicon import Role
from newsd.stories.reading import Claim, Reading
from newsd.stories.remainder import twist_in
from newsd.stories.report import StoryItem
from newsd.stories.tokens import story_words
from newsd.stories.units import Unit, quoted

# These undo a story wherever they stand. Other setbacks may be mentioned in passing.
UNDOINGS = frozenset({"denial", "withdrawal", "refusal", "reversal", "correction"})


def reversal_in_title(
    new: StoryItem, known: Known, closest: StoryItem, unexplained: Sequence[Unit]
) -> str | None:
    title = new.title
    reason = (
        _new_setback(title, known)
        or _dropped_setback(title, known, closest.title)
        or contradiction_in(title, known.titles)
        or _profit_against_loss(title, known)
    )
    if reason:
        return reason
    if _roles_are_swapped(title, closest.title) or _names_are_swapped(new, closest):
        return "the parties have changed places"
    twist = twist_in(unexplained, title, closest.title)
    return f"may undo it: {quoted(twist)}" if twist else None


def reversal_in_summary(new: StoryItem, known: Known, closest: StoryItem) -> str | None:
    """Publishers keep a headline and rewrite what stands under it."""
    is_rewritten = new.wording == closest.wording
    telling = UNDOINGS if is_rewritten else {"denial"}
    for unit in new.lead.units:
        if unit.role is Role.SETBACK and unit.key in telling and unit.key not in known.keys:
            return f"a {unit.key} in the summary: {quoted([unit])}"
    return contradiction_in(new.lead, [closest.lead, *known.titles]) if is_rewritten else None


def _new_setback(new: Reading, known: Known) -> str | None:
    for unit in new.units:
        is_passing = unit.key in new.asides and unit.key not in UNDOINGS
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


def contradiction_in(new: Reading, earlier: Sequence[Reading]) -> str | None:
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
