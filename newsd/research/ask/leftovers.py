"""Which of the words that no rule accounts for could change what a question means."""

import re
from collections.abc import Sequence

from newsd.research.ask.naming import Named
from newsd.research.ask.words import CHINESE, Words, phrases
from newsd.research.facts.metrics import Kind, metrics
from newsd.watchlist.vocabulary import vocabulary

_AFTER_A_PREPOSITION = re.compile(
    r"\b(?:of|in|for|on|at|to|from|by|with|during|about|and|than|into|via|through|under|vs|versus)"
    r" (?:(?:the|a|an|its|their|all) )?$"
)


def unexplained(words: Words, figures: Sequence[Named], opens_at: int) -> list[str]:
    """Names, qualifiers and words by a figure or after a preposition. The rest is small talk."""
    spans = [figure.span for figure in figures]
    found: list[str] = []
    for word in words.remaining():
        start, end = word.span()
        typed, before = words.typed[start:end], words.whole[:start]
        gaps = (words.whole[end:a] if start < a else words.whole[b:start] for a, b in spans)
        matters = not figures or any(gap in ("", " ", "的") for gap in gaps)
        # A verb such as "make" names a figure only if it has no other object.
        matters |= any(each.is_hinted and start > each.span[0] for each in figures)
        if CHINESE.match(typed):
            matters |= len(typed) > 1 and not _is_aside(words, end, opens_at)
        else:
            opens_a_sentence = not before.strip() or before.rstrip()[-1] in ".?!:"
            is_plain = typed.islower() or (opens_a_sentence and word[0] in vocabulary().words)
            matters |= not is_plain or any(
                said.fullmatch(word[0]) for said in phrases("qualifiers")
            )
            matters |= bool(found) and before.rstrip().endswith(found[-1].lower())
            matters |= bool(_AFTER_A_PREPOSITION.search(before)) and not _is_aside(
                words, end, opens_at
            )
        if matters:
            found.append(typed)
    return found


def _is_aside(words: Words, end: int, opens_at: int) -> bool:
    """In a sentence of its own, before the question: "I'm working on a report. What was…"."""
    return bool(re.search(r"[.!:;] | - |[。,:;!](?! )", words.whole[end:opens_at]))


def misfits(words: Words, names: Sequence[str]) -> list[str]:
    """Plain words that do not go with the figure: cash that is spent, sales that are counted."""
    if len(names) != 1:
        return []
    kinds = ["movement"] if metrics()[names[0]].kind is Kind.BALANCE else []
    kinds += ["outlay"] if names[0] in ("revenue", "net_income") else []
    kinds += [] if "shares" in names[0] else ["how_many"]
    found = (said.search(words.whole) for kind in kinds for said in phrases(kind))
    return [match[0] for match in found if match]
