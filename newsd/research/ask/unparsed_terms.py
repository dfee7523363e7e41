"""Which of the words that no rule accounts for could change what a question means."""

import re
from collections.abc import Sequence

from newsd.research.ask.metric_refs import MetricRef
from newsd.research.ask.words import Words, phrases
from newsd.research.facts.metrics import MetricKind, metrics
from newsd.text.lexicon import whole_words
from newsd.text.normalize import is_chinese

_AFTER_A_PREPOSITION = re.compile(
    r"\b(?:of|in|for|on|at|to|from|by|with|during|about|and|than|into|via|through|under|vs|versus)"
    r" (?:(?:the|a|an|its|their|all) )?$"
)
_STARTS_A_LIST = re.compile(r" ?(?:and|or|vs|versus|[&:])(?![a-z])")
_JOINS_A_NAME = re.compile(
    r"(?: (?:business|group|total|overall|annual|quarterly|fiscal|year|(?:fy|q)?\d*))* "
)
_JOINS_A_NOUN = re.compile(r" (?:of|on|from) (?:(?:its|the|their|total) )*")
_ENDS_A_SENTENCE = re.compile(r"[.!:;] | - |[。,:;!](?! )")


def take_parts_of_the_company(
    words: Words, figures: Sequence[MetricRef], *, is_dated: bool
) -> list[str]:
    """Qualifiers made of ordinary words, which would be lost once those are crossed out."""
    taken = [match.span() for match in words.take_longest(phrases("parts"))]
    starts = {figure.span[0] - 1 for figure in figures}
    nouns = (match for said in phrases("nouns") for match in said.finditer(words.rest))
    taken += [match.span() for match in nouns if match.end() in starts]
    taken += [match.span() for said in phrases("unworked") for match in said.finditer(words.whole)]
    if is_dated:  # then "current debt" is not today's
        taken += [
            m.span() for m in whole_words("current").finditer(words.whole) if m.end() in starts
        ]
    return [words.typed[start:end] for start, end in taken]


def unexplained(words: Words, figures: Sequence[MetricRef], opens_at: int) -> list[str]:
    """The unparsed words that may matter: names, qualifiers, objects and a metric's neighbours."""
    found: list[str] = []
    for word in words.remaining():
        start, end = word.span()
        is_aside = _is_aside(words.whole, end, opens_at)
        if is_chinese(word[0]):
            matters = len(word[0]) > 1 and not is_aside
        else:
            before = words.whole[:start]
            is_object = _AFTER_A_PREPOSITION.search(before) or (
                found and before.rstrip().endswith(found[-1].lower())
            )
            matters = _is_name(words, start, end) or (bool(is_object) and not is_aside)
        if matters or is_qualifier(word[0]) or not figures or _is_tied(words, start, end, figures):
            found.append(words.typed[start:end])
    return found


def is_qualifier(word: str) -> bool:
    return any(said.fullmatch(word.lower()) for said in phrases("qualifiers"))


def conflicting_words(words: Words, names: Sequence[str]) -> list[str]:
    """Plain words that do not go with the figure: cash that is spent, sales that are counted."""
    if len(names) != 1:
        return []
    kinds = ["movement"] if metrics()[names[0]].kind is MetricKind.BALANCE else []
    kinds += ["outlay"] if names[0] in ("revenue", "net_income") else []
    kinds += [] if "shares" in names[0] else ["how_many"]
    found = (said.search(words.whole) for kind in kinds for said in phrases(kind))
    return [match[0] for match in found if match]


def _is_aside(question: str, end: int, opens_at: int) -> bool:
    """Whether a word comes before the question itself. "For wearables, what was…" does not."""
    between = question[end:opens_at]
    is_topic = _AFTER_A_PREPOSITION.match(f"{question.partition(' ')[0]} ")
    return bool(_ENDS_A_SENTENCE.search(between) or (", " in between and not is_topic))


def _is_name(words: Words, start: int, end: int) -> bool:
    typed, before = words.typed[start:end], words.whole[:start].rstrip()
    opens_a_sentence = (not before or before[-1] in ".?!") and typed.istitle()
    if opens_a_sentence:
        return bool(_STARTS_A_LIST.match(words.whole, end))
    return not typed.islower() or not typed.isalpha()


def _is_tied(words: Words, start: int, end: int, figures: Sequence[MetricRef]) -> bool:
    """Whether a word is beside a metric's name, or may be the object of a verb such as "make"."""
    for figure in figures:
        first, last = figure.span
        between = words.whole[end:first] if start < first else words.whole[last:start]
        if between in ("", " ", "的") or (figure.is_hinted and start > first):
            return True
        # "Cloud FY24 revenue" and "interest on debt"; but one may splash out on R&D.
        is_outlay = between.startswith(" on ") or words.whole[start:end] == "cost"
        is_spent_on = is_outlay and metrics()[figure.metric].is_expense
        joins = _JOINS_A_NAME.fullmatch(between) or _JOINS_A_NOUN.fullmatch(between)
        if joins and start < first and not is_spent_on:
            return True
    return False
