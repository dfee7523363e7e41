"""Compares a report with an earlier one, by a network that `python -m fitting` writes.

It is shown only how the two compare: their kinds, details and figures, the time between them, and
the words that each has and the other lacks.
"""

from bisect import bisect
from collections.abc import Iterator
from functools import cache
from itertools import islice, product
from typing import NamedTuple

from newsd.core.reading import Stage
from newsd.reading.network import Heads, Network
from newsd.stories.report import Report
from newsd.stories.terms import Terms
from newsd.text.figures import PERCENT

MODEL_FILE = "relation.json.gz"
_HOURS = (2, 8, 20, 40, 80, 240, 800)
_CHANCES = (0.02, 0.06, 0.15, 0.3, 0.5, 0.7, 0.9)
_MAX_CLASS_PAIRS = 30
_OPPOSITES = (
    *product(("RAISE", "KEEP"), ("CUT", "WITHDRAW")),
    *product(("APPROVE", "LIFT"), ("REJECT", "BAN")),
    ("KEEP", "RAISE"),
    ("BEAT", "MISS"),
    ("RISE", "FALL"),
    ("SUCCEED", "FAIL"),
    ("WIN", "LOSE"),
)


class Relation(NamedTuple):
    """The chances that the new report is of the same event, reverses it, and only repeats it."""

    same_event: float
    reverses: float
    repeats: float


HEADS: Heads = {name: [False, True] for name in Relation._fields}


def relation_of(new: Report, old: Report) -> Relation:
    return Relation(*(head[True] for head in _network().predict(relation_features(new, old))))


def relation_features(new: Report, old: Report) -> set[str]:
    return {*_particulars(new, old), *_wording(new, old)}


def share_a_name(new: Report, old: Report) -> bool:
    return not (new.names.isdisjoint(old.terms.words) and old.names.isdisjoint(new.terms.words))


def share_a_figure(new: Report, old: Report) -> bool:
    """Round percentages recur: 25% on cars is not 25% on steel."""
    return any(old.terms.has(each) for each in new.terms.figures if each.unit != PERCENT)


def are_opposite(ours: Terms, theirs: Terms) -> bool:
    """Whether one has a verb such as RAISE where the other has its opposite."""
    new, old = ours.directions - theirs.directions, theirs.directions - ours.directions
    return any((a in new and b in old) or (b in new and a in old) for a, b in _OPPOSITES)


def _particulars(new: Report, old: Report) -> Iterator[str]:
    ours, theirs, kind = new.terms, old.terms, new.reading.kind
    gap = f"gap:{bisect(_HOURS, abs(new.at - old.at).total_seconds() / 3600)}"
    overlap = round(ours.overlap(theirs) * 10)
    own_names = new.names - theirs.words, old.names - ours.words
    places = ours.countries, theirs.countries
    signs = (
        f"kinds:{kind is old.reading.kind}",
        f"names:{share_a_name(new, old) or _which_has(*own_names)}",
        f"figures:{share_a_figure(new, old) or _which_has(ours.figures, theirs.figures)}",
        f"posts:{bool(new.posts & old.posts) or _which_has(new.posts, old.posts)}",
        f"places:{bool(places[0] & places[1]) or _which_has(*places)}",
        f"overlap:{overlap // 2}",
    )
    yield from (f"{given} {sign}" for given in ("", gap, kind) for sign in signs)
    yield from (f"overlap>{step}" for step in range(overlap))
    yield from (gap, f"{old.reading.kind}>{kind}", f"{old.reading.stage}>{new.reading.stage}")
    yield f"order:{ours.name_order[:1] == theirs.name_order[:1]} {ours.words == theirs.words}"
    for side, report in (("new", new), ("old", old)):
        undone = bisect(_CHANCES, report.stage_chances[Stage.UNDONE])
        yield from (f"{side} undone>{step}" for step in range(undone))
        yield f"{side} worth:{bisect(_CHANCES, report.worth)}"


def _which_has(ours: object, theirs: object) -> str:
    """Which of the two reports has such a detail, given that they share none."""
    return "differ" if ours and theirs else "new" if ours else "old" if theirs else "none"


def _wording(new: Report, old: Report) -> Iterator[str]:
    ours, theirs = new.terms, old.terms
    added, dropped = ours.unsaid_by([theirs]), theirs.unsaid_by([ours])
    new_classes = sorted(ours.all_classes - theirs.all_classes)
    old_classes = sorted(theirs.all_classes - ours.all_classes)
    yield from (f"+{each}" for each in (*added, *new_classes, *(ours.pairs - theirs.pairs)))
    yield from (f"-{each}" for each in (*dropped, *old_classes, *(theirs.words - ours.words)))
    yield from (f"+w {word}" for word in ours.words - theirs.words)
    yield from (f"={name}" for name in ours.all_classes & theirs.all_classes)
    yield from map("/".join, islice(product(new_classes, old_classes), _MAX_CLASS_PAIRS))
    yield from (f"added>{step}" for step in range(min(len(added), 6)))
    yield f"added:{min(len(added), 4)} dropped:{min(len(dropped), 4)}"
    # The story's own words with a short remark on them, as in "the merger talks fizzle".
    plain = sum(not ours.meanings[word] for word in added)
    ends_anew = bool(added) and added[-1] == next(reversed(ours.meanings))
    opens_anew = bool(added) and added[0] == next(iter(ours.meanings))
    keeps_verb = bool(theirs.meanings) and next(iter(theirs.meanings)) not in dropped
    shape = f"opens:{opens_anew} ends:{ends_anew} keeps:{keeps_verb}"
    yield from (shape, f"{shape} added:{min(len(added), 4)}", f"{shape} plain:{min(plain, 3)}")
    yield from (f"{name} {shape}" for name in new_classes)
    yield f"opposite:{are_opposite(ours, theirs)}"
    yield f"new classes:{min(len(new_classes), 3)} old:{min(len(old_classes), 3)}"


@cache
def _network() -> Network:
    return Network("newsd.stories", MODEL_FILE, HEADS)
