"""The economic figures that newsd knows, and how each stands against what was expected."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from newsd.core.entry import ECONOMY, CalendarEvent, Measurement

# A figure can reach FRED hours after its release.
_SAME_RELEASE = timedelta(hours=12)
_CALENDAR_FIGURE = re.compile(r"([+-]?\d{1,9}(?:\.\d{1,9})?)([%KMBT]?)")
_SCALES = {"K": 1e3, "M": 1e6, "B": 1e9, "T": 1e12}


@dataclass(frozen=True)
class Indicator:
    name: str
    """The name of its `Measurement`. A percentage's ends in `_pct`."""
    label: str
    calendar_titles: tuple[str, ...] = ()
    """As ForexFactory lists it."""
    country: str = "USD"

    def show(self, value: float) -> str:
        digits = f"{value + 0:,.3f}".rstrip("0").removesuffix(".")
        return f"{digits}%" if self.name.endswith("_pct") else digits


CPI_MONTHLY = Indicator("cpi_monthly_pct", "CPI on the month", ("CPI m/m",))
CPI_YEARLY = Indicator("cpi_yearly_pct", "CPI on the year", ("CPI y/y",))
CORE_CPI_MONTHLY = Indicator("core_cpi_monthly_pct", "Core CPI on the month", ("Core CPI m/m",))
CORE_CPI_YEARLY = Indicator("core_cpi_yearly_pct", "Core CPI on the year", ("Core CPI y/y",))
PPI_MONTHLY = Indicator("ppi_monthly_pct", "PPI on the month", ("PPI m/m",))
PPI_YEARLY = Indicator("ppi_yearly_pct", "PPI on the year")
PCE_MONTHLY = Indicator("pce_monthly_pct", "PCE prices on the month")
PCE_YEARLY = Indicator("pce_yearly_pct", "PCE prices on the year")
CORE_PCE_MONTHLY = Indicator(
    "core_pce_monthly_pct", "Core PCE prices on the month", ("Core PCE Price Index m/m",)
)
CORE_PCE_YEARLY = Indicator("core_pce_yearly_pct", "Core PCE prices on the year")
PAYROLLS = Indicator("payrolls_change", "Change in payrolls", ("Non-Farm Employment Change",))
UNEMPLOYMENT = Indicator("unemployment_rate_pct", "Unemployment rate", ("Unemployment Rate",))
JOB_OPENINGS = Indicator("job_openings", "Job openings", ("JOLTS Job Openings",))
JOBLESS_CLAIMS = Indicator("jobless_claims", "Initial jobless claims", ("Unemployment Claims",))
GDP_GROWTH = Indicator(
    "gdp_growth_annualised_pct",
    "Real GDP growth at an annual rate",
    ("Advance GDP q/q", "Prelim GDP q/q", "Final GDP q/q"),
)
FED_TARGET = Indicator(
    "fed_target_upper_pct", "Top of the federal funds target range", ("Federal Funds Rate",)
)
FED_FUNDS = Indicator("fed_funds_effective_pct", "Effective federal funds rate")
TREASURY_2Y = Indicator("treasury_2y_pct", "2-year Treasury yield")
TREASURY_10Y = Indicator("treasury_10y_pct", "10-year Treasury yield")
ECB_DEPOSIT = Indicator("ecb_deposit_rate_pct", "ECB deposit rate", country="EUR")
ECB_REFINANCING = Indicator(
    "ecb_refinancing_rate_pct", "ECB main refinancing rate", ("Main Refinancing Rate",), "EUR"
)


@dataclass(frozen=True)
class Print:
    """One published value of an indicator."""

    indicator: Indicator
    actual: float
    previous: float | None = None
    forecast: float | None = None

    @property
    def expectations(self) -> dict[str, float]:
        known = {"forecast": self.forecast, "previous": self.previous}
        return {name: value for name, value in known.items() if value is not None}

    @property
    def figures(self) -> dict[str, float]:
        return {"actual": self.actual, **self.expectations}

    def describe(self) -> str:
        show = self.indicator.show
        against = ", ".join(f"{name} {show(value)}" for name, value in self.expectations.items())
        return f"{self.indicator.label}: {show(self.actual)}" + (f" ({against})" if against else "")

    def measured(self, at: datetime) -> Measurement:
        return Measurement(subject=ECONOMY, name=self.indicator.name, at=at, figures=self.figures)


def against_calendar(found: Print, at: datetime, calendar: Iterable[CalendarEvent]) -> Print:
    """Add the forecast of the matching calendar event, and its previous figure if we lack one."""
    for event in calendar:
        if (
            event.title in found.indicator.calendar_titles
            and event.country.upper() == found.indicator.country
            and abs(event.due_at - at) <= _SAME_RELEASE
        ):
            listed = calendar_figure(event.previous)
            previous = listed if found.previous is None else found.previous
            return replace(found, forecast=calendar_figure(event.forecast), previous=previous)
    return found


def calendar_figure(text: str | None) -> float | None:
    """`0.4%` is 0.4 and `262K` is 262,000. A bound or a pair, such as `4.44|2.7`, is None."""
    found = _CALENDAR_FIGURE.fullmatch(text or "")
    return round(float(found[1]) * _SCALES.get(found[2], 1), 6) if found else None


def describe_all(prints: Sequence[Print]) -> str:
    return " ".join(f"{each.describe()}." for each in prints)
