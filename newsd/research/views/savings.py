"""What must be put aside each month to reach a sum that is given in today's money."""

from collections.abc import Iterable
from typing import NamedTuple

from newsd.core.errors import InputError
from newsd.core.item import Record
from newsd.store.views import View, ViewKind

MAX_YEARS = 100
ASSUMPTIONS = ("inflation", "return", "saving")


class Assumptions(NamedTuple):
    inflation: float = 2.5
    """Percent a year."""
    growth: float = 5
    """The portfolio's return, in percent a year before inflation."""
    saving: float | None = None
    """Put aside each month."""

    @classmethod
    def of(cls, views: Iterable[View]) -> "Assumptions":
        stated = {view.name: view for view in views if view.kind is ViewKind.ASSUMPTION}
        rates = {name: view.percent for name, view in stated.items() if view.percent is not None}
        usual, saving = cls(), stated["saving"].amount if "saving" in stated else None
        return cls(
            rates.get("inflation", usual.inflation), rates.get("return", usual.growth), saving
        )


class SavingsPlan(Record):
    goal: float
    years: float
    saved: float
    inflation_percent: float
    return_percent: float
    goal_then: float
    """The goal after inflation."""
    saved_then: float
    gap: float
    monthly: float
    """A level sum, paid at the end of each month."""


def plan(goal: float, years: float, saved: float, assumed: Assumptions) -> SavingsPlan:
    if not 1 / 12 <= years <= MAX_YEARS:
        raise InputError(f"a goal must be between one month and {MAX_YEARS} years away")
    if not (0 < goal <= 1e13 and 0 <= saved <= 1e15):
        raise InputError("the goal must be a sum above 0, and the savings 0 or more")
    if not all(-50 <= rate <= 100 for rate in (assumed.inflation, assumed.growth)):
        raise InputError("inflation and return must be between -50 and 100 percent a year")
    goal_then = goal * (1 + assumed.inflation / 100) ** years
    growth = (1 + assumed.growth / 100) ** years
    monthly_rate = (1 + assumed.growth / 100) ** (1 / 12) - 1
    one_a_month = (growth - 1) / monthly_rate if abs(monthly_rate) > 1e-9 else 12 * years
    gap = max(goal_then - saved * growth, 0)
    return SavingsPlan(
        goal=goal,
        years=years,
        saved=saved,
        inflation_percent=assumed.inflation,
        return_percent=assumed.growth,
        goal_then=goal_then,
        saved_then=saved * growth,
        gap=gap,
        monthly=gap / one_a_month,
    )
