"""Writes a brief: the money first, then the news, and goals last. Figures come from calculators."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo

from sqlalchemy import Connection

from newsd.core.earnings import EarningsDate
from newsd.core.entry import CalendarEvent
from newsd.core.feedback import Verdict
from newsd.core.signal import Signal
from newsd.core.text import count_of, one_line
from newsd.core.urgency import Urgency
from newsd.market.earnings import describe_time, upcoming
from newsd.portfolio import formatting, wording
from newsd.portfolio.exposure import (
    PortfolioShare,
    exposure_of,
    share_of,
    shock_to,
)
from newsd.portfolio.formatting import change, count, money, percent, unit_price
from newsd.portfolio.investor import Investor
from newsd.portfolio.performance import Mover, days_movers, movers_since
from newsd.portfolio.sectors import MARKET, sector_of
from newsd.portfolio.valuation import Portfolio, Position
from newsd.portfolio.wording import describe
from newsd.research.brief.document import Block, Brief, BriefSection, Point
from newsd.research.brief.relevance import (
    INDIRECT,
    bearing_on,
    most_relevant_first,
    share_in_words,
    story_behind,
)
from newsd.store import calendar, feedback, items, signal_queries
from newsd.store.portfolio import CASH
from newsd.store.views import View, ViewKind
from newsd.stories.account import Account, accounts_of, is_of_note
from newsd.watchlist.supply_chain import SupplyChain

LOOK_AHEAD = timedelta(days=14)
_MOST_SIGNALS_READ = 2000
_MOST_MOVERS = 5
_MOST_STORIES = 12
_MOST_ALERTS = 100
_MOST_ON_A_THESIS = 3
_MOST_CHAINS = 5
_STALE_VIEW = timedelta(days=180)
_STALE_PRICE = timedelta(days=7)
_LARGE_PERCENT = {"conservative": 15, "aggressive": 40}
_USUALLY_LARGE_PERCENT = 25
_BAD_YEAR_PERCENT = -30


@dataclass(frozen=True)
class BriefData:
    """Everything that a brief is written from, read at one moment."""

    investor: Investor
    chain: SupplyChain
    start: datetime
    end: datetime
    movers: list[Mover]
    """Over the period. Empty until daily closes reach back to its start."""
    stories: list[Account]
    """From DIGEST up, the weightiest first, without commentary or what the user called noise."""
    events: list[CalendarEvent]
    reports: list[EarningsDate]
    zone: tzinfo
    proposals: int
    muted: int


def load_brief_data(
    connection: Connection, chain: SupplyChain, now: datetime, days: float, zone: tzinfo
) -> BriefData:
    start = now - timedelta(days=days)
    found: list[Signal] = []
    # Two queries, so that many DIGEST signals cannot push an alert past the limit.
    for tiers in ((Urgency.FLASH, Urgency.ALERT), (Urgency.DIGEST,)):
        recent = signal_queries.Filter(urgencies=tiers, since=start, until=now)
        found += (s for _, s in signal_queries.newest(connection, recent, _MOST_SIGNALS_READ))
    votes = feedback.on_signals(connection, [signal.id for signal in found])
    noise = {
        s.item.story_id for s in found if s.id in votes and votes[s.id].verdict is Verdict.NOISE
    }
    wanted = [s for s in found if s.item.story_id not in noise and is_of_note(s)]
    members = items.story_members(connection, [signal.item.story_id for signal in wanted])
    done = feedback.unanswered(connection, start, acted=True)
    ahead = calendar.between(connection, now, now + LOOK_AHEAD)
    investor = Investor.load(connection, now)
    return BriefData(
        investor=investor,
        movers=movers_since(connection, investor.portfolio, start),
        chain=chain,
        start=start,
        end=now,
        stories=accounts_of(wanted, members),
        events=[event for event in ahead if event.impact == "high"],
        reports=upcoming(connection, now, now + LOOK_AHEAD),
        zone=zone,
        proposals=len(feedback.unanswered(connection, start, acted=False)),
        muted=sum(bool(each.feedback and each.feedback.action == "muted") for each in done),
    )


def write_brief(data: BriefData) -> Brief:
    """A section with nothing to say is left out."""
    writers = {
        "Biggest movers": _movers,
        "What is coming": _calendar,
        "Signals and theses": _signals,
        "Holdings": _holdings,
        "Exposure": _exposure,
        "Things to review": _review,
        "Goals": _goals,
        "Assumptions": _assumptions,
    }
    sections = (BriefSection(title=t, blocks=tuple(w(data))) for t, w in writers.items())
    return Brief(
        title=f"Brief for {data.end.astimezone(data.zone):%Y-%m-%d}",
        start=data.start,
        end=data.end,
        opening=" ".join(_opening(data)),
        sections=tuple(each for each in sections if each.blocks),
    )


def _opening(data: BriefData) -> Iterator[str]:
    portfolio, since = data.investor.portfolio, f"{data.start.astimezone(data.zone):%Y-%m-%d}"
    if portfolio.values:
        yield f"Your holdings are worth {formatting.total(portfolio, portfolio.currency)}."
    elif portfolio.positions:
        yield f"Your holdings' value is {formatting.total(portfolio, portfolio.currency)}."
    periods = {f"Since {since}": data.movers, "On the last trading day": days_movers(portfolio)}
    # A period of one day has the day's change, which is said once.
    changes = {_change_in_words(each, portfolio): when for when, each in periods.items() if each}
    yield from (f"{when}: {said}." for said, when in changes.items())
    alerts = sum(story.signal.urgency.is_alert for story in data.stories)
    stories = "1 story" if len(data.stories) == 1 else f"{len(data.stories):,} stories"
    yield f"News since {since}: {stories} of note, {alerts} at ALERT or above."


def _change_in_words(movers: Sequence[Mover], portfolio: Portfolio) -> str:
    total, held = (
        sum(each.change for each in movers),
        {p.ticker for p in portfolio.positions} - {CASH},
    )
    before = sum(portfolio.values.get(t, 0) for t in (CASH, *(m.ticker for m in movers))) - total
    said = change(total, portfolio.currency, total / before * 100 if before > 0 else None)
    return said + f", counting {len(movers)} of {len(held)} holdings" * (len(movers) < len(held))


def _movers(data: BriefData) -> Iterator[Block]:
    """Over the period, unless more holdings have a figure for the last day."""
    portfolio, points = data.investor.portfolio, []
    movers = max(data.movers, days_movers(portfolio), key=len)
    for mover in (each for each in movers[:_MOST_MOVERS] if round(each.change, 2)):
        said = f"{mover.ticker} {change(mover.change, portfolio.currency, mover.price_pct)}"
        if story := story_behind(mover.ticker, data.stories):
            point = _story_point(story, data.zone)
            points.append(point.model_copy(update={"text": f"{said}. {point.text}"}))
        else:
            points.append(Point(text=f"{said}. No story of note was found."))
    if points:
        when = "Over the period" if movers is data.movers else "On the last trading day"
        text = f"{when}, for the shares that you hold now, each with its weightiest story."
        yield Block(text=text, points=tuple(points))


def _holdings(data: BriefData) -> Iterator[Block]:
    portfolio = data.investor.portfolio
    if not portfolio.positions:
        yield Block(text='None recorded. Use newsd watch import, or newsd ask "I own 10 AAPL".')
        return
    columns = ("Holding", "Shares", "Price", "Value", "Share", "Priced", "Gain")
    width = len(columns) - all(each.gain is None for each in portfolio.positions)
    rows = [_holding_row(each, portfolio) for each in portfolio.positions]
    lines = tuple(
        _row_line(ticker, value, share, gain and f"{gain} on cost")
        for ticker, _, _, value, share, _, gain in rows
    )
    yield Block(columns=columns[:width], rows=tuple(row[:width] for row in rows), row_lines=lines)
    if len(portfolio.accounts) > 1:
        yield _points(
            f"{a.name}: {formatting.total(a, portfolio.currency)}" for a in portfolio.accounts
        )
    if rates := formatting.rates(portfolio):
        yield Block(text=rates)


def _holding_row(held: Position, portfolio: Portfolio) -> tuple[str, ...]:
    return (
        held.ticker,
        count(held.shares) if held.shares else "",
        unit_price(held.price, held.currency) if held.price else "",
        formatting.value(held, portfolio.currency),
        percent(held.value / portfolio.total * 100) if held.value and portfolio.total else "",
        formatting.priced(held),
        "" if held.gain is None else change(held.gain, portfolio.currency),
    )


def _assumptions(data: BriefData) -> Iterator[Block]:
    investor = data.investor
    stated = {view.name for view in investor.of_kind(ViewKind.ASSUMPTION)}
    rates = {"inflation": investor.assumptions.inflation, "return": investor.assumptions.growth}
    lines = [
        f"{name.capitalize()}: {rates[name]:g}% a year (yours)." for name in rates if name in stated
    ]
    if saving := investor.assumptions.saving:
        lines.append(f"Saving: {money(saving, investor.portfolio.currency)} a month.")
    lines += (f"Risk stance: {describe(view).en}." for view in investor.of_kind(ViewKind.RISK))
    if lines:
        yield _points(lines)


def _goals(data: BriefData) -> Iterator[Block]:
    lines = [
        f"{_sentence(describe(goal).en)} {found.en if found else 'It cannot be measured yet.'}"
        for goal in data.investor.of_kind(ViewKind.GOAL)
        for found in [wording.progress(data.investor, goal)]
    ]
    if lines:
        yield _points(lines)


def _exposure(data: BriefData) -> Iterator[Block]:
    portfolio = data.investor.portfolio
    if not portfolio.total:
        return
    exposure = exposure_of(portfolio, data.chain)
    yield _shares("Sector", exposure.by_sector, portfolio.currency)
    if chains := exposure.by_supply_chain[:_MOST_CHAINS]:
        yield _shares("Supply chain of", chains, portfolio.currency)
    subjects = dict.fromkeys((MARKET, exposure.by_sector[0].name))
    shocks = (shock_to(portfolio, subject, -20) for subject in subjects)
    yield _points(wording.shock_in_words(shock).en for shock in shocks if shock.holdings)


def _signals(data: BriefData) -> Iterator[Block]:
    portfolio = data.investor.portfolio
    ranked = most_relevant_first(data.stories, portfolio)
    alerts = sum(each.signal.urgency.is_alert for each in ranked)
    points = []
    for story in ranked[: max(min(alerts, _MOST_ALERTS), _MOST_STORIES)]:
        remark = share_in_words(story.signal, portfolio)
        points.append(_story_point(story, data.zone, remark if portfolio.positions else ""))
    more = len(ranked) - len(points)
    method = (
        "Alerts first, by impact times the share held; "
        f"a holding reached indirectly counts {INDIRECT:.0%}."
    )
    method = method if portfolio.positions else "The weightiest first."
    text = method + (f" For {more} more, see newsd stories." if more else "")
    yield Block(text=text if points else "No story of note in this period.", points=tuple(points))
    for thesis in data.investor.of_kind(ViewKind.THESIS):
        bearing = bearing_on(thesis, data.stories)[:_MOST_ON_A_THESIS]
        found = tuple(_story_point(story, data.zone) for story in bearing)
        text = "" if found else "Nothing in this period bears on it."
        yield Block(heading=f"Thesis: {describe(thesis).en}", text=text, points=found)


def _calendar(data: BriefData) -> Iterator[Block]:
    rows = tuple(
        (
            f"{event.due_at.astimezone(data.zone):%a %Y-%m-%d %H:%M %Z}",
            f"{event.country} {event.title}",
            event.forecast or "",
            event.previous or "",
        )
        for event in data.events
    )
    empty = Block(text=f"No high-impact release is known for the next {LOOK_AHEAD.days} days.")
    if data.reports:
        due = (f"{each.ticker}: {describe_time(each, data.zone).en}" for each in data.reports)
        yield _points(due, "Who reports")
    lines = tuple(
        _row_line(when, what, forecast and f"forecast {forecast}", last and f"previous {last}")
        for when, what, forecast, last in rows
    )
    columns = ("When", "Release", "Forecast", "Previous")
    yield Block(columns=columns, rows=rows, row_lines=lines) if rows else empty


def _review(data: BriefData) -> Iterator[Block]:
    things = list(_things_to_review(data))
    if things:
        yield _points(things)


def _shares(heading: str, shares: Sequence[PortfolioShare], currency: str) -> Block:
    rows = tuple(
        (each.name, money(each.value, currency), percent(each.percent), ", ".join(each.holdings))
        for each in shares
    )
    lines = tuple(_row_line(f"{heading} {name}", *cells) for name, *cells in rows)
    return Block(columns=(heading, "Value", "Share", "Holdings"), rows=rows, row_lines=lines)


def _row_line(name: str, *cells: str) -> str:
    return f"{name}: {' · '.join(filter(None, cells)) or 'no price'}"


def _story_point(story: Account, zone: tzinfo, remark: str = "") -> Point:
    signal, item, reports = story.signal, story.signal.item, len(story.reports)
    marks = [
        remark,
        f"{reports} reports" if reports > 1 else "",
        "degraded" if signal.degraded else "",
    ]
    if signal.feedback and signal.feedback.acted:
        marks.append(f"{signal.feedback.action} by your feedback")
    about = f"{item.published_at.astimezone(zone):%m-%d} {signal.urgency} {story.subject('en')}"
    text = f"{about} · {story.in_one_line('en')}"
    note = "; ".join(filter(None, marks))
    label = one_line(story.cited.publisher or story.cited.source)
    return Point(text=f"{text} — {note}" if note else text, url=story.cited.url, label=label)


def _points(lines: Iterable[str], heading: str = "") -> Block:
    return Block(heading=heading, points=tuple(Point(text=line) for line in lines))


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].rstrip('.')}."


def _things_to_review(data: BriefData) -> Iterator[str]:
    """Each line states a fact, and none says what to trade."""
    investor = data.investor
    for goal in investor.of_kind(ViewKind.GOAL):
        yield from _about_goal(goal, investor)
    yield from _about_risk(investor)
    for thesis in investor.of_kind(ViewKind.THESIS):
        if alerts := sum(s.signal.urgency.is_alert for s in bearing_on(thesis, data.stories)):
            yield f"Thesis {thesis.id} was touched by {count_of(alerts, 'alert')}."
        share = share_of(investor.portfolio, thesis.subject).percent if thesis.subject else 0
        if thesis.stance == "bearish" and share:
            yield f"Thesis {thesis.id} is bearish on {percent(share)} of the portfolio."
    for view in investor.views:
        if view.noted_at and data.end - view.noted_at > _STALE_VIEW:
            yield f"The {view.kind} with id {view.id} dates from {view.noted_at:%Y-%m-%d}."
    held = investor.portfolio.positions
    if stale := [p.ticker for p in held if p.priced_at and data.end - p.priced_at > _STALE_PRICE]:
        yield f"Prices are over {_STALE_PRICE.days} days old for {', '.join(stale)}."
    if data.muted:
        yield f"{count_of(data.muted, 'alert')} muted: newsd feedback review --acted"
    if data.proposals:
        yield f"{count_of(data.proposals, 'proposal')} to answer: newsd feedback review"


def _about_goal(goal: View, investor: Investor) -> Iterator[str]:
    name, gap = f"Goal {goal.id} ({describe(goal).en})", investor.weight_gap(goal)
    plan, saving = investor.savings_plan(goal), investor.assumptions.saving
    if goal.year and goal.year <= investor.today.year:
        yield f"{name} is due."
    if gap and gap.points:
        yield f"{name} is {gap.points:.1f} points away."
    elif goal.subject and goal.percent is None:
        yield f"{name} has no figure to measure against: newsd views edit {goal.id} --percent N"
    elif goal.amount and not goal.year:
        yield f"{name} has no date: newsd views edit {goal.id} --year N"
    elif plan and saving and plan.monthly > saving:
        short = money(plan.monthly - saving, goal.currency or investor.portfolio.currency)
        yield f"{name} takes {short} a month more than you save."


def _about_risk(investor: Investor) -> Iterator[str]:
    portfolio, risk = investor.portfolio, next(iter(investor.of_kind(ViewKind.RISK)), None)
    large = _LARGE_PERCENT.get(risk.stance or "" if risk else "", _USUALLY_LARGE_PERCENT)
    for name in portfolio.values:
        share = share_of(portfolio, name).percent
        if share > large and sector_of(name) not in (CASH, "funds"):
            yield f"{name} alone is {percent(share)} of the portfolio."
    loss = -shock_to(portfolio, MARKET, _BAD_YEAR_PERCENT).change_percent
    if risk and risk.percent is not None and loss > risk.percent:
        yield (
            f"A {-_BAD_YEAR_PERCENT}% fall in the market would cost {percent(loss)}, "
            f"and you said you could bear {percent(risk.percent)}."
        )
