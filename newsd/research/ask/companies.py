"""Which companies a question names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import lru_cache

from newsd.research.ask.words import Words, clean_question
from newsd.text.normalize import has_chinese, is_chinese
from newsd.text.stemming import stem
from newsd.text.tokens import WORD, split_words
from newsd.watchlist.companies import known_companies, known_company
from newsd.watchlist.legal_names import display_name, without_legal_form
from newsd.watchlist.vocabulary import vocabulary

# The table lists names and products together. These stand for the whole company.
_FORMER_NAMES = {"google", "facebook", "coke", "square"}
_MAX_NAME_WORDS = 8
_MAX_CHINESE_NAME_CHARS = 10
_LEGAL_FORM = re.compile(
    r"(\W*(inc|corp|corporation|company|co|ltd|limited|plc|holdings?|group)\b|科技|电子|控股|股份有限公司)*"
)
_SYMBOL = re.compile(
    r"(?<![A-Za-z0-9&/-])(\$?)([A-Za-z]{1,5}|\d{4,6})([. ][A-Z]{1,2}\b)?"
    r"(?![A-Za-z&/]|\d{1,3}(?!\d))"
)


@dataclass
class Mentions:
    places: list[tuple[int, str]] = field(default_factory=list)
    products: list[str] = field(default_factory=list)
    """Such as "iPhone", which names Apple but only a part of it."""
    candidates: list[str] = field(default_factory=list)
    """The companies that share a name in the question."""

    @property
    def tickers(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(ticker for _, ticker in sorted(self.places)))


class Directory:
    """The user's own companies, whose names are matched generously, and the well-known ones."""

    def __init__(self, own: Mapping[str, Iterable[str]]) -> None:
        self._own = {ticker: [name for name in names if name] for ticker, names in own.items()}
        self._symbols = {ticker: company.ticker for ticker, company in known_companies().items()}
        for ticker in reversed(self._own):
            company = known_company(ticker)
            self._symbols |= dict.fromkeys(company.listings if company else (), ticker)
        self._symbols |= {ticker: ticker for ticker in self._own}
        self._names: dict[str, list[str]] = {}
        self._products: dict[str, str] = {}
        self._loose: set[str] = set()
        """Plain words that begin a name, as "First" and "Capital" do."""
        self._add_known()
        self._add_own()

    def name_of(self, ticker: str, *, in_chinese: bool = False) -> str:
        company = known_company(ticker)
        names = company.names if company else map(display_name, self._own.get(ticker, ()))
        ranked = sorted(names, key=lambda name: has_chinese(name) != in_chinese)
        return ranked[0] if ranked else ticker

    def has_symbol(self, symbol: str) -> bool:
        return symbol in self._symbols

    def is_own(self, ticker: str) -> bool:
        return ticker in self._own

    def take_certain(self, words: Words, found: Mentions) -> None:
        """Cross out unambiguous names, before "General Dynamics" or NET can pass for a metric."""
        self._take_names(words, found, generously=False)
        self._take_symbols(words, found, generously=False)

    def take_likely(self, words: Words, found: Mentions) -> None:
        """Cross out ambiguous names, among the words that no other rule has taken."""
        self._take_names(words, found, generously=True)
        self._take_symbols(words, found, generously=True)

    def take_misspelt(self, words: Words, found: Mentions) -> None:
        """Cross out each word that is in no dictionary, and one slip from a name of the user's."""
        own = [key for key, tickers in self._names.items() if tickers[0] in self._own]
        for word in words.remaining():
            is_a_word = {word[0], stem(word[0])} & vocabulary().words
            if len(word[0]) > 3 and not is_a_word:
                for key in get_close_matches(word[0], own, n=1, cutoff=0.8):
                    found.places.append((word.start(), self._names[key][0]))
                    words.cross_out(*word.span())

    def _add_known(self) -> None:
        for company in known_companies().values():
            ticker, main = self._symbols[company.listings[0]], _key(company.name)
            for name in company.names:
                key = _key(name)
                is_longer_form = key.startswith(main) and ticker not in self._own
                is_other_name = key in _FORMER_NAMES or not name.isascii()
                if main.startswith(key) or is_longer_form or is_other_name:
                    self._names[key] = [ticker]
                else:
                    self._products[key] = ticker

    def _add_own(self) -> None:
        whole: defaultdict[str, list[str]] = defaultdict(list)
        starts: defaultdict[str, list[str]] = defaultdict(list)
        for ticker, names in self._own.items():
            for name in names:
                parts = without_legal_form(name).split()
                whole[_key("".join(parts))].append(ticker)
                for length in range(1, len(parts)):
                    starts[_key("".join(parts[:length]))].append(ticker)
        generic = vocabulary().places | vocabulary().trades
        shortened = {key: t for key, t in starts.items() if len(key) > 2 and key not in generic}
        self._loose = (shortened.keys() & vocabulary().words) - {*self._names, *whole}
        self._names = shortened | self._names | whole

    def _take_names(self, words: Words, found: Mentions, *, generously: bool) -> None:
        tokens, index = list(WORD.finditer(words.rest)), 0
        while index < len(tokens):
            longest = _MAX_CHINESE_NAME_CHARS if is_chinese(tokens[index][0]) else _MAX_NAME_WORDS
            for last in reversed(range(index, min(index + longest, len(tokens)))):
                start, end = tokens[index].start(), tokens[last].end()
                if self._take_name(words, found, start, end, generously):
                    index = last
                    break
            index += 1

    def _take_name(
        self, words: Words, found: Mentions, start: int, end: int, generous: bool
    ) -> bool:
        if words.rest[start:end] != words.whole[start:end]:
            return False
        key, typed = _key(words.whole[start:end]), words.typed[start:end]
        if generous and key not in self._names and key not in self._products:
            key = key.removesuffix("s")  # a possessive without its apostrophe
        is_product = key not in self._names
        tickers = [self._products[key]] if is_product and key in self._products else []
        tickers = list(dict.fromkeys(tickers or self._names.get(key, [])))
        if is_product and " " in typed and typed.split()[-1].islower():
            return False  # "What did Apple pay in tax?"
        is_own = any(ticker in self._own for ticker in tickers)
        is_plain_word = typed.islower() and all(w in vocabulary().words for w in typed.split())
        is_loose = key in self._loose
        if not tickers or ((is_plain_word or is_loose) and not (generous and is_own)):
            return False
        if is_plain_word and (is_loose or is_product) and found.places:
            return False
        if not generous and not is_own and typed.isascii() and " " not in typed:
            return False
        if len(tickers) > 1:
            found.candidates += tickers
        else:
            found.places.append((start, tickers[0]))
        if is_product:
            found.products.append(typed)
        legal_form = _LEGAL_FORM.match(words.rest, end)
        words.cross_out(start, legal_form.end() if legal_form else end)
        return True

    def _take_symbols(self, words: Words, found: Mentions, *, generously: bool) -> None:
        at = 0
        while match := _SYMBOL.search(words.typed, at):
            marked, code, suffix = match.groups("")
            # In "is V up", the V is a ticker, where in "BRK B" the B is a class of shares.
            at = match.end(2) if suffix.strip() in self._own else match.end()
            symbol, end = f"{code}.{suffix[1:]}".upper(), match.end()
            if symbol not in self._symbols:
                symbol, end = code.upper(), match.end(2)
            ticker = self._symbols.get(symbol)
            if not ticker or words.rest[match.start() : end] != words.whole[match.start() : end]:
                continue
            is_doubtful = found.places and (len(code) < 3 or code.lower() in vocabulary().words)
            stands_out = code.isupper() and not words.typed.isupper()
            if generously:
                is_meant = code.isupper() or (ticker in self._own and not is_doubtful)
            else:
                is_meant = ticker in self._own and len(code) > 1 and (stands_out or "." in symbol)
            if marked or is_meant:
                found.places.append((match.start(), ticker))
                words.cross_out(match.start(), end)


@lru_cache(maxsize=8192)
def _key(name: str) -> str:
    return "".join(word for word in split_words(clean_question(name)) if word != "and")
