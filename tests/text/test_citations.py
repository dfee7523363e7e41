import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.text.citations import as_link, headline_forms, is_same_page, words_of

SLUG = "https://www.wire.example/markets/nvidia-buys-runa-2026"


@pytest.mark.parametrize(
    ("stored", "pasted", "is_same"),
    [
        (SLUG, "wire.example/markets/nvidia-buys-runa-2026", True),
        (SLUG, "HTTP://Wire.Example/markets/nvidia-buys-runa-2026/#top", True),
        (SLUG, "<m.wire.example/markets/nvidia-buys-runa-2026?taid=9&utm_source=x>", True),
        (f"{SLUG}?feed=rss", SLUG, True),
        ("https://wire.example/新闻/1", "wire.example/%E6%96%B0%E9%97%BB/1", True),
        ("https://wire.example/view?id=7&utm_medium=rss", "wire.example/view?id=7", True),
        ("https://wire.example/view?id=7", "wire.example/view?id=8", False),
        ("https://wire.example/view?id=7", "wire.example/view", False),
        ("https://wire.example/view", "wire.example/view?id=7", False),
        ("https://wire.example/12", "wire.example/1", False),
        (SLUG, "https://www.wire.example/markets", False),
        (SLUG, "www.wire.example", False),
        (SLUG, "newswire.example/markets/nvidia-buys-runa-2026", False),
    ],
)
def test_a_link_is_its_own_page_and_no_other(stored, pasted, is_same):
    assert is_same_page(stored, as_link(pasted)) is is_same


@pytest.mark.parametrize("text", ["Amazon.com", "BRK.B", "0700.HK", "JD.com beats/misses", "1.5/2"])
def test_a_name_is_no_link(text):
    assert as_link(text) is None


@pytest.mark.parametrize(
    "suffix",
    [
        " - Reuters",
        " | CNBC",
        " — The Wall Street Journal",
        " (Bloomberg)",
        " By Investing.com",
        " - Markets | FT",
    ],
)
def test_an_outlet_comes_off_a_headline(suffix):
    assert words_of("Nvidia to buy Runa") in headline_forms(f"Nvidia to buy Runa{suffix}")


def test_what_is_left_must_still_be_a_headline():
    assert ("nvidia",) not in headline_forms("Nvidia - a buy")
    assert words_of("英伟达宣布收购") in headline_forms("英伟达宣布收购_新浪财经")


@given(st.text(), st.sampled_from(["", "https://", "www.", "http://["]))
def test_any_text_is_read_without_an_error(text, start):
    if link := as_link(start + text):
        assert is_same_page(link, link)
    assert headline_forms(text)[0] == words_of(text)
