"""Releases and wires that leave the gravity to a name, a ticker or a pair of figures."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.agents.local.revisions import is_revised_down
from tests.local_analyst.asking import signal


@pytest.mark.parametrize(
    ("title", "tickers"),
    [
        ("Norvik Holdings to Acquire Quillon", ("QLLN",)),
        ("Danaher to Acquire Quillon", ("BIOX",)),
        ("Danaher to Acquire Quillon", ("DHR", "QLLN")),
        ("Quillon to Acquire Norvik", ("QLLN",)),
        ("Cisco to Acquire Okta", ("CSCO",)),
        ("Cisco to Buy Okta", ("OKTA",)),
    ],
)
def test_a_bare_takeover_alerts_from_either_side(title, tickers):
    found = signal(title, tickers=tickers)
    assert found.urgency.is_alert
    assert found.signal_type == "merger"


@pytest.mark.parametrize(
    ("title", "ticker"),
    [
        ("Microsoft to Acquire Quillon", "MSFT"),
        ("Quillon to Acquire Warehouse in Ohio", "QLLN"),
        ("Microsoft to Buy Nvidia Chips", "NVDA"),
    ],
)
def test_an_everyday_purchase_does_not(title, ticker):
    assert not signal(title, tickers=(ticker,)).urgency.is_alert


def test_a_trial_matters_more_to_a_small_company():
    small = signal("Quillon's cancer drug fails late-stage trial", tickers=("QLLN",))
    large = signal("Pfizer's cancer drug fails late-stage trial", tickers=("PFE",))
    assert large.urgency.is_alert
    assert small.impact_score > large.impact_score + 0.1


def test_customers_who_lose_service_are_the_companys_own_news():
    assert signal("Zentara customers lose service nationwide").urgency.is_alert


@pytest.mark.parametrize(
    ("text", "lowered"),
    [
        ("now expects EPS of $5.50 to $6.20, versus $6.80 to $7.55 previously", True),
        ("sees revenue of $950 million, down from $1.2 billion", True),
        ("sees revenue of $1.2 billion, up from $950 million", False),
        ("sees $180-$190 million vs. prior $230-$240 million", True),
        ("moves growth outlook from 8% to 3%", True),
        ("sees revenue of $4 billion, from $5 billion a year ago", False),
        ("sees revenue $7.5B +/- $300M, consensus $7.54B", False),
        ("sees revenue $300M, consensus $580M", True),
    ],
)
def test_two_figures_tell_a_lowered_forecast(text, lowered):
    assert is_revised_down(text) is lowered


@given(st.integers(1, 999), st.integers(1, 999))
def test_a_figure_that_did_not_fall_is_never_a_cut(one, other):
    old, new = sorted((one, other))
    assert not is_revised_down(f"sees sales of ${new} million, from ${old} million")
