"""However a sum is spelt, the analyst, the story index and the summary check decide alike."""

from datetime import timedelta
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsd.aggregation.figures import unsupported_figures
from newsd.reading.reader import read_item
from newsd.stories.index import StoryIndex
from tests.fakes.records import NOON, an_item
from tests.local_analyst.asking import signal

SCALES = {
    0: [""],
    3: [" thousand", "K"],
    6: [" million", "-million", "M", "m", "mm", "MM", "mn", " mln", " Mln"],
    9: [" billion", " Billion", "B", " B", "bn", " bln"],
    12: [" trillion", "T", "tn", " trln"],
}
CURRENCIES = ["${}", "US${}", "USD {}", "USD{}", "{} USD", "{} dollars", "{} U.S. dollars"]
FULL_WIDTH = str.maketrans("0123456789$", "０１２３４５６７８９＄")
quick = settings(max_examples=60, derandomize=True)

sums = st.builds(lambda digits, power: digits * 10**power, st.integers(1, 999), st.integers(5, 10))


@st.composite
def spellings(draw, dollars):
    power = draw(st.sampled_from(sorted(SCALES)))
    number = format(Decimal(dollars).scaleb(-power).normalize(), draw(st.sampled_from(["f", ",f"])))
    text = draw(st.sampled_from(CURRENCIES)).format(number + draw(st.sampled_from(SCALES[power])))
    return text.translate(FULL_WIDTH) if draw(st.booleans()) else text


@st.composite
def two_sums(draw):
    """Two sums that are often close or equal: in millions, and then spelt at random."""
    one = draw(sums)
    other = draw(sums | st.integers(97, 103).map(lambda percent: one * percent // 100))
    plain = [f"${Decimal(dollars).scaleb(-6).normalize():,f} million" for dollars in (one, other)]
    return plain, [draw(spellings(one)), draw(spellings(other))]


def verdict(title):
    found = signal(title)
    return found.urgency, found.signal_type, found.impact_score


def placement(first, second):
    index = StoryIndex()
    later = NOON + timedelta(minutes=5)
    for item in (an_item(first, id="first"), an_item(second, id="next", published_at=later)):
        placed = index.place(item, read_item(item, {}))
    return placed.story_id, placed.repeats


@pytest.mark.parametrize(
    "title",
    [
        "Zentara fined {} by EU regulators",
        "Zentara sees full-year revenue of {}, versus {} previously",
        "Zentara moves its sales outlook from {} to {}",
    ],
)
@quick
@given(two_sums())
def test_the_analyst(title, pair):
    plain, respelt = pair
    assert verdict(title.format(*respelt)) == verdict(title.format(*plain))


@pytest.mark.parametrize("title", ["Nvidia to buy Quillon for {}", "Nvidia Fined {} In Europe"])
@quick
@given(two_sums())
def test_the_story_index(title, pair):
    plain, respelt = pair
    assert placement(*map(title.format, respelt)) == placement(*map(title.format, plain))


@quick
@given(two_sums())
def test_the_summary_check(pair):
    plain, (claimed, stated) = pair
    is_supported = not unsupported_figures(f"It pays {claimed}.", f"A fine of {stated} is due")
    assert is_supported == (plain[0] == plain[1])


@pytest.mark.parametrize(
    ("new", "old", "is_cut"),
    [
        ("$1.1 trillion", "$950 billion", False),
        ("$1,100 billion", "$950 billion", False),
        ("$800 billion", "$1.1 trillion", True),
        ("$800 billion", "$1,100 billion", True),
        ("$900mm", "$850 million", False),
    ],
)
def test_a_forecast_is_cut_only_if_its_value_fell(new, old, is_cut):
    title = f"Amazon sees full-year revenue of {new}, versus {old} previously"
    found = signal(title, tickers=("AMZN",))
    assert found.urgency.is_alert or not is_cut
    assert ("Forecast cut" in found.reasoning) == is_cut


@pytest.mark.parametrize("fine", ["$2,500mm", "$2,500 million", "two billion dollars"])
def test_a_large_fine_alerts(fine):
    assert signal(f"Nike fined {fine} by EU regulators", tickers=("NKE",)).urgency.is_alert
