"""Refit name matching's word list and context weights: `python -m fitting.matching DATASETS`.

No labels are needed. A company name that is no English word is a positive example, an ordinary
word is a negative one, and a logistic regression learns to tell their surroundings apart.
"""

import gzip
import json
import math
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from newsd import watchlist
from newsd.text.tokens import split_tokens
from newsd.watchlist.companies import known_companies
from newsd.watchlist.tokens import MARGIN, MINOR_WORDS, LetterCase, TokenizedText
from newsd.watchlist.vocabulary import WEIGHTS_FILE, WORDS_FILE, features

CORPORA = {"impact-sp500": "headline", "topic-tweets": "text", "sentiment-tweets": "text"}
# Caps keep Boeing and "stock" from speaking for every company and every word.
MAX_EXAMPLES_PER_NAME = 700
MAX_EXAMPLES_PER_WORD = 100
MIN_FEATURE_COUNT = 15
MIN_WEIGHT = 0.15
EPOCHS = 4

Example = tuple[list[str], bool]


def main(datasets: Path) -> None:
    held_out = set(_field(datasets / "entities-ambiguous", "dev*", "headline"))
    headlines = sorted(
        {line for name, key in CORPORA.items() for line in _field(datasets / name, "train*", key)}
        - held_out
    )
    random.Random(0).shuffle(headlines)
    lower, capitalised = _count_cases(headlines)
    common = {word for word, count in lower.items() if count >= max(2, capitalised[word] / 10)}
    plain = {word for word in common if lower[word] > 3 * capitalised[word]} - MINOR_WORDS
    weights = _regress(list(_examples(headlines, common, plain)))

    folder = Path(watchlist.__file__).parent
    (folder / WORDS_FILE).write_text("\n".join(sorted(common)) + "\n", encoding="utf-8")
    rows = [f"{name}\t{weight:.1f}\n" for name, weight in sorted(weights.items())]
    (folder / WEIGHTS_FILE).write_text("".join(rows), encoding="utf-8")
    print(f"{len(headlines):,} headlines, {len(common):,} words, {len(weights):,} weights")


def _field(folder: Path, pattern: str, key: str) -> Iterator[str]:
    for path in sorted(folder.glob(pattern)):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            yield from (json.loads(line)[key] for line in lines)


def _count_cases(headlines: list[str]) -> tuple[Counter[str], Counter[str]]:
    """How often each word is written with and without a capital in mid-sentence."""
    lower: Counter[str] = Counter()
    capitalised: Counter[str] = Counter()
    for text in map(TokenizedText, headlines):
        if text.case is not LetterCase.SENTENCE:
            continue
        for index, word in enumerate(text.words):
            is_tag = text.words[index - 1] in ("#", "$", "@", ".", "/")
            if word.isalpha() and word.isascii() and not is_tag and not text.starts_sentence(index):
                (lower if text.tokens[index] == word else capitalised)[word] += 1
    return lower, capitalised


def _examples(headlines: list[str], common: set[str], plain: set[str]) -> Iterator[Example]:
    names = {
        tuple(token.lower() for token in split_tokens(name))
        for company in known_companies().values()
        for name in company.names
        if name.isascii() and name.lower() not in common and _is_company_name(name, company.name)
    }
    seen: Counter[tuple[str, ...]] = Counter()
    for text in map(TokenizedText, headlines):
        start = MARGIN
        while start < len(text.words) - MARGIN:
            spans = (tuple(text.words[start : start + length]) for length in (4, 3, 2, 1))
            name = next((span for span in spans if span in names), None)
            span = name or (text.words[start],)
            seen[span] += 1
            limit = MAX_EXAMPLES_PER_NAME if name else MAX_EXAMPLES_PER_WORD
            if (name or span[0] in plain) and seen[span] <= limit:
                yield features(text.words, start, start + len(span), common), bool(name)
            start += len(span)


def _is_company_name(name: str, display_name: str) -> bool:
    """Whether a name is the company's own. A product's name has other neighbours."""
    return name[:3].lower() == display_name[:3].lower()


def _regress(examples: list[Example]) -> dict[str, float]:
    """Logistic regression by AdaGrad, with the two classes weighed equally."""
    counts = Counter(name for names, _ in examples for name in names)
    positives = sum(label for _, label in examples)
    importance = {True: 1.0, False: positives / (len(examples) - positives)}
    weights: defaultdict[str, float] = defaultdict(float)
    squares: defaultdict[str, float] = defaultdict(lambda: 1.0)
    shuffler = random.Random(0)
    for _ in range(EPOCHS):
        shuffler.shuffle(examples)
        for names, label in examples:
            kept = [name for name in names if counts[name] >= MIN_FEATURE_COUNT]
            predicted = 1 / (1 + math.exp(-sum(weights[name] for name in kept)))
            gradient = (label - predicted) * importance[label]
            for name in kept:
                squares[name] += gradient**2
                weights[name] += 0.25 * gradient / math.sqrt(squares[name])
    return {name: weight for name, weight in weights.items() if abs(weight) >= MIN_WEIGHT}


if __name__ == "__main__":
    main(Path(sys.argv[1]))
