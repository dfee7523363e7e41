"""`[[topics]]` and `[tickers.X]`. `docs/configuration.md` explains each key."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from newsd.config.destinations import Names, SignalTypes, Tier, one_or_more
from newsd.config.values import Number, Seconds, Section, WebAddress, requiring
from newsd.core.text import one_line

_GOOGLE_NEWS = "https://news.google.com/rss/search?q={query}&hl=en-US&gl=US&ceid=US:en"
_HAS_QUERY = requiring(lambda url: "{query}" in url, "must hold {query}, where the search goes")
_HAS_A_WORD = requiring(lambda text: any(map(str.isalnum, text)), "must hold a letter or a digit")
_IS_SHORT = requiring(lambda text: len(text) <= 100, "must be 100 characters or fewer")
_NOT_EMPTY = requiring(bool, "must list at least one word or phrase")
_A_PERCENTAGE = requiring(
    lambda percent: 0 < percent <= 100, "must be a percentage above 0 and up to 100, like 5"
)

Percentage = Annotated[Number, _A_PERCENTAGE]
_Phrase = Annotated[str, AfterValidator(one_line), _HAS_A_WORD, _IS_SHORT]
_Phrases = Annotated[tuple[_Phrase, ...], BeforeValidator(one_or_more), Field(max_length=200)]


def _check_search(value: object) -> object:
    if isinstance(value, bool):
        return value
    if not isinstance(value, str) or not 0 < len(one_line(value)) <= 1000:
        raise ValueError("must be true, false or a query of up to 1,000 characters")
    return one_line(value)


class TopicSettings(Section):
    name: _Phrase
    terms: Annotated[_Phrases, _NOT_EMPTY]
    not_terms: _Phrases = ()
    tickers: Names = ()
    """Whom it bears on."""
    urgency: Tier | None = None
    """A floor, once for each story of fact."""
    search: Annotated[bool | str, BeforeValidator(_check_search)] = False
    """A Google News query, or true to search for its terms."""


class TopicSearchSettings(Section):
    url: Annotated[WebAddress, _HAS_QUERY] = _GOOGLE_NEWS
    every_s: Seconds = 600


class TickerSettings(Section):
    min_urgency: Tier | None = None
    move_percent: Percentage | None = None
    mute_types: SignalTypes = ()

    @model_validator(mode="before")
    @classmethod
    def _is_not_split_at_a_dot(cls, keys: object) -> object:
        if isinstance(keys, dict) and any(isinstance(value, dict) for value in keys.values()):
            raise ValueError('a ticker with a dot goes in quotes, as in [tickers."BRK.B"]')
        return keys
