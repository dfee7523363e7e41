"""Yahoo's quotes. Its batch service, spark, answers with a chart for each symbol."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from typing import Any

from yarl import URL

from newsd.core.errors import FormatError, expecting
from newsd.core.market import MarketSession
from newsd.core.quote import FRESH_FOR, Quote
from newsd.market.chart import (
    SHAPE,
    Chart,
    Row,
    chart_address,
    chart_in,
    closing_time,
    regular_hours,
    rows_of,
)
from newsd.market.listings import Asset, dashed_symbol, listing_of
from newsd.market.quote_checks import first_reliable
from newsd.market.sessions import session_of

_TODAY = {"range": "1d", "interval": "5m", "includePrePost": "true"}
_SPARK = "a list of Yahoo quotes"
_WORTH_DATING_PCT = 2
_LONGEST_CLOSURE = timedelta(days=5)


def spark_address(url: str, tickers: Sequence[str]) -> str:
    return str(URL(url).update_query(symbols=",".join(map(dashed_symbol, tickers)), **_TODAY))


def today_address(url: str, tickers: Sequence[str]) -> str:
    return chart_address(url, tickers[0], **_TODAY)


def spark_quotes(body: bytes, tickers: Sequence[str], now: datetime) -> dict[str, Quote | None]:
    """From version 7 or 8. None marks a ticker whose own chart has more to say."""
    with expecting(_SPARK):
        answer = json.loads(body)
        if "spark" in answer:
            results = answer["spark"]["result"]
            charts = {each["symbol"]: each["response"][0] for each in results if each["response"]}
        else:
            charts = {symbol: _as_chart(each) for symbol, each in answer.items()}
    found: dict[str, Quote | None] = {}
    for ticker in tickers:
        with suppress(FormatError), expecting(_SPARK):
            chart = charts[dashed_symbol(ticker)]
            if quote := first_reliable(_trades(ticker, chart, now)):
                found[ticker] = None if _has_undated_move(quote, chart["meta"], now) else quote
    return found


def chart_quotes(body: bytes, tickers: Sequence[str], now: datetime) -> dict[str, Quote]:
    """From one ticker's chart, whatever its range and interval."""
    with expecting(SHAPE):
        chart = chart_in(body)
        quote = first_reliable(_trades(tickers[0], chart, now)) if chart else None
    return {quote.ticker: quote} if quote else {}


def _as_chart(version_8: Mapping[str, Any]) -> Chart:
    series = {"quote": [{"close": version_8.get("close")}]}
    return {"meta": version_8, "timestamp": version_8["timestamp"], "indicators": series}


def _has_undated_move(quote: Quote, meta: Mapping[str, Any], now: datetime) -> bool:
    """`fulldayPrice` follows trades outside regular hours, but gives neither time nor volume."""
    gap_pct = abs((meta.get("fulldayPrice") or quote.price) / quote.price - 1) * 100
    outside = (MarketSession.PRE, MarketSession.POST)
    return gap_pct >= _WORTH_DATING_PCT and session_of(quote.ticker, now) in outside


def _trades(ticker: str, chart: Chart, now: datetime) -> Iterator[Quote]:
    """Newest first: the last trade outside regular hours, if any, and the last within them."""
    meta, listing = chart["meta"], listing_of(ticker)
    symbol = str(meta.get("symbol") or ticker).upper()
    if listing.asset is Asset.STOCK and symbol not in (ticker, dashed_symbol(ticker)):
        return
    rows = sorted((row for row in rows_of(chart) if row.start <= now + FRESH_FOR), key=_start)
    stamp, price = meta.get("regularMarketTime"), meta.get("regularMarketPrice")
    stated_at = datetime.fromtimestamp(stamp, UTC) if stamp and price else None
    is_daily = _is_daily(meta, rows)

    outside: list[Row] = []
    if stated_at and listing.is_us_stock and not is_daily:
        outside = [
            row
            for row in rows
            if stated_at < row.start < stated_at + _LONGEST_CLOSURE
            and not _is_in_regular_hours(row.start, meta, ticker)
        ]
    rows = [row for row in rows if row not in outside]
    if stated_at and not (rows and rows[-1].start > stated_at):
        traded_at = stated_at
    elif rows:
        traded_at = rows[-1].start
        price = rows[-1].close if stated_at or not price else price
        if is_daily:
            day = traded_at.astimezone(listing.zone).date()
            closes = datetime.combine(day, closing_time(meta, listing.zone), listing.zone)
            traded_at = max(
                traded_at,
                now if listing.asset is Asset.COIN and day == now.date() else min(closes, now),
            )
    else:
        return

    midnight = datetime.combine(traded_at.astimezone(listing.zone), time(), listing.zone)
    earlier = [row.close for row in rows if row.start < midnight]
    volume = meta.get("regularMarketVolume") if traded_at == stated_at else None
    if not (close := _close_before(price, meta, earlier)):
        return
    regular = Quote(
        ticker=ticker,
        price=price,
        last_close=close,
        currency=meta.get("currency"),
        traded_at=traded_at,
        volume=_volume(rows[len(earlier) :]) if volume is None else volume,
        name=meta.get("longName") or meta.get("shortName"),
    )
    if extended := _after(regular, outside):
        yield extended
    yield regular


def _close_before(price: float, meta: Mapping[str, Any], earlier: Sequence[float]) -> Any:
    """`previousClose` can be a day stale, and `chartPreviousClose` is from before all the bars."""
    if meta.get("fulldayPrice") == price and meta.get("fulldayChange") is not None:
        return float(f"{price - meta['fulldayChange']:.12g}")
    stated = meta.get("previousClose") or meta.get("regularMarketPreviousClose")
    return stated or (earlier[-1] if earlier else meta.get("chartPreviousClose"))


def _after(regular: Quote, outside: Sequence[Row]) -> Quote | None:
    """Yahoo gives these bars no volume, so one that stands alone is taken for a stray trade."""
    if not outside or (last := outside[-1]).start <= regular.traded_at:
        return None
    zone = listing_of(regular.ticker).zone
    day = last.start.astimezone(zone).date()
    session = [row for row in outside if row.start.astimezone(zone).date() == day]
    volume = _volume(session)
    if last.close == regular.price or (volume is None and len(session) < 2):
        return None
    is_after_hours = regular.traded_at.astimezone(zone).date() == day
    extended = {
        "price": last.close,
        "last_close": regular.price,
        "previous_close": regular.last_close if is_after_hours else None,
        "traded_at": last.start,
        "extended": True,
        "volume": volume,
    }
    return regular.model_copy(update=extended)


def _is_daily(meta: Mapping[str, Any], rows: Sequence[Row]) -> bool:
    if granularity := meta.get("dataGranularity"):
        return bool(granularity == "1d")
    return len(rows) < 2 or rows[-1].start - rows[-2].start >= timedelta(hours=20)


def _is_in_regular_hours(moment: datetime, meta: Mapping[str, Any], ticker: str) -> bool:
    if (hours := regular_hours(meta)).keys() >= {"start", "end"}:
        return hours["start"] <= moment.timestamp() < hours["end"]
    return time(9, 30) <= moment.astimezone(listing_of(ticker).zone).time() < time(16)


def _volume(rows: Sequence[Row]) -> float | None:
    return sum(row.volume or 0 for row in rows) or None


def _start(row: Row) -> datetime:
    return row.start
