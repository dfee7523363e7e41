"""Finds companies as their names are typed, whatever the spacing, accents, marks or case."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from newsd.text.tokens import split_words
from newsd.watchlist.assets import known_assets
from newsd.watchlist.companies import known_companies
from newsd.watchlist.legal_names import registrant_key
from newsd.watchlist.local_names import local_names


class Candidate(NamedTuple):
    ticker: str
    names: tuple[str, ...]
    """Its usual name first."""


def built_in_candidates() -> Iterator[Candidate]:
    """The largest companies first, and then coins, indices and futures."""
    companies = sorted(known_companies().values(), key=lambda each: -(each.market_value or 0))
    for company in companies:
        yield Candidate(company.ticker, (*company.names, *local_names(company.ticker).names))
    for symbol, asset in known_assets().items():
        yield Candidate(symbol, (asset.name, *asset.sure_names))


def search_companies(typed: str, candidates: Iterable[Candidate]) -> list[str]:
    """The tickers of those with a name in which a word begins what was typed, the closest first."""
    wanted = set(filter(None, map(_run_together, (typed, registrant_key(typed)))))
    ranked = [
        (rank, each.ticker) for each in candidates if (rank := _closeness(wanted, each.names))
    ]
    return list(dict.fromkeys(ticker for _, ticker in sorted(ranked, key=lambda pair: -pair[0])))


def _closeness(wanted: set[str], names: tuple[str, ...]) -> int:
    """3 for a whole name, 2 for the start of the usual one, 1 for any other word's, or else 0."""
    starts = tuple(wanted)
    return max(
        (
            1 if not is_whole else 3 if tail in wanted else 2 if name == names[0] else 1
            for name in names
            for tail, is_whole in _tails(name)
            if tail.startswith(starts)
        ),
        default=0,
    )


def _run_together(text: str) -> str:
    return "".join(split_words(text))


@lru_cache(maxsize=20_000)
def _tails(name: str) -> tuple[tuple[str, bool], ...]:
    """The name run together from each of its words on, with "&" as "and" and without either."""
    words = split_words(name.replace("&", " and "))
    spellings = (words, [word for word in words if word != "and"])
    return tuple(
        {
            ("".join(each[n:]), n == 0)
            for each in spellings
            for n in range(len(each))
            if each[n] != "and"
        }
    )
