"""Reads one headline or sentence: the companies it names, their roles, and what the rules find."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cache, lru_cache
from itertools import combinations, pairwise

from newsd.agents.local.patterns import (
    FIRM,
    LITTLE_KNOWN,
    REVISED_DOWN,
    SELF,
    START,
    PatternIndex,
    TaggedText,
    matches_any,
)
from newsd.agents.local.revisions import is_revised_down
from newsd.agents.local.rules import Findings, RuleMatch, apply_rules
from newsd.agents.local.vocabulary import analyst_words, vocabulary
from newsd.core.item import Item
from newsd.text.lexicon import word_set
from newsd.text.prompt_injection import without_instructions
from newsd.watchlist.companies import known_companies, known_company

_MAX_CHARS, _MAX_SCANNED_CHARS = 320, 1_000

Name = tuple[str, ...]

_LEGAL_FORMS = frozenset(("co", "company", "corporation", "group", "holdings", "ltd", "plc", ","))
_PLACEHOLDER = "@"
_MAX_WORDS = 64
_BEFORE_A_TARGET = frozenset(("acquire", "acquires", "buy", "buys", "purchase"))
_BEFORE_A_NAME = _BEFORE_A_TARGET | word_set("take for of and with over against : ;")


class CompanyRole(Enum):
    """The value says it in words; the order runs from the least involved."""

    COMMENTATOR = "it is commenting on or advising others"
    BYSTANDER = "the news is about someone else"
    RIVAL = "the news is about a rival"
    PARTNER = "the news is about a supplier or customer"
    SUBJECT = "it is the subject"


_ROLE_PATTERNS = {
    CompanyRole.COMMENTATOR: (
        "^ + SELF + upgrades|downgrades",
        "^ + SELF + SPEAKER",
        "^ + SELF + report|index|researchers + finds|shows|says|uncover|find",
        "^ + SELF + ADVISES",
        "SELF + to|hired|tapped + ADVISES",
        "hires|taps SELF > ADVISES",
        ",|:|; + SELF + SAYS|data|SPEAKER",
        ", + says|warns + SELF",
        "according + to + SELF",
        "RERATE|RATING at|by + SELF",
    ),
    CompanyRole.BYSTANDER: (
        "FORMER + SELF",
        "SELF + alum|alumnus|veteran|backed|seller|sellers|franchisee|dealer|reseller|landlord",
        "^ OUTSIDER + ARREST|charged|accused|sentenced|pose|poses|posing > SELF",
        "founded|started|backed + by SELF",
    ),
    CompanyRole.RIVAL: ("SELF + RELATION", "RELATION + to|of + SELF"),
    CompanyRole.PARTNER: ("^ + SELF + SUPPLIER", "SUPPLIER + to|of + SELF"),
}
_BUYER_PATTERNS = (
    "^ + SELF acquire|acquires|buy|buys|purchase|bids|acquiring|buying",
    "^ + SELF > agreement|deal + to + acquire|buy|purchase",
    "^ + SELF DEAL + for|of",
    "^ + SELF snaps|scoops|snapping|scooping + up",
    "acquired|bought + by SELF",
)


@dataclass(frozen=True, slots=True, eq=False)
class ParsedText:
    passage: TaggedText
    findings: Findings
    role: CompanyRole
    omits_self: bool
    """The item's company has a known name, and this does not use it."""

    @property
    def top(self) -> RuleMatch | None:
        return self.findings.events[0] if self.findings.events else None

    @property
    def self_is_buyer(self) -> bool:
        is_named_once = len(self.passage.tags.get(SELF, ())) == 1
        return is_named_once and matches_any(_BUYER_PATTERNS, self.passage)

    def mentions(self, *classes: str) -> bool:
        return not self.passage.names.isdisjoint(classes)

    def wording_features(self) -> set[str]:
        """What is said, leaving out the event rules so that the two can check each other."""
        classes = sorted(filter(str.isupper, self.passage.names - {SELF, FIRM, LITTLE_KNOWN}))
        return {*self._words_and_frames(), *classes, *map("&".join, combinations(classes, 2))}

    def move_features(self, tickers: tuple[str, ...]) -> set[str]:
        return {
            *self._words_and_frames(),
            *filter(str.isupper, self.passage.names - {LITTLE_KNOWN}),
            *(f"event:{found.event.name}" for found in self.findings.events if not found.frame),
            *(f"ticker:{ticker}" for ticker in tickers[:1]),
            f"role:{self.role.name}",
        }

    def _words_and_frames(self) -> list[str]:
        words = self.passage.words
        return [
            *words,
            *map(" ".join, pairwise((START, *words))),
            *(f"frame:{frame.name}" for frame in self.findings.frames),
        ]


def read(text: str, item: Item, names: Mapping[str, str]) -> ParsedText:
    """Read the item's title, or a sentence of it, with the item's companies in mind."""
    own = frozenset(name for t in item.tickers for name in _own_names(t, names.get(t)))
    strangers = tuple(ticker for ticker in item.tickers if not known_company(ticker))
    return read_text(text[:_MAX_SCANNED_CHARS], own, item.published_at.year, strangers)


# Intake and assessment read the same title moments apart.
@lru_cache(maxsize=256)
def read_text(
    text: str, own: frozenset[Name], year: int, strangers: tuple[str, ...] = ()
) -> ParsedText:
    passage = _tagged(without_instructions(text)[:_MAX_CHARS], own, year, strangers)
    omits_self = bool(own) and SELF not in passage.names
    return ParsedText(passage, apply_rules(passage), _role_in(passage, own), omits_self)


@lru_cache(maxsize=4096)
def _own_names(ticker: str, display_name: str | None) -> tuple[Name, ...]:
    """The ways a headline may name this company; none if all that is known is its symbol."""
    company = known_company(ticker)
    spellings = [*(company.names if company else ()), display_name or ""]
    spellings = [spelling for spelling in spellings if company or spelling != ticker]
    names = {name for spelling in spellings if (name := _as_name(spelling))}
    if names and len(ticker) > 2 and not vocabulary().knows(ticker.lower()):
        names.add((ticker.lower(),))
    return tuple(names)


def _tagged(text: str, own: frozenset[Name], year: int, strangers: Sequence[str]) -> TaggedText:
    """Class the words of `text`, with each company's name reduced to one blank word.

    `strangers` are the item's tickers that are not in the list of known companies.
    """
    written = analyst_words(text, year)[:_MAX_WORDS]
    lower = [word.lower() for word in written]
    if strangers:
        own |= _guessed_names(written, strangers, own)
    own_starts = {name[0] for name in own}
    words: list[str] = []
    mentions: list[tuple[str, int]] = []
    index = 0
    while index < len(lower):
        word = lower[index]
        name = None
        could_be_name = not written[index].islower() and words[-1:] != ["price"]
        if word in own_starts and (could_be_name or not vocabulary().knows(word)):
            name, kind = _longest(own, lower, index), SELF
        if not name and could_be_name and word in _other_names():
            name, kind = _longest(_other_names()[word], lower, index), FIRM
        if name:
            mentions += [(tag, len(words)) for tag in (kind, *_classes_of(name))]
        words.append(_PLACEHOLDER if name else word)
        index += len(name) if name else 1
    tags = vocabulary().tag(words)
    for tag, position in mentions:
        tags.setdefault(tag, []).append((position, position + 1))
    if strangers:
        tags[LITTLE_KNOWN] = [(0, 0)]
    if is_revised_down(text):
        tags[REVISED_DOWN] = [(0, 0)]
    return TaggedText(words, tags)


def _guessed_names(
    written: Sequence[str], tickers: Sequence[str], own: frozenset[Name]
) -> set[Name]:
    """The word that each ticker abbreviates, or failing that the one a known company is buying."""
    lower = [word.lower() for word in written]
    places = [
        index
        for index, word in enumerate(lower)
        if (index == 0 or lower[index - 1] in _BEFORE_A_NAME)
        and written[index][0].isupper()
        and not vocabulary().knows(word)
        and not _longest((*own, *_other_names().get(word, ())), lower, index)
    ]
    found = [
        index
        for index in places
        if any(_abbreviates(ticker, "".join(lower[index : index + 2])) for ticker in tickers)
    ]
    known_buyer = lower and _longest(_other_names().get(lower[0], ()), lower, 0)
    if known_buyer and not found:
        found = [index for index in places if lower[index - 1] in _BEFORE_A_TARGET]
    return {(lower[index],) for index in found}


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


def _role_in(passage: TaggedText, own: frozenset[Name]) -> CompanyRole:
    """A company that is not named is taken to be the subject, unless another one plainly is."""
    if SELF not in passage.names:
        led_by_another = (0, 1) in passage.tags.get(FIRM, ())
        return CompanyRole.PARTNER if own and led_by_another else CompanyRole.SUBJECT
    found = _roles().search(passage)
    return found[0][0] if found and len(passage.tags[SELF]) == 1 else CompanyRole.SUBJECT


@cache
def _roles() -> PatternIndex[CompanyRole]:
    return PatternIndex((text, role) for role, texts in _ROLE_PATTERNS.items() for text in texts)


def _as_name(spelling: str) -> Name:
    words = [word.lower() for word in analyst_words(spelling)]
    while len(words) > 1 and words[-1] in _LEGAL_FORMS:
        words.pop()
    return tuple(words) if any(word[0].isalpha() for word in words) else ()


def _longest(names: Iterable[Name], words: Sequence[str], start: int) -> Name | None:
    fitting = (name for name in names if tuple(words[start : start + len(name)]) == name)
    return max(fitting, key=len, default=None)


@cache
def _other_names() -> dict[str, set[Name]]:
    """Known companies by first word, without those whose name is a word that rules depend on."""
    by_first_word: dict[str, set[Name]] = {}
    for company in known_companies().values():
        name = _as_name(company.name)
        if name and (len(name) > 1 or not vocabulary().knows(name[0]) or _classes_of(name)):
            by_first_word.setdefault(name[0], set()).add(name)
    return by_first_word


@lru_cache(maxsize=4096)
def _classes_of(name: Name) -> tuple[str, ...]:
    """What a name says about its owner, which blanking it must not lose."""
    tags = vocabulary().tag(name)
    return tuple(kind for kind in ("BROKER", "BANK", "CREDIT_RATER") if kind in tags)
