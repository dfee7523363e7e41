"""The reading and the signal of an item from the price watch. No lane or model is asked. Pure."""

from datetime import datetime

from newsd.core.item import Item
from newsd.core.lanes import SignalType, TickerLink
from newsd.core.move import MoveReport
from newsd.core.reading import EventKind, Figure, Reading
from newsd.core.signal import OwnNews, Signal, Summary, Timing, UrgencyReason, signal_id_for
from newsd.core.urgency import Urgency
from newsd.market.sessions import market_session
from newsd.stories.changes import Change
from newsd.stories.index import Placement
from newsd.stories.move_wording import summary_of
from newsd.text.figures import PERCENT
from newsd.watchlist.assets import shown_as

_IMPACT = 0.7


def place_move(item: Item, report: MoveReport) -> Placement:
    reading = Reading(kind=EventKind.MOVE, weight=_IMPACT, is_certain=True)
    if len(report.moves) == 1:
        figure = Figure(name="share_move", value=report.lead.percent, unit=PERCENT)
        reading = reading.model_copy(update={"ticker": report.lead.ticker, "figures": (figure,)})
    change = Change(reason=report.turn.value, confirms=True) if report.turn else None
    return Placement(report.story_id or item.story_id, reading, None, change)


def move_signal(item: Item, report: MoveReport, timing: Timing, now: datetime) -> Signal:
    links = (TickerLink(ticker=t, impact_score=_IMPACT, link_type="direct") for t in item.tickers)
    return Signal(
        id=signal_id_for(item.id),
        item=item,
        created_at=now,
        market_session=market_session(item.published_at),
        signal_type=SignalType.PRICE_MOVE,
        urgency=Urgency.ALERT,
        urgency_reason=UrgencyReason.HARD_RULE,
        hard_rule=OwnNews.MOVE.value,
        impact_score=_IMPACT,
        confidence_score=1,
        tickers_linked=tuple(links),
        reasoning=describe_threshold(report),
        degraded=False,
        timing=timing,
        agents_breakdown=(),
    ).with_summary(move_summary(report))


def move_summary(report: MoveReport) -> Summary:
    return Summary(en=summary_of(report, "en"), zh=summary_of(report, "zh"))


def describe_threshold(report: MoveReport) -> str:
    lead, close = report.lead, report.lead.quote.last_close
    against = ", counted against the market" if abs(lead.percent) < lead.threshold else ""
    return (
        f"{shown_as(lead.ticker)} is {lead.percent:+.1f}% from its close of {close:,.10g}. "
        f"Its threshold is {lead.threshold:g}%{against}."
    )
