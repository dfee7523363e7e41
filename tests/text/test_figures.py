import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.text import figures
from newsd.text.figures import find_figures
from newsd.text.normalize import normalize
from newsd.text.numerals import SCALES


def read(text, **options):
    return [(each.value, each.unit) for each in find_figures(normalize(text), **options)]


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("$1.1 trillion", 1.1e12, "USD"),
        ("$2 trln", 2e12, "USD"),
        ("$2,500mm", 2.5e9, "USD"),
        ("US$1.2 B deal", 1.2e9, "USD"),
        ("a $69-billion deal", 69e9, "USD"),
        ("USD5bn", 5e9, "USD"),
        ("a billion-dollar fine", 1e9, "USD"),
        ("half a million euros", 5e5, "EUR"),
        ("two hundred and fifty thousand dollars", 250e3, "USD"),
        ("HK$3.5", 3.5, "HKD"),
        ("EPS $.45", 0.45, "USD"),
        ("EPS -$1.20", -1.2, "USD"),
        ("EPS $-1.20", -1.2, "USD"),
        ("51 cents", 0.51, "USD"),
        ("5千万美元", 5e7, "USD"),
        ("罰款五千萬美元", 5e7, "USD"),
        ("1.2万亿日元", 1.2e12, "JPY"),
        ("1亿2000万港元", 1.2e8, "HKD"),
        ("3000多亿元", 3e11, "元"),
        ("一亿三千五百万", 1.35e8, ""),
        ("AMD人民币5亿", 5e8, "CNY"),
        ("５％", 5, "%"),
        ("twenty-five per cent", 25, "%"),
        ("百分之十二", 12, "%"),
        ("50bps", 50, "bp"),
        ("a half-point cut", 50, "bp"),
        ("25个基点", 25, "bp"),
        ("600K cars", 6e5, ""),
        ("2 T-Mobile stores", 2, ""),
        ("3 M&A deals", 3, ""),
        ("3 grand slams", 3, ""),
        ("5 European banks", 5, ""),
        ("2024百度", 2024, ""),
    ],
)
def test_a_figure_is_read_with_its_unit(text, value, unit):
    assert read(text) == [(value, unit)]


@pytest.mark.parametrize(
    "text",
    ["Q3 H100 5G 10b5", "300mm wafers", "1.5x", "100W", "someone often", "万一三星十分", "9" * 40],
)
def test_names_and_measures_are_not_figures(text):
    assert read(text) == []


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("$4.2 to $4.4 billion", [(4.2e9, "USD"), (4.4e9, "USD")]),
        ("$5–6 billion", [(5e9, "USD"), (6e9, "USD")]),
        ("$180M-$190M", [(180e6, "USD"), (190e6, "USD")]),
        ("$5-6mm", [(5e6, "USD"), (6e6, "USD")]),
        ("5至6亿美元", [(5e8, "USD"), (6e8, "USD")]),
        ("0-2%", [(0, "%"), (2, "%")]),
        ("50 to 55 cents", [(0.5, "USD"), (0.55, "USD")]),
        ("$800 million to $1.1 billion", [(8e8, "USD"), (1.1e9, "USD")]),
        ("in 2024 to $5 billion", [(2024, ""), (5e9, "USD")]),
        ("up $2 to $40 billion", [(2, "USD"), (40e9, "USD")]),
        ("up 10% to 12 million", [(10, "%"), (12e6, "")]),
        ("$5 million and 6 stores", [(5e6, "USD"), (6, "")]),
    ],
)
def test_only_the_ends_of_a_range_share_a_unit_and_scale(text, ends):
    assert read(text) == ends


def test_slang_is_read_in_what_a_user_types():
    assert read("5 grand, 20w, 30 bucks", typed=True) == [(5e3, ""), (2e5, ""), (30, "USD")]


def test_a_zero_after_the_point_is_a_significant_digit():
    exact, rounded, other = find_figures("$2.50 billion; $2.5 billion; $2.53 billion")
    assert rounded.agrees_with(other)
    assert not exact.agrees_with(other)


PIECES = [*SCALES, *"0123456789.,-$%¥ 一零两", "美元", "half ", "a ", "one ", " to ", "cents"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40), st.booleans())
def test_any_text_gives_finite_figures_that_are_parts_of_it_in_order(pieces, typed):
    text, position = normalize("".join(pieces)), 0
    for figure in find_figures(text, typed=typed):
        assert position <= figure.start < figure.end
        assert text[figure.start : figure.end] == figure.text
        assert abs(figure.value) < float("inf")
        position = figure.end


@pytest.mark.parametrize("typed", [False, True])
def test_the_pattern_has_no_unbounded_repeat_so_a_search_takes_linear_time(typed):
    without_classes = re.sub(r"\\.|\[[^]]*\]", "x", figures._pattern(typed).pattern)
    assert not re.search(r"[*+]|,\}", without_classes)


@pytest.mark.parametrize("piece", ["1", "1,", "1.", "$", "one ", "million ", "一万", "1万", "1-"])
def test_a_figure_stays_short_however_long_the_text_repeats(piece):
    assert all(len(each.text) < 100 for each in find_figures(f"1{piece * 2_000}"))
