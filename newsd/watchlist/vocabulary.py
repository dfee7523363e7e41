"""What the matching rules know about English, loaded once from the data files."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cache

from newsd.text.lexicon import load_lexicon, read_data, word_set
from newsd.watchlist.context import common_words
from newsd.watchlist.tokens import MINOR_WORDS, name_key


class Meaning(Enum):
    """What a name means in the news when nothing around it says."""

    ONLY_COMPANY = "only company"  # Nvidia
    COMPANY = "company"  # Apple
    EITHER = "either"  # Target
    WORD = "word"  # Match
    INDEX = "index"  # Dow: a proper name that rises and falls just as a company does


@dataclass(frozen=True)
class NameSense:
    usually: Meaning
    not_after: frozenset[str] = frozenset()
    not_before: frozenset[str] = frozenset()
    other_topics: frozenset[str] = frozenset()


@dataclass(frozen=True)
class MatchingVocabulary:
    words: frozenset[str]
    places: frozenset[str]
    personal: frozenset[str]
    trades: frozenset[str]
    abbreviations: frozenset[str]
    corporate: frozenset[str]
    introducers: frozenset[str]
    markets: frozenset[str]
    research: frozenset[str]
    moves: frozenset[str]
    lookalikes: tuple[str, ...]
    industries: Mapping[str, frozenset[str]]
    senses: Mapping[str, NameSense]


@cache
def vocabulary() -> MatchingVocabulary:
    lists = load_lexicon("newsd.watchlist", "vocabulary.toml")
    senses = read_data("newsd.watchlist", "senses.tsv")
    rows = csv.DictReader(senses.splitlines(), delimiter="\t", restval="")
    return MatchingVocabulary(
        words=common_words() | MINOR_WORDS | word_set(lists["more_words"]),
        places=word_set(lists["places"]),
        personal=word_set(lists["personal"]),
        trades=word_set(lists["trades"]),
        abbreviations=word_set(lists["abbreviations"]),
        corporate=word_set(lists["corporate"]),
        introducers=word_set(lists["introducers"]),
        markets=word_set(lists["markets"]),
        research=word_set(lists["research"]),
        moves=word_set(lists["moves"]),
        lookalikes=tuple(lists["lookalikes"]),
        industries={industry: word_set(cues) for industry, cues in lists["industries"].items()},
        senses={
            name_key(row["name"]): NameSense(
                Meaning(row["usually"]),
                word_set(row["not_after"]),
                word_set(row["not_before"]),
                word_set(row["other_topics"]),
            )
            for row in rows
        },
    )
