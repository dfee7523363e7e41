"""Every name worth recognising, and the longest one that starts at a given word."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate

from newsd.watchlist.companies import known_companies
from newsd.watchlist.tokens import JOINERS, RESPELT, name_parts
from newsd.watchlist.vocabulary import Meaning, NameSense, vocabulary


@dataclass(frozen=True, slots=True, eq=False)
class Name:
    spelling: str
    sense: NameSense
    industry: str = ""
    owner: str = ""  # the display name of the table's company, if this name is in the table
    tickers: tuple[str, ...] = ()  # those watched; other names only hide the shorter ones in them
    is_ordinary: bool = False  # made of English words alone


class NameIndex:
    """A trie flattened into two hash tables, so a look-up costs the same however many names."""

    def __init__(self) -> None:
        self._names: dict[str, Name] = {}
        self._prefixes: set[str] = set()

    def copy(self) -> "NameIndex":
        other = NameIndex()
        other._names, other._prefixes = self._names.copy(), self._prefixes.copy()
        return other

    def first_words(self) -> set[str]:
        return self._names.keys() | self._prefixes

    def get(self, spelling: str) -> Name | None:
        return self._names.get("".join(name_parts(spelling)))

    def add(
        self,
        spelling: str,
        usually: Meaning,
        if_ordinary: Meaning,
        *,
        industry: str = "",
        owner: str = "",
    ) -> None:
        """Learn a name, unless it is known. Its entry in senses.tsv overrides the two guesses."""
        parts = name_parts(spelling)
        key = "".join(parts)
        self._prefixes.update(accumulate(parts[:-1]))
        if spelling.isupper():  # filings drop the apostrophe from "Pilgrim's Pride"
            self._prefixes.update(stem[:-1] for stem in accumulate(parts) if stem.endswith("s"))
        if key and key not in self._names:
            known = vocabulary()
            is_ordinary = known.words.issuperset(parts)
            sense = known.senses.get(key) or NameSense(if_ordinary if is_ordinary else usually)
            self._names[key] = Name(spelling, sense, industry, owner, (), is_ordinary)

    def watch(self, spelling: str, tickers: Iterable[str]) -> None:
        key = "".join(name_parts(spelling))
        if name := self._names.get(key):
            self._names[key] = replace(name, tickers=tuple(sorted({*name.tickers, *tickers})))

    def longest(self, words: Sequence[str], start: int) -> tuple[Name | None, int]:
        """The name at `start`, if any, and the index after it."""
        key, position = words[start], start + 1
        found, end = self._names.get(key), position
        while key in self._prefixes:
            if words[position] in JOINERS:
                position += 1
            word = words[position]
            key += RESPELT.get(word, word)
            position += 1
            if key in self._names:
                found, end = self._names[key], position
        return found, end


@cache
def table_index() -> NameIndex:
    """The built-in names, none of them watched. Copy it before changing it."""
    index = NameIndex()
    for company in known_companies().values():
        for name in company.names:
            if_ordinary = Meaning.COMPANY if " " in name else Meaning.EITHER
            index.add(
                name,
                Meaning.ONLY_COMPANY,
                if_ordinary,
                industry=company.industry,
                owner=company.name,
            )
    for phrase in vocabulary().lookalikes:
        index.add(phrase, Meaning.ONLY_COMPANY, Meaning.ONLY_COMPANY)
    return index
