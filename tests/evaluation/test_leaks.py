"""Nothing that newsd is measured on may be among the lines that it is fitted on."""

import re
from collections import defaultdict
from pathlib import Path

import pytest

from newsd.evaluation.feeds.feed import shipped_feed
from newsd.evaluation.labelled import shipped_examples

FITTING_DATA = Path(__file__).parents[2] / "fitting" / "data"
A_NAME = r"\S+(?: \S+){0,3}"


def words(text):
    return re.findall(r"@+|[^\W_]+", text.lower())


def headlines_in(text):
    """Less comments, headings in square brackets, and the "TICKER | " before a headline."""
    lines = (line.strip() for line in text.splitlines())
    kept = (line for line in lines if not re.fullmatch(r"#.*|\[.*\]|", line))
    return [re.sub(r"^\S+ \| ", "", line) for line in kept]


def leaks(titles, fitted):
    """The titles that a fitted line holds, or is with a name for "@" and a ticker for "@@"."""
    lines = [words(line) for line in fitted]
    whole = "".join(f" {' '.join(line)} \n" for line in lines)
    by_longest_word = defaultdict(list)
    for line in lines:
        by_longest_word[max(line, key=len, default="")].append(line)

    def is_fitted(title):
        own, text = {*title, "@", "@@"}, " ".join(title)
        alike = (line for word in title for line in by_longest_word[word] if own.issuperset(line))
        patterns = (" ".join(A_NAME if "@" in word else word for word in line) for line in alike)
        return f" {text} " in whole or any(re.fullmatch(each, text) for each in patterns)

    return [title for title in titles if is_fitted(words(title))]


def test_no_headline_that_ships_for_evaluation_is_fitted_on():
    # The questions fit another network, which never reads a headline.
    paths = (path for path in FITTING_DATA.rglob("*.txt") if path.parent.name != "questions")
    texts = (path.read_text(encoding="utf-8") for path in paths)
    fitted = [line for text in texts for line in headlines_in(text)]
    labelled = [example.record.entry.title for example in shipped_examples()]

    assert any("@" in line for line in fitted)
    assert len(set(map(str.lower, labelled))) == len(labelled)
    assert leaks(labelled + [item.headline for item in shipped_feed().items], fitted) == []


@pytest.mark.parametrize(
    ("fitted", "is_leak"),
    [
        ("@ (@@) cuts its outlook", True),
        ("ZNT | Zentara Mills (ZNT) Cuts Its Outlook, again", True),
        ("[3 guidance]\n@ cuts its outlook!", True),
        ("[Zentara Mills (ZNT) cuts its outlook]\n# @ (@@) cuts its outlook", False),
        ("@ (@@) lifts its outlook", False),
        ("@ outlook", False),
    ],
)
def test_the_guard_sees_through_placeholders_case_and_punctuation(fitted, is_leak):
    found = leaks(["Zentara Mills (ZNT) cuts its outlook"], headlines_in(fitted))
    assert bool(found) == is_leak
