"""Whether a message is the user's own word. Rules alone decide this, and doubt means no."""

import re
from enum import StrEnum

from newsd.research.views.sentence import spelled_out
from newsd.research.views.wording import phrase

_QUOTED = re.compile(
    r"""["『`]([^"』`]*)["`]?|(?<![\w.,])'(.*?)(?:'(?!\w)|$)|^>(.*)"""
    r"""|\s-+ ?([A-Z]\w+ ?){1,3}$|- - \w+$|\(([A-Z][a-z]+ ?){1,3}\)\.?$"""
)
_BEFORE_THE_PRONOUN = re.compile(r"(?:^|[.;!] )((?:(?!\b(?:i|we)\b)[^.;!])+)(?=\b(?:i|we)\b)")
_SPEAKER = re.compile(r"(?:^|[.;!。])([^:.;!。]+):(?!\d)")


class Mood(StrEnum):
    STATEMENT = "statement"
    """The only one that may be remembered."""
    WHAT_IF = "what_if"
    QUESTION = "question"
    QUOTATION = "quotation"
    OTHER = "other"


def mood_of(message: str) -> Mood:
    """Of the whole message, as one "just suppose" anywhere colours all of it."""
    typed = spelled_out(message)
    text = typed.lower().strip(" .!。")
    if phrase("what_if", "mood").search(text):
        return Mood.WHAT_IF
    if phrase("question", "mood").search(text):
        return Mood.QUESTION
    if _quotes(typed) or phrase("quotation", "mood").search(text):
        return Mood.QUOTATION
    # No list has every verb of speech, so whatever leads up to "I" must be known to be harmless.
    lead_ins = (found[1] for found in _BEFORE_THE_PRONOUN.finditer(text))
    if not all(map(phrase("lead_in", "mood").fullmatch, lead_ins)):
        return Mood.OTHER
    return Mood.STATEMENT if phrase("own", "mood").search(text) else Mood.OTHER


def is_bygone(clause: str) -> bool:
    return bool(phrase("past", "mood").search(spelled_out(clause).lower()))


def _quotes(typed: str) -> bool:
    """A word in quotation marks is only a term; more than that is someone speaking."""
    for found in _QUOTED.finditer(typed):
        inside = next((group for group in found.groups()[:3] if group is not None), None)
        if inside is None or " " in inside.strip() or (len(inside) > 3 and not inside.isascii()):
            return True
    labels = (found[1].strip().lower() for found in _SPEAKER.finditer(typed))
    return not all(map(phrase("label", "mood").fullmatch, labels))
