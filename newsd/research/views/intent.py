"""Classifies a message as a statement, a what-if, a question or a quotation.

Only a statement is remembered, so rules alone decide, and a doubtful message is not one.
"""

import re
from enum import StrEnum

from newsd.research.views.sentence import expand_contractions
from newsd.research.views.wording import phrase

_QUOTED = re.compile(
    r"""["『`]([^"』`]*)["`]?|(?<![\w.,])'(.*?)(?:'(?!\w)|$)|^>(.*)"""
    r"""|\s-+ ?([A-Z]\w+ ?){1,3}$|- - \w+$|\(([A-Z][a-z]+ ?){1,3}\)\.?$"""
)
_BEFORE_THE_PRONOUN = re.compile(r"(?:^|[.;!] )((?:(?!\b(?:i|we)\b)[^.;!])+)(?=\b(?:i|we)\b)")
_SPEAKER = re.compile(r"(?:^|[.;!。])([^:.;!。]+):(?!\d)")


class Intent(StrEnum):
    STATEMENT = "statement"
    """The only one that may be remembered."""
    WHAT_IF = "what_if"
    QUESTION = "question"
    QUOTATION = "quotation"
    OTHER = "other"


def intent_of(message: str) -> Intent:
    """The intent of the whole message, since one "just suppose" applies to all of it."""
    typed = expand_contractions(message)
    text = typed.lower().strip(" .!。")
    if phrase("what_if", "intent").search(text):
        return Intent.WHAT_IF
    if phrase("question", "intent").search(text):
        return Intent.QUESTION
    if _quotes(typed) or phrase("quotation", "intent").search(text):
        return Intent.QUOTATION
    # No list has every verb of speech, so whatever leads up to "I" must be known to be harmless.
    lead_ins = (found[1] for found in _BEFORE_THE_PRONOUN.finditer(text))
    if not all(map(phrase("lead_in", "intent").fullmatch, lead_ins)):
        return Intent.OTHER
    return Intent.STATEMENT if phrase("own", "intent").search(text) else Intent.OTHER


def is_past(clause: str) -> bool:
    return bool(phrase("past", "intent").search(expand_contractions(clause).lower()))


def _quotes(typed: str) -> bool:
    """Whether the message quotes someone. A single word in quotation marks is only a term."""
    for found in _QUOTED.finditer(typed):
        inside = next((group for group in found.groups()[:3] if group is not None), None)
        if inside is None or " " in inside.strip() or (len(inside) > 3 and not inside.isascii()):
            return True
    labels = (found[1].strip().lower() for found in _SPEAKER.finditer(typed))
    return not all(map(phrase("label", "intent").fullmatch, labels))
