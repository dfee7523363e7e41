"""Cuts a headline into clauses, blanks its companies' names, and keeps one company's clauses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from newsd.reading.companies import (
    Company,
    Size,
    classes_of,
    is_brand,
    longest_name,
    name_as_figure,
    well_known_names,
)
from newsd.reading.patterns import FIRM, LITTLE_KNOWN, NAME, REVISED, SELF, TaggedText
from newsd.reading.revisions import revision_in
from newsd.reading.vocabulary import reading_words, vocabulary
from newsd.text.lexicon import word_set
from newsd.text.prompt_injection import without_instructions
from newsd.watchlist.vocabulary import common_words

_MAX_CHARS, _MAX_SCANNED_CHARS, _MAX_WORDS = 400, 1_000, 72
# Shorter than `LEGAL_FORMS`. A change alters the reader's features, and needs a refit.
_NAME_ENDINGS = word_set("co company corporation group holdings ltd plc incorporated nv sa ag")
_EXCHANGES = word_set("nyse nasdaq nasdaqgs nysearca otc tsx lse hkex")
_BEFORE_A_NAME = word_set("acquire acquires buy buys purchase take for of and with over : ;")
_CLAUSE_JOINTS = word_set(", as while but")
_EARLIER = word_set("from prior previous previously earlier had saw was")
_MIN_CLAUSE_WORDS = 3


class Word(NamedTuple):
    text: str
    """In lower case. A company's whole name is one word."""
    shape: str
    """SELF, FIRM or NAME for a proper name, and else the text."""
    is_name: bool = False
    """Also true of a plain word that is capitalised where its neighbours are not."""


class _Written(NamedTuple):
    """A text's words, index for index, before any company is looked for."""

    cased: Sequence[str]
    lower: Sequence[str]
    words: Sequence[Word]


@dataclass(frozen=True, slots=True, eq=False)
class ParsedText:
    company: Company | None
    words: Sequence[Word]
    """The clauses about the company, or all of them if it is not named."""
    other_words: Sequence[Word]
    passage: TaggedText
    """`words`, with their classes."""

    @property
    def shape_text(self) -> str:
        """The words' shapes with a space after each, for regular expressions to match."""
        return "".join(f"{word.shape} " for word in self.words)

    def mentions(self, *classes: str) -> bool:
        return not self.passage.names.isdisjoint(classes)


def parse(text: str, company: Company | None, year: int) -> ParsedText:
    """`year` tells a date long past from a recent one."""
    scanned = text[:_MAX_SCANNED_CHARS]
    if company and (figure := name_as_figure(company.ticker)):
        scanned = figure.sub(company.ticker, scanned)
    words = _with_names(_written(scanned, year), company)
    own, other = _divided(words)
    texts = ["@" if word.shape in (SELF, FIRM) else word.text for word in own]
    tags = vocabulary().tag(texts)
    for at, word in enumerate(own):
        if word.shape != word.text:
            implied = () if word.shape == NAME else classes_of(tuple(word.text.split()))
            for tag in (word.shape, *implied):
                tags.setdefault(tag, []).append((at, at + 1))
    if company and company.size is Size.SMALL:
        tags[LITTLE_KNOWN] = [(0, 0)]
    if not _EARLIER.isdisjoint(texts) and (revision := revision_in(text)):
        tags[REVISED[revision]] = [(0, 0)]
    return ParsedText(company, own, other, TaggedText(texts, tags))


@lru_cache(maxsize=128)  # a headline is read once for each company that it names
def _written(text: str, year: int) -> _Written:
    cased = reading_words(without_instructions(text)[:_MAX_CHARS], year)[:_MAX_WORDS]
    lower, plain = list(map(str.lower, cased)), common_words()
    long_words = [word for word in cased if len(word) > 3 and word.lower() in plain]
    is_title_case = 3 * sum(map(str.islower, long_words)) < len(long_words)
    words = []
    for at, word in enumerate(lower):
        has_capital = cased[at] != word
        if has_capital and word not in plain and word[0].isalpha():
            words.append(_word(word, word if vocabulary().knows(word) else NAME, True))
        else:
            stands_out = has_capital and not is_title_case and at > 0 and lower[at - 1] not in ":;"
            words.append(_word(word, word, stands_out))
    return _Written(cased, lower, words)


_word = lru_cache(maxsize=4096)(Word)


def _with_names(written: _Written, company: Company | None) -> list[Word]:
    cased, lower, unnamed = written
    own = (company.names or _guessed_name(written, company.ticker)) if company else ()
    symbol = company.ticker.partition(".")[0] if company else None
    starts, others, plain = {name[0] for name in own}, well_known_names(), common_words()
    words: list[Word] = []
    resume = 0
    for at, word in enumerate(lower):
        if at < resume:
            continue
        name, shape = None, SELF
        if word in starts and (_could_be_name(written, at) or word not in plain):
            name = longest_name(own, lower, at)
        if not name and cased[at] == symbol:
            name = (word,)
        if not name and word in others and _could_be_name(written, at):
            name, shape = longest_name(others[word], lower, at), FIRM
        if name:
            if (
                company
                and words
                and words[-1].shape == shape == SELF
                and is_brand(name, company.ticker)
            ):
                words.pop()  # "Microsoft's GitHub" is the brand
            _add_company(words, _word(" ".join(name), shape, True))
            resume = at + len(name)
        elif word not in _NAME_ENDINGS or not _ends_a_name(words, cased[at], word):
            words.append(unnamed[at])
    return words


def _could_be_name(written: _Written, at: int) -> bool:
    word = written.lower[at]
    is_marked = written.cased[at] != word or not word.isascii()
    return is_marked and not (at and written.lower[at - 1] == "price")


def _ends_a_name(words: Sequence[Word], cased: str, ending: str) -> bool:
    is_coined = cased != ending and ending not in common_words()
    return bool(words) and words[-1].is_name and not is_coined


def _add_company(words: list[Word], company: Word) -> None:
    """ "Acme Corp (NYSE: ACME)" is one mention."""
    if len(words) > 1 and words[-1].text == ":" and words[-2].text in _EXCHANGES:
        del words[-2:]
    if not (words and words[-1].shape == company.shape == SELF):
        words.append(company)


def _guessed_name(written: _Written, ticker: str) -> tuple[tuple[str], ...]:
    """The unknown name that the ticker abbreviates, or else the first one."""
    cased, lower, _ = written
    places = [
        at
        for at, word in enumerate(lower)
        if (at == 0 or lower[at - 1] in _BEFORE_A_NAME)
        and cased[at][0].isupper()
        and not vocabulary().knows(word)
        and not longest_name(well_known_names().get(word, ()), lower, at)
    ]
    fitting = [at for at in places if _abbreviates(ticker, "".join(lower[at : at + 2]))]
    coined = [at for at in places if lower[at] not in common_words()]
    return tuple((lower[at],) for at in (fitting or coined)[:1])


def _abbreviates(ticker: str, name: str) -> bool:
    """The same initial, and the other letters in order. A longer ticker may have one to spare."""
    rest = ticker.lower().partition(".")[0][1:]
    if name[0] != ticker[:1].lower():
        return False
    position, strays = 1, 0
    for letter in rest:
        if (found := name.find(letter, position)) < 0:
            strays += 1
        else:
            position = found + 1
    return strays <= (len(rest) >= 3)


def _divided(words: Sequence[Word]) -> tuple[Sequence[Word], Sequence[Word]]:
    """The company's clauses, and those about another company. The rest follow their neighbour."""
    shapes = {word.shape for word in words}
    if SELF not in shapes or shapes.isdisjoint((FIRM, NAME)):
        return words, ()
    own: list[Word] = []
    other: list[Word] = []
    is_own = True
    for clause in _clauses(words):
        shapes = {word.shape for word in clause}
        if SELF in shapes:
            is_own = True
        elif clause[0].shape == NAME or FIRM in shapes:
            is_own = False
        (own if is_own else other).extend(clause)
    return own, other


def _clauses(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """Split at a semicolon, and at a comma or conjunction between two companies' statements."""
    start = 0
    for at, word in enumerate(words[:-1]):
        joins_two = (
            word.text in _CLAUSE_JOINTS
            and words[at + 1].shape in (SELF, FIRM)
            and not words[at - 1].is_name
            and min(at - start, len(words) - at - 1) >= _MIN_CLAUSE_WORDS
        )
        if word.text == ";" or joins_two:
            yield words[start : at + 1]
            start = at + 1
    yield words[start:]
