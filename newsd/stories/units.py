"""A headline as a row of meanings: its companies, figures, listed phrases and other words."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from newsd.stories.lexicon import Lexicon, Phrase, Role, Sense, lexicon
from newsd.stories.tokens import lookup_key, spelling, story_terms, story_words
from newsd.text.figures import TextFigure
from newsd.text.normalize import CHINESE_RANGE, is_chinese
from newsd.text.stemming import stem
from newsd.text.tokens import CLAUSE_MARKS
from newsd.watchlist.companies import known_company
from newsd.watchlist.legal_names import without_legal_form
from newsd.watchlist.tokens import MINOR_WORDS
from newsd.watchlist.vocabulary import common_words, vocabulary

_YEAR = re.compile(r"(?:fy)?(20[0-4]\d)|fy(\d\d)")
_NEVER_CAPITALISED = MINOR_WORDS | {"not", "be", "it", "de", "da", "plc"}
_BETWEEN_CHARACTERS = re.compile(f"(?<=[{CHINESE_RANGE}]) (?=[{CHINESE_RANGE}])")
# Read as a figure, it would tie together any two headlines about its company.
_NUMERIC_TICKER = re.compile(
    r"\$?\b\d{4,6}[.:][A-Z]{1,2}\b|(?<=[(（])\d{5,6}(?=[)）])"
    r"|\b(?:HKEX|HKG|SEHK|TSE|TYO|KRX|TWSE|SSE|SZSE|SHA|SHE): ?\d{1,6}\b"
)
_MAX_QUOTED = 6
_BREAK = (Sense(Role.MARKER, "break"),)


@dataclass(slots=True)
class Unit:
    role: Role
    key: str
    kind: str
    text: str
    figure: TextFigure | None = None


@dataclass(frozen=True, slots=True)
class Companies:
    """Every way of naming an item's companies."""

    phrases: Mapping[str, list[tuple[Phrase, Sense]]]
    """By first word, longest first. A brand's sense carries the brand as its kind."""
    words: frozenset[str]


@lru_cache(maxsize=4096)
def companies_named(named: tuple[tuple[str, str], ...]) -> Companies:
    """From pairs of ticker and name. The name may be empty."""
    senses: dict[Phrase, Sense] = {}
    for ticker, given in named:
        company = known_company(ticker)
        listed = [_phrase(name) for name in (company.names if company else ())]
        own = [*listed[:1], _phrase(without_legal_form(given)) if given else ()]
        for phrase in filter(None, listed):
            is_brand = not is_chinese(phrase[0]) and phrase[0] not in (ticker.lower(), listed[0][0])
            brand = phrase[0] if is_brand else ""
            senses[phrase] = Sense(Role.COMPANY, ticker, brand)
        for phrase in filter(None, own):
            # "Norwegian Cruise Line" is also "Norwegian Cruise" and "Norwegian".
            shortest = 1 if (phrase[0],) not in lexicon().senses else min(2, len(phrase))
            for end in range(len(phrase) if is_chinese(phrase[0]) else shortest, len(phrase) + 1):
                senses[phrase[:end]] = Sense(Role.COMPANY, ticker)
        for phrase in filter(None, own):
            senses.setdefault(("".join(phrase),), Sense(Role.COMPANY, ticker))  # ExxonMobil
        senses.setdefault((ticker.lower(),), Sense(Role.COMPANY, ticker))
    phrases: dict[str, list[tuple[Phrase, Sense]]] = {}
    for phrase in sorted(senses, key=len, reverse=True):
        phrases.setdefault(phrase[0], []).append((phrase, senses[phrase]))
    return Companies(phrases, frozenset(stem(word) for phrase in senses for word in phrase))


def units_of(text: str, companies: Companies) -> list[Unit]:
    terms = story_terms(_NUMERIC_TICKER.sub("", text))
    tokens, words = list(map(spelling, terms)), tuple(map(lookup_key, terms))
    # Capitals mark names only where ordinary words go without them.
    capitals_tell = any(t.islower() and t.isalpha() and t not in _NEVER_CAPITALISED for t in tokens)
    units: list[Unit] = []
    lists, start = lexicon(), 0
    while start < len(words):
        end, senses = _listed_phrase(words, start, lists)
        if words[start] in companies.phrases:
            name_end, company = _company(tokens, words, start, companies)
            if company and name_end >= end:
                end, senses = name_end, (company,)
        if senses:
            spelt = " ".join(tokens[start:end])
            units += [Unit(*sense, spelt) for sense in senses]
        else:
            opens = start == 0 or words[start - 1] in CLAUSE_MARKS
            units.append(_unlisted(terms[start], words[start], capitals_tell and not opens, units))
        start = end
    return units


def _phrase(name: str) -> Phrase:
    return tuple(word for word in story_words(name) if word not in CLAUSE_MARKS)


def _listed_phrase(words: Phrase, start: int, lists: Lexicon) -> tuple[int, tuple[Sense, ...]]:
    """The longest listed phrase that begins at `start`: where it ends and what it means."""
    if words[start] in CLAUSE_MARKS:
        return start + 1, _BREAK
    found: tuple[int, tuple[Sense, ...]] = start + 1, ()
    for end in range(start + 1, len(words) + 1):
        phrase = words[start:end]
        if phrase in lists.senses:
            found = end, lists.senses[phrase]
        if phrase not in lists.openings:
            break
    return found


def _company(
    tokens: Sequence[str], words: Phrase, start: int, companies: Companies
) -> tuple[int, Sense | None]:
    for phrase, sense in companies.phrases[words[start]]:
        if words[start : start + len(phrase)] != phrase:
            continue
        # The tickers ON and NOW, and the name Target, are ordinary words in small letters.
        token = tokens[start]
        if len(phrase) == 1 and _is_ordinary(words[start]):
            is_symbol = token.upper() == sense.key and phrase in lexicon().senses
            if token.islower() or (is_symbol and not token.isupper()):
                continue
        return start + len(phrase), sense
    return start, None


def _unlisted(
    term: str | TextFigure, word: str, capitals_tell: bool, before: Sequence[Unit]
) -> Unit:
    token = spelling(term)
    if isinstance(term, str) and is_chinese(word):
        return Unit(Role.WORD, word, "", token)
    if isinstance(term, TextFigure) or not word.isalpha():
        if year := _YEAR.fullmatch(word):
            return Unit(Role.DETAIL, year[1] or f"20{year[2]}", "year", token)
        if isinstance(term, TextFigure):
            figure = term.comparable()
            return Unit(Role.FIGURE, f"{figure.value:.2g}{figure.unit}", "", token, figure)
        return Unit(Role.NAME, word, "", token)
    if before and before[-1].role is Role.COMPANY and word in vocabulary().trades:
        return Unit(Role.MARKER, "filler", "", token)  # Ford Motor
    is_name = not token.islower() and (capitals_tell or not _is_ordinary(word))
    return Unit(Role.NAME if is_name else Role.WORD, stem(word), "", token)


def _is_ordinary(word: str) -> bool:
    return word in common_words() or (word,) in lexicon().senses


def quoted(units: Sequence[Unit]) -> str:
    """The first few words as they were written, for a reason that a person will read."""
    text = " ".join(list(dict.fromkeys(unit.text for unit in units))[:_MAX_QUOTED])
    return f"“{_BETWEEN_CHARACTERS.sub('', text)}”"
