"""Takes out of a question what can be found exactly: companies, times, subjects, numbers. Pure."""

import re
from collections.abc import Collection, Container, Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import groupby
from typing import NamedTuple

from newsd.market.listings import Asset, listing_of
from newsd.portfolio.sectors import MARKET, sector_patterns
from newsd.research.ask.companies import Directory, Mentions
from newsd.research.ask.words import CROSSED_OUT, Words, clean_question
from newsd.research.news.periods import Period, take_period
from newsd.research.news.question import Scope, lexicon, subjects
from newsd.store.portfolio import CASH
from newsd.text.lexicon import split_list, whole_words
from newsd.text.tokens import WORD
from newsd.watchlist.assets import known_assets

_TOKEN = re.compile(rf"{WORD.pattern}|[?,.;](?!\d)")
_SHORT_WORD = re.compile(r"(?<![$\w])[a-z]{1,4}(?![\w.]*\w)", re.ASCII)
_CLAUSE_END = re.compile(r"[?.;]|,(?! ?¤+ ?(,|and|or|[?.!]?$))|(?<=¤) ?(whats?|who|which|how)\b|$")
_COUNTS = {"two": 2, "second": 2, "third": 3, "three": 3, "four": 4, "five": 5, "ten": 10}
_COUNT = f"([1-9]\\d?|{'|'.join(_COUNTS)})"
_COUNTED = "big|larg|most|best|worst|latest|top|stories|headlines|things|bullet|lines"
_LIMIT = f"(?:top|last|latest|first) {_COUNT}|{_COUNT}(?= (?:{_COUNTED}))"


class Token(NamedTuple):
    typed: str
    mark: str | None
    """What it is part of, if that was taken out."""


@dataclass(frozen=True)
class Parts:
    tokens: list[Token]
    phrases: frozenset[str]
    """The names of those of wording.toml that it has."""
    lacks: tuple[str, ...]
    tickers: tuple[str, ...]
    besides: tuple[str, ...]
    candidates: tuple[str, ...]
    products: tuple[str, ...]
    topic: tuple[str, ...]
    """One that its wording marks out."""
    scope: Scope | None
    sectors: tuple[str, ...]
    groups: tuple[str, ...]
    subjects: tuple[str, ...]
    not_subjects: tuple[str, ...]
    period: Period | None
    period_ahead: Period | None
    """The same, if the question looks ahead: "Friday" is then the next one."""
    percent: float | None
    limit: int | None
    position: int | None
    """In the last answer: "the second one"."""


def take_parts(
    text: str, directory: Directory, groups: Collection[str], now: datetime, common: Container[str]
) -> Parts:
    """`common` has the usual words of questions, which are not taken for tickers or groups."""
    words, companies = Words(text), Mentions()
    marks: dict[int, str] = {}

    def mark(name: str) -> None:
        for found in re.finditer(CROSSED_OUT, words.rest):
            marks.setdefault(found.start(), name)

    owners = _subject_names()
    named = words.take_longest(each for each, name in owners.items() if subjects()[name].asset)
    mark("subject")
    for match in words.take(_any_asset()):  # "the Dow" is not the company of that name
        companies.places.append((match.start(), _asset_names()[match[0]]))
    mark("asset")
    directory.take_certain(words, companies)
    mark("company")
    timed = copy(words)
    period = take_period(words, now)
    period_ahead = period and take_period(timed, now, looks_ahead=True)
    mark("when")
    percents = words.take(r"(\d+(?:\.\d+)?) ?(?:%|percent|pct)")
    mark("percent")
    named += words.take_longest(owners)
    mark("subject")
    in_groups = tuple(name for name in groups if words.take(_as_a_group(name, common)))
    mark("sector")
    _take_likely(words, directory, companies, common)
    mark("company")
    sectors = () if companies.places else _take_sectors(words)  # "Disney streaming news"
    mark("sector")

    said = {name: _found(each, words) for name, each in lexicon()["phrases"].items()}
    besides_at = min((match.end() for match in said["besides"]), default=len(words.rest))
    outlets = {match.start() for match in _any_of(lexicon()["outlets"]).finditer(words.whole)}
    places = [each for each in companies.places if each[0] not in outlets] or companies.places
    tickers, besides = _split(places, besides_at, words)
    about, not_about = _split(((m.start(), owners[m.re]) for m in named), besides_at, words)
    ordinals, scopes = lexicon()["ordinals"].items(), lexicon()["scopes"].items()
    limits = (match[1] or match[2] for match in whole_words(_LIMIT).finditer(words.rest))
    return Parts(
        tokens=list(_tokens(words, marks)),
        phrases=frozenset(filter(said.get, said)),
        lacks=tuple(
            n for n, x in lexicon()["lacks"].items() if _any_of(x["said"]).search(words.whole)
        ),
        tickers=tickers,
        besides=besides,
        candidates=tuple(companies.candidates),
        products=tuple(companies.products),
        scope=next((Scope(name) for name, each in scopes if _found(each, words)), None),
        topic=tuple(match[0] for match in said["topic"]),
        sectors=sectors,
        groups=in_groups,
        subjects=about,
        not_subjects=not_about,
        period=period,
        period_ahead=period_ahead,
        percent=float(percents[0][1]) if percents else None,
        limit=next((_COUNTS.get(each) or int(each) for each in limits), None),
        position=next((int(n) for n, each in ordinals if _found(each, words)), None),
    )


def as_if_the_market(text: str) -> str | None:
    """A what-if about an index, reworded as one about the whole market."""
    words = Words(text)
    for match in words.take(_any_asset()):
        if listing_of(_asset_names()[match[0]]).asset is Asset.INDEX:
            before, after = words.typed[: match.start()], words.typed[match.end() :]
            return f"{before} market {after.removeprefix(' index')}"
    return None


def _tokens(words: Words, marks: dict[int, str]) -> Iterator[Token]:
    """One for each word, but only one for a whole name, which says nothing of what is wanted."""
    # A name is crossed out with any "and" beside it.
    found = (
        Token(m[0], None if m[0] == "and" else marks.get(m.start()))
        for m in _TOKEN.finditer(words.whole)
    )
    for mark, run in groupby(found, lambda token: token.mark):
        yield from [Token(mark, mark)] if mark in ("company", "asset", "sector", "percent") else run


def _take_likely(
    words: Words, directory: Directory, found: Mentions, common: Container[str]
) -> None:
    """But not the "cost" of "What will it cost?", or "AI" unless the user watches that ticker."""
    hidden = [
        word.span()
        for word in _SHORT_WORD.finditer(words.rest)
        if word[0] in common and not directory.is_own(words.typed[word.start() : word.end()])
    ]
    for span in hidden:
        words.cross_out(*span)
    while True:  # it takes a name that is also a word, such as "apple", only as the first it finds
        directory.take_likely(words, more := Mentions())
        found.places += more.places
        found.products += more.products
        found.candidates += more.candidates
        if not more.places:
            break
    hidden += [word.span() for word in words.remaining() if word[0] in common]
    for span in hidden:
        words.cross_out(*span)
    directory.take_misspelt(words, found)
    for span in hidden:
        words.restore(*span)


def _as_a_group(name: str, common: Container[str]) -> str:
    said = re.escape(clean_question(name))
    return f"(?<=my ){said}|{said}(?= group| list)" if name in common else said


def _take_sectors(words: Words) -> tuple[str, ...]:
    owners = {said: name for name, said in sector_patterns().items() if name not in (MARKET, CASH)}
    return tuple(dict.fromkeys(owners[match.re] for match in words.take_longest(owners)))


def _split(
    places: Iterable[tuple[int, str]], at: int, words: Words
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names that are wanted, and those left out: from `at` to the end of its clause."""
    clause_end = _CLAUSE_END.search(words.rest, at)
    end, ordered = clause_end.start() if clause_end else at, sorted(places)
    left_out = dict.fromkeys(name for place, name in ordered if at <= place < end)
    return tuple(dict.fromkeys(n for _, n in ordered if n not in left_out)), tuple(left_out)


def _found(listed: str, words: Words) -> list[re.Match[str]]:
    return list(_any_of(listed).finditer(words.rest))


@cache
def _any_of(listed: str) -> re.Pattern[str]:
    return whole_words(f"(?:{'|'.join(split_list(listed))})s?")


@cache
def _subject_names() -> dict[re.Pattern[str], str]:
    return {_any_of(subject.said): name for name, subject in subjects().items()}


@cache
def _asset_names() -> dict[str, str]:
    names: dict[str, str] = {}
    for asset in known_assets().values():
        for name in (asset.name, *asset.sure_names, *asset.market_names):
            names.setdefault(clean_question(name).lower(), asset.symbols[0])
    return names


@cache
def _any_asset() -> str:
    longest_first = sorted(_asset_names(), key=len, reverse=True)
    return f"(?:{'|'.join(map(re.escape, longest_first))})(?! (?:inc|chemical|global))"
