"""A headline cut into words and marks, with what its capital letters are worth."""

from enum import Enum, auto
from functools import cached_property

from newsd.text.lexicon import word_set
from newsd.text.tokens import split_tokens

EDGE = "|"  # stands for what lies beyond either end of the text
MARGIN = 4  # edges on each side, so that rules can look around without checking bounds


# Even Title Case leaves these in lower case.
MINOR_WORDS = word_set(
    """a an the and or but nor as at by for from in into of off on onto out over per to up via
    vs versus with without amid after before about against than is are its"""
)

# Writers disagree about these inside a name: Coca-Cola, J.P. Morgan, O'Reilly, Yum! Brands.
JOINERS = frozenset(["-", ".", ". ", "'", "!"])
RESPELT = {"and": "&", "'s": "s"}


class LetterCase(Enum):
    SENTENCE = auto()  # a capital in mid-sentence marks a name
    TITLE = auto()
    UPPER = auto()
    LOWER = auto()


def name_parts(name: str) -> list[str]:
    words = (token.lower() for token in split_tokens(name))
    return [RESPELT.get(word, word) for word in words if word not in JOINERS and word != EDGE]


def name_key(name: str) -> str:
    """The same for every spelling of a name: "Exxon Mobil" and "EXXONMOBIL" give "exxonmobil"."""
    return "".join(name_parts(name))


class TokenizedText:
    """`tokens` as written and `words` in lower case, index for index."""

    def __init__(self, text: str) -> None:
        margin = [EDGE] * MARGIN
        self.tokens = [*margin, *split_tokens(text), *margin]
        self.words = "\n".join(self.tokens).lower().split("\n")
        self.has_capitals = self.tokens != self.words

    @cached_property
    def distinct_words(self) -> frozenset[str]:
        return frozenset(self.words)

    @cached_property
    def case(self) -> LetterCase:
        if not self.has_capitals:
            return LetterCase.LOWER
        lower = capitalised = 0
        for token, word in zip(self.tokens, self.words, strict=True):
            if len(word) < 3 or word in MINOR_WORDS or not word.isalpha():
                continue
            if token == word:
                lower += 1
            elif not token.isupper():
                capitalised += 1
        if not lower and not capitalised:
            return LetterCase.UPPER
        return LetterCase.SENTENCE if lower * 2 >= capitalised else LetterCase.TITLE

    def starts_sentence(self, index: int) -> bool:
        return self.tokens[index - 1] in (EDGE, ". ", ": ", "- ", "-", "?", "!", '"', "'", ";")
