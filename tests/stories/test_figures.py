import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.reading.parse import parse
from newsd.stories.terms import Terms


def figures(text):
    return list(Terms(parse(text, None, 2026), text).figures)


def agree(one, other):
    (first,), (second,) = figures(one), figures(other)
    return first.agrees_with(second)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("$1.2B", "$1,200 million"),
        ("$1.2 Bln", "12亿美元"),
        ("$68.7bn", "a $69-billion deal"),
        ("€2.4bn", "2.4 billion euros"),
        ("51 cents", "$0.51"),
        ("25 basis points", "a quarter-point"),
        ("5 per cent", "５％"),
        ("two million", "2,000,000"),
        ("600K", "60万"),
    ],
)
def test_one_figure_in_two_spellings(one, other):
    assert agree(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("$5 million", "$5 billion"),
        ("$5 billion", "€5 billion"),
        ("$2 billion", "$2.4 billion"),
        ("4%", "4.05%"),
        ("$1.20", "-$1.20"),
        ("$150", "$152"),
        ("5,000", "5,100"),
    ],
)
def test_different_figures(one, other):
    assert not agree(one, other)


def test_a_chinese_sum_with_two_scale_characters_is_read_whole():
    assert agree("5千万美元", "$50 million")


def test_years_quarters_and_model_names_are_not_figures():
    assert figures("FY26 and 2027: 4Q sales of the H20 and 5G") == []


@given(st.integers(3000, 10**12))
def test_commas_change_nothing(number):
    assert [figure.value for figure in figures(f"{number:,} or {number}")] == [number, number]
