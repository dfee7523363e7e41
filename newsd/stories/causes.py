"""Finds the news that likely caused a move, and the story that the move should join."""

import re
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from newsd.core.item import Item
from newsd.core.move import WHOLE_MARKET, Cause, MoveReport, Turn, Whose
from newsd.core.reading import EventKind, Reading
from newsd.core.source_kinds import Origin, origin_of
from newsd.core.urgency import ALERT_FROM, DIGEST_FROM
from newsd.market.moves import turn_from
from newsd.reading.titles import headline_of
from newsd.store.moves import RecentItem
from newsd.stories.move_headlines import (
    SAME_MOVE,
    market_of,
    only_reports_a_move,
    priced_in,
    reports_a_move,
    stated_percent,
    went_the_other_way,
)
from newsd.stories.tone import sign_of

BEFORE_THE_CLOSE = timedelta(hours=8)
"""News from the session before the move's close may still be its cause."""

_AGAINST_THE_MOVE = 0.25
_BROKERS_CALL = re.compile(r"(?:up|down)grad|[上下]调.{0,12}评级", re.IGNORECASE)
# One table for each extent of a move. For each source of news, it gives the least weight at which
# that news is named as the cause, and a bonus that is added when the candidates are ranked.
_OF_ONE_STOCK = {
    Whose.OWN: (0.3, 0.3),
    Whose.PEER: (0.5, 0.0),
    Whose.MARKET: (ALERT_FROM, -0.3),
}
_OF_A_SECTOR = _OF_ONE_STOCK | {Whose.OWN: (0.3, 0.1), Whose.PEER: (DIGEST_FROM, 0.1)}
_OF_THE_MARKET = _OF_ONE_STOCK | {Whose.OWN: (0.3, 0.0), Whose.MARKET: (DIGEST_FROM, 0.5)}


def likely_cause(
    report: MoveReport, news: Sequence[RecentItem], peers: Collection[str], now: datetime
) -> Cause | None:
    """The weightiest report of fact around the move. The earliest wins a tie."""
    limits = _OF_A_SECTOR if report.shared_by else _OF_ONE_STOCK
    limits = _OF_THE_MARKET if report.shared_by == WHOLE_MARKET else limits
    found: list[tuple[float, Whose, RecentItem]] = []
    for each in _around(report, news):
        if whose := _whose_news(each, report.tickers, peers):
            # In a group, one member's news is a peer's to the others.
            whose = Whose.PEER if whose is Whose.OWN and len(report.moves) > 1 else whose
            least, bonus = limits[whose]
            if (weight := _weight(each)) >= least:
                handicap = _AGAINST_THE_MOVE if _reads_against(each, report) else 0
                found.append((round(weight + bonus - handicap, 1), whose, each))
    if not found:
        return None
    _, whose, best = max(found, key=lambda each: each[0])
    # A shock has many rewrites, and the user knows it by the one that they were told.
    told = (each.item for _, _, each in found if each.told_at and each.reading.shock)
    item = next((each for each in told if each.story_id == best.item.story_id), best.item)
    if report.cause and report.cause.item_id == item.id:
        return report.cause
    return Cause(
        whose=whose,
        item_id=item.id,
        title=headline_of(item),
        outlet=item.publisher or item.source,
        url=item.url,
        found_at=now,
    )


def with_own_news(news: Sequence[RecentItem], now: datetime) -> frozenset[str]:
    """The companies whose own news is enough to explain a move, whatever the market does."""
    return frozenset(
        ticker
        for each in news
        if now - each.item.published_at <= SAME_MOVE and _weight(each) >= ALERT_FROM
        for ticker in each.item.tickers
        if _whose_news(each, [ticker], ()) is Whose.OWN
    )


def in_a_told_story(report: MoveReport, news: Sequence[RecentItem], now: datetime) -> MoveReport:
    """Join a new move to the story that has just alerted for its company, if there is one.

    A move of an index or a commodity likewise joins a headline that reported that move.
    """
    if report.story_id:
        return report
    alone = report.tickers if len(report.moves) == 1 else ()
    told = (each for each in reversed(news) if each.told_at and now - each.told_at <= SAME_MOVE)
    likeliest_first = sorted(told, key=lambda each: _reads_against(each, report))
    for each in likeliest_first:
        reading, is_bare = each.reading, only_reports_a_move(each.item, each.reading)
        is_stated = is_bare or bool(reading.shock and reading.shock.percent)
        priced = priced_in(each.item, reading) if is_stated else None
        is_the_markets = priced is not None and priced == market_of(report)
        is_opposite = went_the_other_way(each.item, reading, is_fall=report.lead.is_fall)
        if is_the_markets or _is_about(each, alone) or (reading.shock and priced in alone):
            stated = stated_percent(reading) if is_stated and not is_the_markets else None
            turn = turn_from(stated, report.lead.percent) if stated else None
            turn = Turn.REVERSED if is_opposite else turn
            return report.model_copy(update={"story_id": each.item.story_id, "turn": turn})
    return report


def _reads_against(news: RecentItem, report: MoveReport) -> bool:
    """Bad news beside a rise, or good beside a fall. Not results: a stock often falls on a beat."""
    is_results = news.reading.kind is EventKind.RESULTS
    return not is_results and sign_of(news.item) == (1 if report.lead.is_fall else -1)


def _around(report: MoveReport, news: Sequence[RecentItem]) -> list[RecentItem]:
    start, end = report.lead.since - BEFORE_THE_CLOSE, report.lead.at + SAME_MOVE
    near = (each for each in news if start <= each.item.published_at <= end)
    is_fall = report.lead.is_fall
    return [e for e in near if not went_the_other_way(e.item, e.reading, is_fall=is_fall)]


def _whose_news(news: RecentItem, tickers: Collection[str], peers: Collection[str]) -> Whose | None:
    item, reading = news.item, news.reading
    is_hearsay = origin_of(item) is Origin.SOCIAL or not (reading.is_fact or news.told_at)
    if is_hearsay or item.facts.reminder or only_reports_a_move(item, reading):
        return None
    if reading.kind is EventKind.OTHER and item.facts.halt_code:
        return None  # a pause for volatility is the move's effect
    if reading.shock:
        is_felt = not reading.shock.is_regional or not set(tickers).isdisjoint(item.touches)
        return Whose.MARKET if is_felt else None
    if _is_about(news, tickers):
        return Whose.OWN
    if _is_about(news, peers) or not set(tickers).isdisjoint(item.neighbours):
        return Whose.PEER
    is_public = item.facts.market_wide or reading.kind.is_public
    names_no_one = not item.touches or item.facts.market_wide or reading.kind is EventKind.ECONOMY
    return Whose.MARKET if is_public and names_no_one else None


def _is_about(news: RecentItem, tickers: Collection[str]) -> bool:
    """A deal or a suit is the news of both its parties."""
    reading = news.reading
    if not reading.role.takes_part or reading.kind is EventKind.ECONOMY:
        return False
    parties = news.item.named if reading.kind.is_two_sided else [reading.ticker]
    return any(party in tickers for party in parties)


def _weight(news: RecentItem) -> float:
    """A broker's call, or a reason given for the move, is slight news but a likely cause."""
    weight = max(news.reading.weight, ALERT_FROM if news.told_at else 0, news.least_impact)
    if news.reading.shock and news.reading.shock.theme.is_move:
        return min(weight, ALERT_FROM)  # so that a shock which caused both moves ranks higher
    return max(weight, DIGEST_FROM) if _explains(news.item, news.reading) else weight


def _explains(item: Item, reading: Reading) -> bool:
    is_a_call = reading.kind is EventKind.RATING and bool(_BROKERS_CALL.search(item.title))
    return is_a_call or (bool(item.tickers) and reports_a_move(item, reading))
