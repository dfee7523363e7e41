import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.core.money import format_amount, format_money


@pytest.mark.parametrize(
    ("amount", "text"),
    [
        (0, "$0.00"),
        (-0.0, "$0.00"),
        (-1234.5, "-$1,234.50"),
        (0.5, "$0.50"),
        (0.99999, "$1.00"),
        (0.0042, "$0.0042"),
        (0.000012345678, "$0.00001235"),
    ],
)
def test_dollars(amount, text):
    assert format_money(amount) == text


def test_other_currencies_and_whole_sums():
    assert format_money(5, "EUR", zero_cents=False) == "5 EUR"
    assert format_money(0.001, None, zero_cents=False) == "0.001"


@given(st.floats(1e-12, 1e12))
def test_any_price_reads_back_to_within_half_a_percent(price):
    assert float(format_amount(price).replace(",", "")) == pytest.approx(price, rel=0.0051, abs=0)
