"""Splitting prose into sentences."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.text.sentences import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mr. John Q. Roe left Quill Inc. Monday.", "U.S. Sales rose 4.5%."],
        ["“It went well.”", "Sales rose."],
        ["BOSTON (Wire) --", "Quill grew."],
    ],
)
def test_sentences_end_at_stops_but_not_at_abbreviations(sentences):
    assert split_sentences(" ".join(sentences)) == [each.removesuffix(" --") for each in sentences]


def test_lines_bullets_and_chinese_stops():
    assert split_sentences("Highlights\n•One •Two。利润增长。") == [
        "Highlights",
        "One",
        "Two。",
        "利润增长。",
    ]


@given(st.text("aB1 .!?\n。”"))
def test_no_word_is_lost(text):
    assert "".join("".join(split_sentences(text)).split()) == "".join(text.split())
