"""Invented companies whose true figures are known, quarter by quarter.

Expected answers are sums over these tables. They share no code with the look-ups under test.
"""

import random
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache

FIRST_YEAR, LAST_FULL_YEAR, QUARTERS_SINCE = 2019, 2025, 2
RESTATED_YEAR, SPLIT_YEAR, SPLIT = 2022, 2025, 4
BALANCES = (
    "assets",
    "equity",
    "cash",
    "inventory",
    "current_assets",
    "current_liabilities",
    "debt",
)

# Each figure as a range of shares of the quarter's revenue.
_PROPORTIONS = {
    "cost": (0.45, 0.55),
    "research": (0.08, 0.12),
    "overhead": (0.10, 0.14),
    "tax": (0.02, 0.04),
    "operating_cash": (0.18, 0.30),
    "capex": (0.03, 0.08),
    "dividends": (0.02, 0.03),
    "buybacks": (0.04, 0.10),
    "assets": (5.0, 5.6),
    "equity": (2.0, 2.4),
    "cash": (0.5, 0.9),
    "inventory": (0.2, 0.4),
    "current_assets": (1.6, 2.0),
    "current_liabilities": (1.1, 1.5),
    "debt": (1.0, 1.3),
}
_SUMS = {
    "gross": {"revenue": 1, "cost": -1},
    "operating": {"gross": 1, "research": -1, "overhead": -1},
    "net": {"operating": 1, "tax": -1},
    "free_cash": {"operating_cash": 1, "capex": -1},
    "liabilities": {"assets": 1, "equity": -1},
}


@dataclass(frozen=True)
class InventedCompany:
    """A company whose figures are generated from its ticker, the same on every run."""

    ticker: str
    name: str
    chinese_name: str
    last_month: int
    in_weeks: bool = False
    """Years of 52 or 53 weeks, which end on the Saturday nearest the month's end."""
    named_for_start: bool = False
    ifrs_currency: str | None = None
    """Files only annual reports, in this currency, with a dollar translation."""
    has_traps: bool = False
    """Restates a year, splits its stock and renames its revenue."""
    makes_losses: bool = False
    tags_subtotals: bool = True

    def end_of(self, year: int, quarter: int) -> date:
        """The last day of a fiscal quarter. Quarter 0 is the last of the year before."""
        if quarter == 0:
            return self.end_of(year - 1, 4)
        if self.in_weeks and quarter < 4:
            return self.end_of(year, 0) + timedelta(weeks=13 * quarter)
        months = 12 * (year + self.named_for_start) + self.last_month - 3 * (4 - quarter)
        last_day = date(months // 12, months % 12 + 1, 1) - timedelta(days=1)
        to_saturday = (5 - last_day.weekday() + 3) % 7 - 3
        return last_day + timedelta(days=to_saturday if self.in_weeks else 0)

    def truth(
        self, figure: str, year: int, first: int = 1, last: int = 4, *, as_first_filed: bool = False
    ) -> float:
        """The true figure over these quarters; for a balance, at the end of the last one."""
        if figure in ("eps", "basic_eps"):
            net = self.truth("net", year, first, last, as_first_filed=as_first_filed)
            # A report compares with two earlier years, or with one for a quarter.
            last_shown_in = year if as_first_filed else year + (2 if last - first == 3 else 1)
            return self.per_share(figure, net, last_shown_in)
        if figure in _SUMS:
            return sum(
                sign * self.truth(part, year, first, last, as_first_filed=as_first_filed)
                for part, sign in _SUMS[figure].items()
            )
        quarters = [last] if figure in BALANCES else range(first, last + 1)
        is_restated = self.has_traps and not as_first_filed and year == RESTATED_YEAR and last == 4
        correction = 90e6 if is_restated and figure == "overhead" else 0
        return sum(_quarter(self, year, quarter)[figure] for quarter in quarters) + correction

    def per_share(self, figure: str, net: float, filing_year: int) -> float:
        shares = 100e6 * (SPLIT if self.has_traps and filing_year >= SPLIT_YEAR else 1)
        return round(net / (shares * (0.96 if figure == "basic_eps" else 1)), 2)


@cache
def _quarter(company: InventedCompany, year: int, quarter: int) -> dict[str, float]:
    rng = random.Random(f"{company.ticker} {year} {quarter}")
    size = 900 + 2000 * random.Random(company.ticker).random()
    revenue = size * 1.11 ** (year - FIRST_YEAR) * rng.uniform(0.88, 1.12)
    millions = {name: revenue * rng.uniform(*share) for name, share in _PROPORTIONS.items()}
    millions["overhead"] += revenue * 0.4 * company.makes_losses
    return {name: round(value) * 1e6 for name, value in {**millions, "revenue": revenue}.items()}


COMPANIES = {
    company.ticker: company
    for company in (
        InventedCompany(
            "KSTL", "Kestrel Micro Devices, Inc.", "红隼微电子", 9, True, has_traps=True
        ),
        InventedCompany(
            "BRMB", "BRAMBLE STORES CORP", "荆棘百货", 1, True, True, tags_subtotals=False
        ),
        InventedCompany("NRVK", "Norvik Marine ASA", "诺维克", 12, ifrs_currency="EUR"),
        InventedCompany("TLMN", "Talman Cloud Systems Inc", "塔尔曼", 1, makes_losses=True),
        InventedCompany("OSPF", "Osprey & Finch Foods Co.", "鱼鹰食品", 3, has_traps=True),
        InventedCompany("QUIL", "QUILLON HOLDINGS LTD", "奎隆", 12, True, tags_subtotals=False),
        InventedCompany("VLDR", "Valdera Semiconductor Ltd", "瓦德拉", 6, ifrs_currency="TWD"),
        # No tuning question is about these.
        InventedCompany("HLCY", "HALCYON ROBOTICS, INC.", "翠鸟机器人", 7, True, makes_losses=True),
        InventedCompany(
            "MRRW", "Marrow-Dane Outfitters Inc /DE/", "马罗丹", 2, False, True, has_traps=True
        ),
        InventedCompany("ISLD", "Isolde Pharma plc", "伊索德制药", 10, ifrs_currency="GBP"),
    )
}
