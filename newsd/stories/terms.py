"""A headline's words and figures, in a form in which two outlets' wordings can be compared."""

import re
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache
from itertools import pairwise

from newsd.core.memory import shared_set
from newsd.reading.parse import ParsedText
from newsd.reading.patterns import LITTLE_KNOWN, SELF, START
from newsd.reading.vocabulary import SIZES, read_tables
from newsd.text.figures import PERCENT, TextFigure, find_figures
from newsd.text.lexicon import word_set
from newsd.text.normalize import normalize
from newsd.text.stemming import stem

# Words that any outlet may add or leave out.
_FILLER = word_set(
    """to of in on for at by with from as and or is are be been was were has have had will it that
    this amid after about into per , ; : ? & says say said report reports reported reportedly
    source sources announce announces announced announcement plan plans set share shares stock
    stocks company firm maker giant us update reuters bloomberg wsj cnbc exclusive breaking today
    now new nearly around some than deal due following citing its issue issues
    宣 布 将 在 于 对 称 已 被 与 和 为 至 达 约"""
)
# Classes whose words can stand for one another. Broad ones, such as COUNTRY, cannot.
_SYNONYMOUS_THINGS = word_set(
    """GUIDANCE FORESEE ESTIMATE EARNINGS DIVIDEND BUYBACK OFFERING INSOLVENCY ANTITRUST
    CHIEF FINANCE_CHIEF STAFF CONTRACT DEAL TRIAL LATE_TRIAL DRUG AIRCRAFT SITE OUTAGE CYBER DEFECT
    TARIFF WALKOUT RATE PERIOD COURT MAJOR_BANK DENY MULL APPOINT NOT"""
)
_ONE_MEANING = {
    "DEAL": "ACQUIRE",
    "MERGE": "ACQUIRE",
    "SELL_ITSELF": "ACQUIRE",
    "FORESEE": "GUIDANCE",
    "TROUNCE": "BEAT",
    "PLUNGE": "FALL",
    "SOAR": "RISE",
    "OUST": "QUIT",
    "RESTRICT": "BAN",
}
_SAYS_NOTHING = _FILLER | SIZES
_NO_CLASSES: frozenset[str] = frozenset()
_MOVES = frozenset(("RISE", "FALL"))
_QUARTERS = {
    word: f"Q{number}"
    for number, ordinal in enumerate(("first", "second", "third", "fourth"), 1)
    for word in (ordinal, f"q{number}", f"{number}q")
}
_YEAR = re.compile(r"(?<![\d$.,])20\d\d(?!\d)")


class Terms:
    def __init__(self, parsed: ParsedText, text: str) -> None:
        tags, synonyms = parsed.passage.tags, _synonym_classes()
        self.texts = texts = tuple([word.text for word in parsed.words])
        self.shapes = tuple([word.shape for word in parsed.words])
        classes = [_NO_CLASSES] * len(texts)
        for name in synonyms.keys() & tags.keys():
            for start, end in tags[name]:
                for at in range(start, end):
                    classes[at] = classes[at] | synonyms[name] if classes[at] else synonyms[name]
        self.meanings: dict[str, frozenset[str]] = {
            stem(word): own
            for word, shape, own in zip(texts, self.shapes, classes, strict=True)
            if shape != SELF and word not in _SAYS_NOTHING
        }
        """The stem of each word that says something, and the classes that could stand for it."""
        self.classes = shared_set(_NO_CLASSES.union(*classes))
        places = (*tags.get("COUNTRY", ()), *tags.get("CENTRAL_BANK", ()))
        self.countries = shared_set([texts[start][:3] for start, _ in places])
        self.all_classes = shared_set(frozenset(filter(str.isupper, tags)) - {SELF, LITTLE_KNOWN})
        self.name_order = tuple([word.text for word in parsed.words if word.is_name])
        self._text, self._has_reaction = text, "SHARES" in tags and not self.classes <= _MOVES
        self.directions = shared_set(self.classes - _MOVES) if self._has_reaction else self.classes
        """`classes` without a rise or fall of the shares that is only a reaction to the news."""

    @property
    def words(self) -> frozenset[str]:
        return _words_in(self.texts)

    @property
    def subject(self) -> tuple[str, ...]:
        return self.shapes[:1]

    @cached_property
    def figures(self) -> tuple[TextFigure, ...]:
        return tuple(_figures(self._text, has_reaction=self._has_reaction))

    @property
    def periods(self) -> frozenset[str]:
        quarters = (_QUARTERS[word] for word in self.words if word in _QUARTERS)
        return frozenset((*quarters, *_YEAR.findall(self._text)))

    @property
    def pairs(self) -> set[str]:
        return set(map(" ".join, pairwise((START, *self.shapes, "$"))))

    def unsaid_by(self, others: Iterable["Terms"]) -> list[str]:
        """The words for which none of the others has the same stem or a synonym."""
        unsaid = list(self.meanings)
        for other in others:
            unsaid = [
                word
                for word in unsaid
                if word not in other.meanings and self.meanings[word].isdisjoint(other.classes)
            ]
        return unsaid

    def overlap(self, other: "Terms") -> float:
        """The share of both headlines' words that the other also says, from 0 to 1."""
        total = len(self.meanings) + len(other.meanings)
        apart = total - 2 * len(self.meanings.keys() & other.meanings.keys())
        if not self.classes.isdisjoint(other.classes):
            apart -= self._said_by_synonym(other) + other._said_by_synonym(self)
        return 1 - apart / total if total else 0.0

    def _said_by_synonym(self, other: "Terms") -> int:
        count = 0
        for word, own in self.meanings.items():
            if own and word not in other.meanings and not own.isdisjoint(other.classes):
                count += 1
        return count

    def has(self, figure: TextFigure) -> bool:
        return any(map(figure.agrees_with, self.figures))


@lru_cache(maxsize=256)  # too large to keep with each of thousands of reports
def _words_in(texts: tuple[str, ...]) -> frozenset[str]:
    return frozenset(" ".join(texts).split())


def _figures(text: str, *, has_reaction: bool) -> Iterable[TextFigure]:
    """Without years, numeric tickers and a small move in the shares, which is only a reaction."""
    text = normalize(text)
    for figure in find_figures(text):
        is_reaction = has_reaction and figure.unit == PERCENT and abs(figure.value) < 10
        ends_like_a_ticker = text.startswith((".", ")"), figure.end) and figure.text[-1].isdigit()
        is_ticker = ends_like_a_ticker and figure.value > 99
        if not (figure.is_year or is_reaction or is_ticker or figure.text.lower() == "one"):
            yield figure.comparable()


@cache
def _synonym_classes() -> dict[str, frozenset[str]]:
    names = {*read_tables("classes_actions.toml"), *_SYNONYMOUS_THINGS}
    return {name: frozenset([_ONE_MEANING.get(name, name)]) for name in names}
