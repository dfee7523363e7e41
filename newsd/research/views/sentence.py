"""A sentence made ready for the rules: companies and sectors marked, numbers in digits."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from newsd.core.text import one_line
from newsd.research.ask.companies import Directory, Mentions
from newsd.research.ask.words import CROSSED_OUT, Words
from newsd.research.views.numbers import with_digits
from newsd.research.views.sectors import sector_patterns
from newsd.research.views.wording import SUBJECT, pattern, phrase, wording
from newsd.text.normalize import expand_negations, normalize
from newsd.watchlist.companies import known_company
from newsd.watchlist.vocabulary import vocabulary

_FIRST_MARK = 0xE000
_CONTRACTIONS = {
    r"\bcant\b": "can not",
    r"\b(do|does|did|is|are|was|were|have|has|had|would|should|could)nt\b": r"\1 not",
    r"\b(i)'?m\b": r"\1 am",
    r"\b(i|we)'ve\b|\b(i)ve\b": r"\1\2 have",
    r"\b(i|we)'d\b": r"\1 would",
    r"\b(i|we)'ll\b": r"\1 will",
    r"\b(we)'re\b": r"\1 are",
    r"\b(let)'s\b": r"\1 us",
    r"\b(what|it|that|how)'s\b": r"\1 is",
    r"@ ?(?=\$?\d)": "at ",
}
_SYMBOL = re.compile(
    r"(?<![\w.&])\$?([A-Za-z]{2,5}(?:\.[A-Z]{1,2})?|\d{4,6}\.[A-Z]{1,2})(?![\w&])", re.ASCII
)


@dataclass(frozen=True)
class Sentence:
    typed: str
    text: str
    marked: tuple[str, ...]
    """What each mark in `text` stands for."""
    currency: str | None

    def says(self, name: str) -> re.Match[str] | None:
        return phrase(name).search(self.text)

    def finds(self, listed: str) -> re.Match[str] | None:
        return pattern(listed).search(self.text)

    def number(self, listed: str) -> float | None:
        """The first group of the first of these expressions to match."""
        found = self.finds(listed)
        return float(next(filter(None, found.groups()))) if found else None

    def subject(self, mark: str) -> str:
        return self.marked[ord(mark) - _FIRST_MARK]

    @property
    def subjects(self) -> list[str]:
        return list(dict.fromkeys(map(self.subject, re.findall(SUBJECT, self.text))))

    def part(self, start: int, end: int | None = None) -> "Sentence":
        return Sentence(self.typed, self.text[start:end], self.marked, self.currency)


def expand_contractions(text: str) -> str:
    """Normalised, with contractions written in full. Case is kept."""
    text = expand_negations(re.sub(SUBJECT, "", one_line(normalize(text))))
    for short, long in _CONTRACTIONS.items():
        text = re.sub(short, long, text, flags=re.IGNORECASE)
    return text


def read_sentence(typed: str, directory: Directory) -> Sentence:
    words = Words(expand_contractions(typed))
    spans = _companies(words, directory)
    owners = {said: name for name, said in sector_patterns().items()}
    spans += [(*found.span(), owners[found.re]) for found in words.take_longest(owners)]
    spans += _symbols(words)
    text, marked = words.whole, sorted(spans)[:256]
    for index, (start, end, _) in reversed(list(enumerate(marked))):
        text = text[:start] + chr(_FIRST_MARK + index) + text[end:]
    # "TSMC and other chip stocks" has two subjects, but "the chipmaker Nvidia" has one.
    text = re.sub(
        rf"{SUBJECT} ?(?={SUBJECT}(?! ?\$?\d))", lambda f: _unless_sector(f, marked), text
    )
    text, currency = with_digits(text)
    return Sentence(typed, text.strip(" .!。"), tuple(name for *_, name in marked), currency)


def _companies(words: Words, directory: Directory) -> list[tuple[int, int, str]]:
    found, ordinary = Mentions(), wording()["not_tickers"].split()
    # Hidden from the directory, which would take the "ON" of "bullish ON chips" for a company.
    hidden = [
        word.span()
        for word in re.finditer(r"(?<![$\w])[a-z]+", words.whole, re.ASCII)
        if word[0] in ordinary and not _is_counted(words, *word.span())
    ]
    directory.take_certain(words, found)
    hidden = [(start, end) for start, end in hidden if words.rest[start] != CROSSED_OUT]
    hidden += [sum_.span() for sum_ in re.finditer(r"\$[\d.,]+[a-z]*", words.rest)]
    for span in hidden:
        words.cross_out(*span)
    starts = found.places
    # It takes a name that is also a word, such as "apple", only as the first that it finds.
    while True:
        directory.take_likely(words, found := Mentions())
        if not found.places:
            break
        starts = starts + found.places
    for span in hidden:
        words.restore(*span)
    starts.sort()
    ends = [start for start, _ in starts[1:]] + [len(words.rest)]
    return [
        (start, end - len(words.rest[start:end].lstrip(CROSSED_OUT)), ticker)
        for (start, ticker), end in zip(starts, ends, strict=False)
    ]


def _is_counted(words: Words, start: int, end: int) -> bool:
    """Whether a word in capitals follows a count, as the ticker does in "50 shares of NOW"."""
    counted = re.search(r"(shares of |股)$", words.whole[:start])
    return bool(counted) and words.typed[start:end].isupper()


def _symbols(words: Words) -> Iterator[tuple[int, int, str]]:
    """Those that the directory leaves: a known one in lower case, or any after a count or a $."""
    for found in _SYMBOL.finditer(words.typed):
        symbol, (start, end) = found[1], found.span()
        if (
            CROSSED_OUT in words.rest[start:end]
            or symbol.lower() in wording()["not_tickers"].split()
        ):
            continue
        if symbol.isupper():
            is_counted = re.search(r"(\d|shares|of|股) ?$", words.whole[:start]) is not None
            is_meant = is_counted or found[0][0] == "$"
        else:
            is_word = len(symbol) < 4 or symbol.lower() in vocabulary().words
            is_meant = not is_word and known_company(symbol.upper()) is not None
        if is_meant:
            yield start, end, symbol.upper()


def _unless_sector(found: re.Match[str], marked: list[tuple[int, int, str]]) -> str:
    return "" if marked[ord(found[0][0]) - _FIRST_MARK][2].islower() else found[0]
