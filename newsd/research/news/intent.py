"""What a question wants, by a small network that `fitting/questions.py` fits."""

import gzip
import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import groupby, pairwise
from string import ascii_lowercase
from typing import Any, NamedTuple

from newsd.reading.network import Heads, Network
from newsd.research.news.parts import Parts, Token
from newsd.research.news.question import Scope, Want, subjects
from newsd.stories.tone import Tone
from newsd.text.normalize import is_chinese
from newsd.text.stemming import stem
from newsd.watchlist.vocabulary import vocabulary

MODEL_FILE = "questions.json.gz"
_PACKAGE = "newsd.research.news"
_MOST_TOKENS = 48
_PAIRED_WITHIN = 6
# A wrong one of these hides stories, where a missing one only shows more.
_LEAST_CHANCE = 0.6
# By its rank among the words of questions.
_USUAL_BELOW = 400


class Intent(NamedTuple):
    wants: dict[Want, float]
    scope: Scope | None
    tone: Tone | None
    subject: str | None
    is_fragment: bool
    is_several: bool
    topic: tuple[str, ...]
    """The words to search for."""
    hints: tuple[str, ...]
    """The words that no question on its subject is phrased with."""

    @property
    def want(self) -> Want:
        return max(self.wants, key=self.wants.__getitem__)


@cache
def heads() -> Heads:
    """The first answer of each is the plain one."""
    return {
        "want": list(Want),
        "scope": [None, *Scope],
        "tone": [None, *Tone],
        "subject": [None, *subjects()],
        **dict.fromkeys(("is_fragment", "is_several", "is_topic"), (False, True)),
    }


def intent_of(parts: Parts) -> Intent:
    wants, *narrowing, fragment, several, _ = _network().predict(
        question_features(parts.tokens, parts.subjects)
    )
    scope, tone, subject = (
        next((value for value, chance in each.items() if chance > _LEAST_CHANCE), None)
        for each in narrowing
    )
    topic = parts.topic or tuple(dict.fromkeys(_topic(parts.tokens[:_MOST_TOKENS])))
    phrasing = _model()["phrasing"]
    known = {word for name in ("", subject, *parts.subjects) for word in phrasing.get(name, ())}
    if subject and not parts.subjects:  # its own words are no topic: "Did the boss quit?"
        topic = tuple(word for word in topic if stem(word) not in known)
    typed = (t.typed for t in parts.tokens if not t.mark and _rank(t.typed) >= 0 and t.typed[1:])
    hints = tuple(dict.fromkeys(word for word in typed if stem(word) not in known))
    is_fragment, is_several = fragment[True] > 0.5, several[True] > 0.5
    return Intent(wants, scope, tone, subject, is_fragment, is_several, topic, hints)


def question_features(tokens: Sequence[Token], about: Iterable[str]) -> set[str]:
    tokens = tokens[:_MOST_TOKENS]
    tokens = tokens[:-1] if tokens and tokens[-1].typed in "?." else tokens
    general = ["^", *(word for word, _ in groupby(map(_general, tokens))), "$"]
    exact = ["^", *(stem(token.typed) for token in tokens), "$"]
    features = {*general, *exact, f"length {min(len(general), 12)}"}
    features.update(f"={token.typed}" for token in tokens)
    features.update(map(" ".join, (*pairwise(general), *pairwise(exact))))
    features.update(map(" ".join, zip(general, general[1:], general[2:], strict=False)))
    for place, word in enumerate(general):
        features.update(f"{word} … {later}" for later in general[place + 2 :][: _PAIRED_WITHIN - 2])
    features.update(f"about {name}" for name in about)
    features.add(f"{min(general.count('<company>'), 2)} named")
    return features


def word_features(tokens: Sequence[Token], place: int) -> set[str]:
    """For whether the word at this place is one to search for."""
    around = ["^", "^", *map(_general, tokens), "$", "$"][place : place + 5]
    spans = ((0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (0, 2), (1, 3), (2, 4), (3, 5))
    features = {f"word {start}: {' '.join(around[start:end])}" for start, end in spans}
    return features | {"word", f"word ={tokens[place].typed}", f"word in {around[1]} {around[3]}"}


@cache
def common_words() -> dict[str, int]:
    """The English words of the questions that it was fitted on, each with its rank."""
    return {word: rank for rank, word in enumerate(_model()["words"])}


def respelt(word: str) -> str:
    """The usual word of questions that is one slip away, if this one is in no dictionary."""
    common = common_words()
    if _is_a_word(word):
        return word
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    slips = {a + b[1] + b[0] + b[2:] for a, b in cuts if b[1:]}
    if len(word) > 3:
        slips.update(a + letter + b for a, b in cuts for letter in ascii_lowercase)
    if len(word) > 4:
        slips.update(a + letter + b[1:] for a, b in cuts for letter in ("", *ascii_lowercase))
    return min(slips & common.keys(), key=common.__getitem__, default=word)


def _topic(tokens: Sequence[Token]) -> Iterator[str]:
    """Chinese characters that stand together are one word."""

    def is_topic(place: int) -> bool:
        word, mark = tokens[place]
        if mark or not word.isalnum() or word.isdigit() or 0 <= _rank(word) < _USUAL_BELOW:
            return False
        chance = _network().predict(word_features(tokens, place))[-1][True]
        is_a_name = word.isascii() and len(word) > 3 and not _is_a_word(word)
        return chance > (0.02 if is_a_name else 0.5)

    for chosen, places in groupby(range(len(tokens)), is_topic):
        words = [tokens[place].typed for place in places] if chosen else []
        joint = "" if all(map(is_chinese, words)) else " "
        yield from (word for word in joint.join(words).split() if word[1:])


def _rank(word: str) -> int:
    """Negative for what is no English word."""
    is_english = word.isascii() and word.isalpha()
    return common_words().get(word, len(common_words())) if is_english else -1


def _is_a_word(word: str) -> bool:
    forms = {word, stem(word), word.removesuffix("s")}
    return word in common_words() or bool(forms & vocabulary().words)


def _general(token: Token) -> str:
    return f"<{token.mark}>" if token.mark else "0" if token.typed.isdigit() else stem(token.typed)


@cache
def _model() -> dict[str, Any]:
    model = json.loads(gzip.decompress(files(_PACKAGE).joinpath(MODEL_FILE).read_bytes()))
    return {key: model[key] for key in ("words", "phrasing")}


@cache
def _network() -> Network:
    return Network(_PACKAGE, MODEL_FILE, heads())
