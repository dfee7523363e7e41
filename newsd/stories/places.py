"""The countries that a headline names, each under one name however it is written.

It serves only to tell stories on a topic apart. `countries_in` asks whose market is meant, so it
also counts banks, currencies and indices, and the market's network is fitted on its answers.
"""

import re
from functools import cache, lru_cache

from newsd.text.lexicon import read_data, split_list
from newsd.text.terms import fold, term_pattern

HOME = "us"
"""The country that a headline means if it names none."""


@lru_cache(maxsize=2048)
def places_in(headline: str) -> frozenset[str]:
    text = fold(headline)
    return frozenset(place for place, names in _patterns().items() if names.search(text))


@lru_cache(maxsize=2048)
def leading_place(headline: str) -> str:
    """The country that opens the headline, and so is the one that acts."""
    text = fold(headline)
    return next((place for place, names in _patterns().items() if names.match(text)), HOME)


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    rows = map(split_list, read_data("newsd.stories", "places.txt").splitlines())
    return {names[0]: term_pattern(names, lambda _: False) for names in rows}
