"""Series of numbers, from FRED and BLS, and the news that a new period's value makes."""

import csv
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise
from typing import Any
from urllib.parse import quote

from dateutil.relativedelta import relativedelta

from newsd.core.entry import CalendarEvent, Entry
from newsd.core.errors import FetchError, FormatError
from newsd.core.item import Facts
from newsd.sources import indicators
from newsd.sources.documents import expecting
from newsd.sources.indicators import Indicator, Print, against_calendar, describe_all
from newsd.sources.kind import Batch, Cursors
from newsd.sources.text import clean_title

FRED, BLS = "FRED", "BLS"
_PAGES = {FRED: "https://fred.stlouisfed.org/series/", BLS: "https://data.bls.gov/timeseries/"}
_CSV_HEADER = re.compile(rb'(?:\xef\xbb\xbf)?\s*"?(?:observation_date|DATE)"?,')

_LEVELS = {
    "DGS2": indicators.TREASURY_2Y,
    "DGS10": indicators.TREASURY_10Y,
    "DFF": indicators.FED_FUNDS,
    "FEDFUNDS": indicators.FED_FUNDS,
    "DFEDTARU": indicators.FED_TARGET,
    "UNRATE": indicators.UNEMPLOYMENT,
    "LNS14000000": indicators.UNEMPLOYMENT,
    "ICSA": indicators.JOBLESS_CLAIMS,
    "A191RL1Q225SBEA": indicators.GDP_GROWTH,
    "GDP": Indicator("gdp_usd_billions", "GDP in billions of dollars"),
}
# Price indexes, with the months over which each change is taken. The CPI's yearly change is
# published from the unadjusted index, and its monthly change from the adjusted one.
_INDEXES = {
    "CPIAUCSL": {1: indicators.CPI_MONTHLY},
    "CUSR0000SA0": {1: indicators.CPI_MONTHLY},
    "CPIAUCNS": {12: indicators.CPI_YEARLY},
    "CUUR0000SA0": {12: indicators.CPI_YEARLY},
    "CPILFESL": {1: indicators.CORE_CPI_MONTHLY},
    "CUSR0000SA0L1E": {1: indicators.CORE_CPI_MONTHLY},
    "CPILFENS": {12: indicators.CORE_CPI_YEARLY},
    "PCEPI": {1: indicators.PCE_MONTHLY, 12: indicators.PCE_YEARLY},
    "PCEPILFE": {1: indicators.CORE_PCE_MONTHLY, 12: indicators.CORE_PCE_YEARLY},
}
_PAYROLLS_IN_THOUSANDS = ("PAYEMS", "CES0000000001")

# BLS's page of latest numbers, which gives changes ready made.
_LATEST_NUMBERS = {
    "Consumer Price Index (CPI)": indicators.CPI_MONTHLY,
    "Producer Price Index - Final Demand": indicators.PPI_MONTHLY,
    "Payroll Employment": indicators.PAYROLLS,
    "Unemployment Rate": indicators.UNEMPLOYMENT,
}
_LATEST_NUMBER = r": ?([+-]?\d[\d,]{0,12}(?:\.\d+)?)%? ?(?:\([pr]\))? in ([A-Z][a-z]{2} \d{4})"

Values = Mapping[date, float]


@dataclass(frozen=True)
class LatestPeriod:
    """A series' newest period."""

    series: str
    publisher: str
    url: str | None
    period: date
    """Its first day."""
    months: int
    """Its length; 0 for a day or a week."""
    prints: Sequence[Print]

    @property
    def ended_at(self) -> datetime:
        length = relativedelta(months=self.months) if self.months else timedelta(days=1)
        return datetime.combine(self.period + length, time(), UTC) - timedelta(seconds=1)

    @property
    def period_name(self) -> str:
        quarter = (self.period.month + 2) // 3
        layouts = {1: "in %B %Y", 3: f"in Q{quarter} %Y", 12: "in %Y"}
        return self.period.strftime(layouts.get(self.months, "on %Y-%m-%d"))


def looks_like_fred_csv(body: bytes) -> bool:
    return bool(_CSV_HEADER.match(body))


def read_fred_csv(text: str) -> list[LatestPeriod]:
    try:
        header, *rows = filter(None, csv.reader(text.strip().splitlines()))
    except (csv.Error, ValueError):
        raise FormatError("the answer is not a FRED table") from None
    with expecting("a FRED table"):
        columns = {
            name: {date.fromisoformat(row[0]): row[column] for row in rows}
            for column, name in enumerate(header[1:], start=1)
        }
        return _latest_of(columns, FRED)


def read_fred_observations(document: Any, series: str) -> list[LatestPeriod]:
    """The newest period in a FRED API answer, which does not itself name its series."""
    with expecting("a FRED series"):
        units = document.get("units", "lin")
        name = series if units == "lin" else f"{series}_{units}"
        rows = {date.fromisoformat(row["date"]): row["value"] for row in document["observations"]}
        return _latest_of({name: rows}, FRED)


def read_bls_series(document: Any) -> list[LatestPeriod]:
    with expecting("a BLS series"):
        if document["status"] != "REQUEST_SUCCEEDED":  # a refusal comes with HTTP 200
            reason = clean_title(" ".join(document.get("message") or [document["status"]]))
            raise FetchError(f"BLS refused the request: {reason[:200]}")
        columns = {
            series["seriesID"]: {
                date(int(row["year"]), int(row["period"][1:]), 1): row["value"]
                for row in series["data"]
                if "M01" <= row["period"] <= "M12"  # M13 is the year's average
            }
            for series in document["Results"]["series"]
        }
        return _latest_of(columns, BLS)


def read_latest_numbers(entry: Entry) -> list[LatestPeriod]:
    """The figures in `bls_latest.rss`, whose one item is rewritten at each release."""
    found = []
    for label, indicator in _LATEST_NUMBERS.items():
        if number := re.search(re.escape(label) + _LATEST_NUMBER, entry.summary):
            with expecting("BLS's latest numbers"):
                period = datetime.strptime(number[2], "%b %Y").replace(tzinfo=UTC).date()
            prints = [Print(indicator, float(number[1].replace(",", "")))]
            found.append(LatestPeriod(indicator.name, BLS, entry.url, period, 1, prints))
    return found


def series_batch(
    found: Sequence[LatestPeriod],
    cursors: Cursors,
    calendar: Sequence[CalendarEvent],
    now: datetime,
) -> Batch:
    """Entries and measurements for each series' newest value, dated by when it appeared.

    A value already there at the first poll is dated at the end of its period, and so is old.
    """
    entries, measurements, moved = [], [], {}
    for latest in found:
        key, period = f"series:{latest.series}", latest.period.isoformat()
        last = cursors.get(key)
        if last is None:
            at = min(latest.ended_at, now)
        elif period > last["period"]:
            at = now
        elif period == last["period"]:
            at = datetime.fromisoformat(last["at"])
        else:
            continue  # a cache has served an older copy
        prints = [against_calendar(each, at, calendar) for each in latest.prints]
        entries.append(_entry(latest, prints, at))
        measurements += [each.measured(at) for each in prints]
        moved[key] = {"period": period, "at": at.isoformat()}
    return Batch(entries=entries, measurements=measurements, cursors=moved)


def _entry(latest: LatestPeriod, prints: Sequence[Print], at: datetime) -> Entry:
    return Entry(
        title=f"{prints[0].describe()} {latest.period_name}",
        summary=f"{describe_all(prints)} From {latest.publisher}, series {latest.series}.",
        url=latest.url,
        published_at=at,
        publisher=latest.publisher,
        key=f"{prints[0].indicator.name}|{latest.period}",
        match_text=False,
        facts=Facts(market_wide=True, figures=prints[0].figures),
    )


def _latest_of(columns: Mapping[str, Mapping[date, str]], publisher: str) -> list[LatestPeriod]:
    found = []
    for name, cells in columns.items():
        series = clean_title(name)[:40]
        values = {day: value for day, cell in cells.items() if (value := _number(cell)) is not None}
        if values:
            url = _PAGES[publisher] + quote(series.partition("_")[0], safe="")
            prints = _prints(series, values)
            found.append(LatestPeriod(series, publisher, url, max(values), _months(values), prints))
    return found


def _number(cell: str) -> float | None:
    """A missing value is blank, `.` or `-`."""
    try:
        value = float(cell)
    except (ValueError, TypeError):
        return None
    return value if math.isfinite(value) else None


def _months(values: Values) -> int:
    recent = sorted(values)[-6:]
    if any(day.day != 1 for day in recent):
        return 0
    gaps = (round((later - earlier).days / 30.4) for earlier, later in pairwise(recent))
    gap = min(gaps, default=1)
    return gap if gap in (3, 12) and (recent[-1].month - 1) % gap == 0 else 1


def _prints(series: str, values: Values) -> list[Print]:
    period = max(values)
    month_before = period - relativedelta(months=1)
    prints = [
        Print(indicator, actual, _percent_change(values, month_before, months))
        for months, indicator in _INDEXES.get(series, {}).items()
        if (actual := _percent_change(values, period, months)) is not None
    ]
    if series in _PAYROLLS_IN_THOUSANDS and (added := _jobs_added(values, period)) is not None:
        prints = [Print(indicators.PAYROLLS, added, _jobs_added(values, month_before))]
    earlier = max((day for day in values if day < period), default=None)
    level = _LEVELS.get(series, Indicator(series.lower(), series))
    return prints or [Print(level, values[period], values[earlier] if earlier else None)]


def _percent_change(values: Values, period: date, months: int) -> float | None:
    """The change over `months`, found by date because a series can have gaps."""
    base = values.get(period - relativedelta(months=months))
    return round((values[period] / base - 1) * 100, 1) if base and period in values else None


def _jobs_added(values: Values, period: date) -> float | None:
    base = values.get(period - relativedelta(months=1))
    return round((values[period] - base) * 1000) if base and period in values else None
