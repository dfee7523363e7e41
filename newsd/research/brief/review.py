"""The brief's "Things to review". Each line states a fact, and none says what to trade."""

from collections.abc import Iterator
from datetime import timedelta

from newsd.core.text import count_of
from newsd.research.brief.data import BriefData
from newsd.research.brief.relevance import bearing_on
from newsd.research.views.formatting import describe, money, percent
from newsd.research.views.investor import Investor
from newsd.research.views.sectors import CASH, MARKET, sector_of
from newsd.store.views import View, ViewKind

_STALE_VIEW = timedelta(days=180)
_STALE_PRICE = timedelta(days=7)
_LARGE_PERCENT = {"conservative": 15, "aggressive": 40}
_USUALLY_LARGE_PERCENT = 25
_BAD_YEAR_PERCENT = -30


def things_to_review(data: BriefData) -> Iterator[str]:
    investor = data.investor
    for goal in investor.of_kind(ViewKind.GOAL):
        yield from _about_goal(goal, investor)
    yield from _about_risk(investor)
    for thesis in investor.of_kind(ViewKind.THESIS):
        if alerts := sum(s.urgency.is_alert for s in bearing_on(thesis, data.signals)):
            yield f"Thesis {thesis.id} was touched by {count_of(alerts, 'alert')}."
        share = investor.portfolio.share(thesis.subject).percent if thesis.subject else 0
        if thesis.stance == "bearish" and share:
            yield f"Thesis {thesis.id} is bearish on {percent(share)} of the portfolio."
    for view in investor.views:
        if view.noted_at and data.end - view.noted_at > _STALE_VIEW:
            yield f"The {view.kind} with id {view.id} dates from {view.noted_at:%Y-%m-%d}."
    held = investor.portfolio.positions
    if stale := [
        p.name for p in held if p.priced_on and investor.today - p.priced_on > _STALE_PRICE
    ]:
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
        share = portfolio.share(name).percent
        if share > large and sector_of(name) not in (CASH, "funds"):
            yield f"{name} alone is {percent(share)} of the portfolio."
    loss = -portfolio.shock(MARKET, _BAD_YEAR_PERCENT).change_percent
    if risk and risk.percent is not None and loss > risk.percent:
        yield (
            f"A {-_BAD_YEAR_PERCENT}% fall in the market would cost {percent(loss)}, "
            f"and you said you could bear {percent(risk.percent)}."
        )
