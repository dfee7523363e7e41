"""What `why` finds, and what it says when it finds nothing or too much."""

import pytest

from newsd.ops.lookups import WhyRequest, find_reasons
from newsd.pipeline.context import load_context
from newsd.store.engine.database import Database

DEAL = "Nvidia agrees to buy Runa’s chip unit"
LINK = "https://www.wire.example/deals/nvidia-buys-runa-unit?utm_source=rss"


@pytest.fixture
def seen(newsd):
    newsd.configure(watchlist=["NVDA", "AAPL", "BRK.B", "MSFT"])
    newsd.analyze(
        {"title": DEAL, "url": LINK},
        {"title": "Berkshire Hathaway sells a stake - Wire", "url": "https://wire.example/v?id=12"},
        *({"title": f"Apple opens store number {n}"} for n in range(7)),
    )
    return newsd


def titles(newsd, *arguments):
    return [each["item"]["title"] for each in newsd("why", *arguments, "--json").json()]


def test_an_article_is_found_however_it_is_cited(seen):
    for text in (
        "wire.example/deals/nvidia-buys-runa-unit",
        "http://wire.example/deals/nvidia-buys-runa-unit/?smid=share#top",
        f"{DEAL} - Reuters",
        "Nvidia agrees to buy Runa's chip unit | Financial Times",
        "NVDA",
        "$nvda",
    ):
        assert titles(seen, text) == [DEAL], text
    for text in ("Berkshire Hathaway sells a stake - Reuters", "BRK-B"):
        assert titles(seen, text) == ["Berkshire Hathaway sells a stake - Wire"], text


def test_what_was_never_seen_brings_up_nothing_else(seen):
    for text, words in {
        "https://wire.example/v?id=1": "never seen this link",
        "https://wire.example/deals": "never seen this link",
        "wire.example/deals/nvidia": "never seen this link",
        "Apple opens store - and shuts it again": "Nothing that newsd has seen fits",
        "MSFT": "no source has carried news of it",
        "TSLA": "TSLA is not on the watchlist",
    }.items():
        result = seen("why", text, "--json", status=1)
        assert result.json() == [] and words in result.err, text
    assert (
        "no signal fits" in seen("feedback", "noise", "https://wire.example/v?id=1", status=2).err
    )


def test_it_says_how_many_it_left_out(seen):
    assert "2 more not shown" in seen("why", "AAPL").err
    assert len(titles(seen, "AAPL", "--limit", 0)) == 7

    context = load_context(seen.config)
    with Database(seen.database) as database:
        first, rest, none = (
            database.read(find_reasons, context, WhyRequest(text=text, skip=skip))
            for text, skip in (("AAPL", 0), ("AAPL", 5), ("wire.example/x", 0))
        )
    assert (first.more, rest.more) == (2, 0) and "never seen" in none.why_none
    assert len({each.source.item_id for each in first.reasons + rest.reasons}) == 7


@pytest.mark.parametrize("listing", ["signals", "items", "stories"])
def test_a_listing_says_on_standard_error_when_it_stops_at_its_limit(seen, listing):
    total = len(seen(listing, "--limit", 0, "--json").json())
    cut = seen(listing, "--limit", total - 1, "--json")
    assert len(cut.json()) == total - 1 and "--limit 0" in cut.err
    assert "--limit 0" in seen(listing, "--limit", 1).err
    assert not seen(listing, "--limit", total).err
