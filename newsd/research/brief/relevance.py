"""How much a signal matters to this investor."""

from collections import defaultdict
from collections.abc import Mapping

from newsd.core.signal import Signal
from newsd.portfolio.formatting import percent
from newsd.portfolio.sectors import MARKET, covers
from newsd.portfolio.valuation import Portfolio
from newsd.store.portfolio import CASH
from newsd.store.views import View
from newsd.stories.account import Account
from newsd.text.lexicon import word_set
from newsd.text.stemming import keywords
from newsd.watchlist.supply_chain import main_listing

# For a holding that the news reaches through its industry or supply chain, and does not name.
INDIRECT = 0.5
_STOP_WORDS = word_set(
    "the and for with that this will would keep think believe expect thesis next year because "
    "bullish bearish about from stay more than are going stock long term"
)


def weight_touched(signal: Signal, portfolio: Portfolio) -> float:
    """In percent of the portfolio. Until there are prices, every holding counts the same."""
    return _weight_in(_weights_of(portfolio), signal)


def most_relevant_first(stories: list[Account], portfolio: Portfolio) -> list[Account]:
    """By tier, and then by impact times the share held."""
    weights = _weights_of(portfolio)

    def relevance(story: Account) -> tuple[int, float]:
        signal = story.signal
        return signal.urgency.rank, _weight_in(weights, signal) * signal.impact_score

    return sorted(stories, key=relevance, reverse=True)


def _weights_of(portfolio: Portfolio) -> dict[str, float]:
    """Each company's percent of the portfolio, by its main listing."""
    values = portfolio.values if portfolio.total else dict.fromkeys(portfolio.left_out, 1.0)
    total = sum(values.values())
    weights: defaultdict[str, float] = defaultdict(float)
    for holding, value in values.items():
        if holding != CASH:
            weights[main_listing(holding)] += value / total * 100
    return weights


def _weight_in(weights: Mapping[str, float], signal: Signal) -> float:
    item = signal.item
    near = [*item.neighbours, *(link.ticker for link in signal.tickers_linked)]
    is_for_all = not (item.touches or item.is_only_on_a_topic)
    reach = dict.fromkeys(weights if is_for_all else map(main_listing, near), INDIRECT)
    reach |= dict.fromkeys(map(main_listing, item.tickers), 1.0)
    return sum(weights.get(company, 0) * share for company, share in reach.items())


def share_in_words(signal: Signal, portfolio: Portfolio) -> str:
    if share := weight_touched(signal, portfolio):
        return f"{percent(share)} of the portfolio"
    touched = signal.item.touches
    if any(covers(ticker, holding) for ticker in touched for holding in portfolio.left_out):
        return "held, but not counted in the total"
    return "not held" if touched else ""


def story_behind(ticker: str, stories: list[Account]) -> Account | None:
    """The weightiest on the company itself. News comes before the report of a move."""
    own = (s for s in stories if any(covers(ticker, named) for named in s.signal.item.tickers))
    return min(own, key=lambda story: bool(story.signal.item.facts.move), default=None)


def bearing_on(thesis: View, stories: list[Account]) -> list[Account]:
    """News on its subject, first that which shares its words. With no subject, words decide."""
    wanted = keywords(thesis.text, _STOP_WORDS)

    def shared(story: Account) -> int:
        signal = story.signal
        return len(wanted & keywords(f"{signal.item.title} {signal.summary_zh or ''}", _STOP_WORDS))

    def is_on_subject(story: Account) -> bool:
        signal = story.signal
        if not thesis.subject:
            return shared(story) >= min(2, len(wanted) or 1)
        if thesis.subject == MARKET:
            return not signal.item.tickers
        return any(covers(thesis.subject, t) for t in (*signal.item.touches, *signal.item.via))

    return sorted(filter(is_on_subject, stories), key=shared, reverse=True)
