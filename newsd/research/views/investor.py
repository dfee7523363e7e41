"""All that is known of the investor at one moment, and how far each goal is."""

from dataclasses import dataclass
from datetime import date, datetime

from sqlalchemy import Connection

from newsd.core.item import Record
from newsd.research.views.portfolio import Portfolio, portfolio_of
from newsd.research.views.savings import MAX_YEARS, Assumptions, SavingsPlan, plan
from newsd.research.views.sectors import CASH
from newsd.store import views as stored
from newsd.store.views import View, ViewKind

EACH_HOLDING = "each"
"""The name of a goal that caps every single holding."""


class WeightGap(Record):
    subject: str
    now_percent: float
    points: float | None
    """Percentage points short of the goal; 0 once met, and None if it names no figure."""
    value: float | None


@dataclass(frozen=True)
class Investor:
    views: list[View]
    portfolio: Portfolio
    today: date

    @classmethod
    def load(cls, connection: Connection, now: datetime) -> "Investor":
        views = stored.every(connection)
        return cls(views, portfolio_of(connection, views, now), now.astimezone().date())

    def of_kind(self, kind: ViewKind) -> list[View]:
        return [view for view in self.views if view.kind is kind]

    @property
    def assumptions(self) -> Assumptions:
        return Assumptions.of(self.views)

    def weight_gap(self, goal: View) -> WeightGap | None:
        subject, values = goal.subject, self.portfolio.values
        if not subject or not goal.stance or not self.portfolio.total:
            return None
        if goal.name == EACH_HOLDING:
            subject = max(values, key=lambda name: values[name] * (name != CASH))
        now = self.portfolio.share(subject).percent
        if goal.percent is None:
            return WeightGap(subject=subject, now_percent=now, points=None, value=None)
        points = max(now - goal.percent if goal.stance == "reduce" else goal.percent - now, 0)
        value = points / 100 * self.portfolio.total
        return WeightGap(subject=subject, now_percent=now, points=points, value=value)

    def savings_plan(self, goal: View) -> SavingsPlan | None:
        """The plan for a savings goal. The whole portfolio counts, if in the goal's currency."""
        years = (goal.year or 0) - self.today.year
        if not goal.amount or not 0 < years <= MAX_YEARS:
            return None
        return plan(goal.amount, years, self.saved_in(goal.currency), self.assumptions)

    def plan_for(
        self,
        goal: float,
        years: float,
        saved: float | None = None,
        inflation: float | None = None,
        growth: float | None = None,
    ) -> SavingsPlan:
        """The plan for a sum. Assumptions that are not given come from the investor's views."""
        usual = self.assumptions
        assumed = Assumptions(
            usual.inflation if inflation is None else inflation,
            usual.growth if growth is None else growth,
        )
        return plan(goal, years, self.portfolio.total if saved is None else saved, assumed)

    def saved_in(self, currency: str | None) -> float:
        return self.portfolio.total if currency in (None, self.portfolio.currency) else 0
