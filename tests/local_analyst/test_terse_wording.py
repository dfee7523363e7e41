"""Releases and wires that leave the gravity to a name or a ticker."""

import pytest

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
    ],
)
def test_an_everyday_purchase_does_not(title, ticker):
    assert not signal(title, tickers=(ticker,)).urgency.is_alert


def test_buying_a_companys_goods_is_no_takeover():
    assert signal("Microsoft to Buy Nvidia Chips", tickers=("NVDA",)).signal_type != "merger"


def test_a_trial_matters_more_to_a_small_company():
    small = signal("Quillon's cancer drug fails late-stage trial", tickers=("QLLN",))
    large = signal("Pfizer's cancer drug fails late-stage trial", tickers=("PFE",))
    assert large.urgency.is_alert
    assert small.impact_score > large.impact_score + 0.1


def test_customers_who_lose_service_are_the_companys_own_news():
    assert signal("Zentara customers lose service nationwide").urgency.is_alert
