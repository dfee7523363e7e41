"""Fits the reader of questions on the model-written ones in data/questions/.

Each line is a question, under a `[heading]` that lists its labels. `(a|b)` is a choice, `(a)?` may
be left out, `@` is a company, and `{slot}` is filled from slots.txt, which may add labels. A line
is drawn many times, with small talk, stray words and a second question added at random.
"""

import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from fitting.corpus import DATA
from fitting.network import Table, Targets, exported, train
from newsd.evaluation.ask.companies import COMPANIES
from newsd.evaluation.ask.questions import load_questions
from newsd.research.ask.companies import Directory, Mentions
from newsd.research.ask.words import Words
from newsd.research.news.intent import heads, question_features, word_features
from newsd.research.news.parts import Parts, Token, take_parts
from newsd.research.news.question import Want, subjects
from newsd.text.normalize import has_chinese
from newsd.text.stemming import stem

_MOST_FEATURES, _UNITS, _EPOCHS, _DROPOUT, _PACE = 36_000, 64, 12, 0.3, 3
_DRAWS, _DRAWS_A_CHOICE, _LEAST_DRAWS_OF_A_WANT, _PAIRS = 14, 3, 500, 2500
_WEIGHTS = {"scope": 2.0, "tone": 2.0, "subject": 2.0, "is_fragment": 2.0, "is_several": 2.0}
_FOLDER = DATA / "questions"
_NOW = datetime(2026, 6, 11, 15, tzinfo=UTC)
_CHOICE, _SLOT = re.compile(r"\(([^()]*)\)(\?)?"), re.compile(r"{(\w+)}")
_PIECE = re.compile(r"{\w+}|@|[^{@]+")
_TOPIC_SLOTS = ("w", "词")
# It stands for any word that was never seen, so no feature may hold it.
_UNSEEN = "qq"

Labels = dict[str, object]


class Line(NamedTuple):
    text: str
    labels: Labels


class Piece(NamedTuple):
    """Part of a question. Pieces come again and again, so each is read only once."""

    text: str
    is_topic: bool = False


class Example(NamedTuple):
    pieces: list[Piece]
    labels: Labels


class NoCompanies(Directory):
    """The lines mark their companies themselves."""

    def take_certain(self, words: Words, found: Mentions) -> None: ...
    def take_likely(self, words: Words, found: Mentions) -> None: ...
    def take_misspelt(self, words: Words, found: Mentions) -> None: ...


def fit_questions(_: Path) -> dict[str, Any]:
    rows, targets = zip(*_rows(Writer()), *_filed_rows(), strict=True)
    table = Table.of(heads(), rows, targets).commonest(_MOST_FEATURES)
    network = train(table, _UNITS, _EPOCHS, _DROPOUT, _PACE)
    return exported(network, table.features, _MOST_FEATURES) | _vocabulary()


def _rows(writer: "Writer") -> Iterator[tuple[list[str], Targets]]:
    """One for each question, and one for some of its words."""
    for pieces, labels in writer.examples():
        read = [(piece, _parts(piece.text)) for piece in pieces]
        about = [name for _, parts in read for name in parts.subjects]
        words = [(token, piece.is_topic) for piece, parts in read for token in parts.tokens]
        if words[3:] and writer.chance(0.25):
            place = writer.dice.randrange(len(words))
            is_replaced = writer.chance(0.4) and not words[place][0].mark and not words[place][1]
            words[place : place + is_replaced] = [(Token(_UNSEEN, None), False)]
        tokens, has_topic = [token for token, _ in words], any(piece.is_topic for piece in pieces)
        # The network names only a subject that no word does.
        unknown = {"subject"} if about else set()
        if labels.get("want") in (Want.PORTFOLIO, Want.FILED):
            unknown |= {"scope", "tone", "subject"}
        known = {
            h: (value, _WEIGHTS.get(h, 1.0)) for h, value in labels.items() if h not in unknown
        }
        yield _seen(question_features(tokens, about)), known
        for place, (token, is_topic) in enumerate(words):
            is_drawn = is_topic or writer.chance(
                0.3 if has_topic or token.typed == _UNSEEN else 0.06
            )
            if is_drawn and not token.mark:
                yield _seen(word_features(tokens, place)), {"is_topic": (is_topic, 2.0)}


def _filed_rows() -> Iterator[tuple[list[str], Targets]]:
    directory = Directory({ticker: [each.name] for ticker, each in COMPANIES.items()})
    for text in (case.turns[0] for case in load_questions("tuning")):
        parts = take_parts(text, directory, (), _NOW, ())
        features = _seen(question_features(parts.tokens, parts.subjects))
        yield from [(features, {"want": (Want.FILED, 1.0)})] * 3 * ("price" not in text)


@cache
def _parts(text: str) -> Parts:
    parts = take_parts(text, _no_companies(), (), _NOW, ())
    return replace(parts, tokens=[Token("company", "company")]) if text == "@" else parts


@cache
def _no_companies() -> Directory:
    return NoCompanies({})


def _seen(features: set[str]) -> list[str]:
    return [sys.intern(each) for each in features if _UNSEEN not in each]


class Writer:
    """Draws questions from the lines. It is seeded, so it always draws the same ones."""

    def __init__(self) -> None:
        self.dice = random.Random(0)
        self._slots: defaultdict[str, list[Line]] = defaultdict(list)
        for (name, *labels), text in _sections(_FOLDER / "slots.txt"):
            self._slots[name] += (Line(each, _labels(labels)) for each in text.split(" ; "))
        plain: Labels = {head: values[0] for head, values in heads().items() if head != "is_topic"}
        self._lines = [
            Line(text, plain | _labels(labels))
            for path in sorted(_FOLDER.glob("*.txt"))
            for labels, text in (_sections(path) if path.stem != "slots" else ())
        ]

    def chance(self, share: float) -> bool:
        return self.dice.random() < share

    def examples(self) -> Iterator[Example]:
        sizes = Counter(line.labels["want"] for line in self._lines)
        for line in self._lines:
            draws = _DRAWS + _DRAWS_A_CHOICE * line.text.count("|")
            for _ in range(max(draws, _LEAST_DRAWS_OF_A_WANT // sizes[line.labels["want"]])):
                yield self._drawn(self._with_small_talk(line))
        yield from self._pairs()

    def _pairs(self) -> Iterator[Example]:
        asking = [x for x in self._lines if x.labels["want"] not in (Want.SAME, Want.HELP)]
        opening = [x for x in asking if not x.labels["is_fragment"]]
        alike = {zh: [x for x in asking if has_chinese(x.text) == zh] for zh in (False, True)}
        for first in self.dice.choices(opening, k=_PAIRS):
            in_chinese = has_chinese(first.text)
            second = self.dice.choice(alike[in_chinese])
            joint = "{连}" if in_chinese else " {joint} "
            drawn = self._drawn(Line(first.text + joint + second.text, {}))
            yield Example(drawn.pieces, {"is_several": True})

    def _drawn(self, line: Line) -> Example:
        labels, has_apostrophes = dict(line.labels), self.chance(0.6)

        def chosen(found: re.Match[str]) -> str:
            return "" if found[2] and self.chance(0.5) else self.dice.choice(found[1].split("|"))

        def pieces(text: str, is_topic: bool) -> Iterator[Piece]:
            while _CHOICE.search(text):
                text = _CHOICE.sub(chosen, text)
            for part in filter(None, map(str.strip, _PIECE.findall(text.replace("@'s", "@")))):
                if part == "{odd}" or (part == "@" and self.chance(0.04)):  # an unknown company
                    yield Piece(_UNSEEN, is_topic or part == "@")
                elif slot := _SLOT.fullmatch(part):
                    filler = self.dice.choice(self._slots[slot[1]])
                    labels.update(filler.labels)
                    yield from pieces(filler.text, slot[1] in _TOPIC_SLOTS)
                else:
                    yield Piece(part if has_apostrophes else part.replace("'", ""), is_topic)

        return Example(list(pieces(line.text, False)), labels)

    def _with_small_talk(self, line: Line) -> Line:
        before, after = ("{前}", "{后}") if has_chinese(line.text) else ("{before}", "{after}")
        text = before * self.chance(0.2) + line.text + after * self.chance(0.12)
        return line._replace(text=text)


def _sections(path: Path) -> Iterator[tuple[list[str], str]]:
    """Each line, with the words of its heading."""
    heading: list[str] = []
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            heading = line[1:-1].split()
        elif line and not line.startswith("#"):
            yield heading, line


def _labels(names: list[str]) -> Labels:
    known = {str(value): (head, value) for head, values in heads().items() for value in values}
    return dict((known | {"fragment": ("is_fragment", True)})[name] for name in names)


def _vocabulary() -> dict[str, Any]:
    """The English words, the commonest first; and the stems that phrase each subject, or any."""
    counts: Counter[str] = Counter()
    topics: set[str] = set()
    phrasing: defaultdict[str, set[str]] = defaultdict(set)
    for heading, line in (x for path in sorted(_FOLDER.glob("*.txt")) for x in _sections(path)):
        text = _SLOT.sub(" ", line)
        counts.update(words := re.findall("[a-z]+", text + " " + text.replace("'", "")))
        if heading[0] not in (*_TOPIC_SLOTS, "s", "macro", "figure", Want.FILED):
            phrasing[next((x for x in heading if x in subjects()), "")].update(map(stem, words))
        elif heading[0] in _TOPIC_SLOTS:
            topics.update(map(stem, line.split(" ; ")))
    phrasing[""] -= topics
    ranked = [word for word, _ in counts.most_common()]
    return {"words": ranked, "phrasing": {name: sorted(each) for name, each in phrasing.items()}}
