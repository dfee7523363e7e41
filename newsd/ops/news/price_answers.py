"""Answers about prices, and the news that came with a move."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from itertools import pairwise

from newsd.core.market import MarketSession
from newsd.core.story import Story
from newsd.core.urgency import Urgency
from newsd.market.listings import Asset, listing_of
from newsd.market.sessions import session_of
from newsd.ops.lookups import Price, PriceRequest, find_prices
from newsd.ops.news.relevance import is_report, speaks_of_a_move
from newsd.ops.news.selection import Selection, Selector
from newsd.ops.news.story_answers import MOST_BESIDE, write_found, write_list, write_stories
from newsd.ops.news.wording import Reply, listed, when_in_words, who_in_words
from newsd.research.ask.answer import AnswerKind, Text
from newsd.research.news.periods import Period, days_since, session_before
from newsd.research.news.question import NewsQuestion, Scope, Want
from newsd.store.prices import bars
from newsd.stories.account import is_fact
from newsd.stories.tone import Tone
from newsd.watchlist.assets import shown_as

_MOST_PRICES = 12
_MOST_EXPLAINED = 6
MARKET_GAUGES = ("^GSPC", "SPY")
_SIGNS = {Tone.GOOD: 1, Tone.BAD: -1, None: 0}
_WAYS = {
    Tone.GOOD: Text("rose", "上涨"),
    Tone.BAD: Text("fell", "下跌"),
    None: Text("moved", "变动"),
}
# A shorter period, such as "overnight", gets the latest price, as only daily closes are kept.
_LEAST_PERIOD = timedelta(hours=18)
# A "why" with no period may mean a day's move of this many percent, this recently.
_LARGE_MOVE, _LATELY = 4, timedelta(days=14)


def write_prices(asked: NewsQuestion, selector: Selector, reply: Reply) -> list[Price]:
    """Returns those that it shows."""
    is_market = asked.scope is Scope.MARKET
    tickers = MARKET_GAUGES if is_market else selector.tickers_of(asked)
    period = _priced_period(asked, tickers, selector, reply)
    request = PriceRequest.model_construct(
        tickers=tuple(tickers),
        first_day=period.first_day if period else None,
        last_day=period.last_day if period else None,
        limit=len(tickers),
    )
    found = find_prices(selector.connection, selector.context, request).prices
    priced = [each for each in found if each.period or not period]
    if asked.scope is Scope.HELD and not (asked.sectors or asked.groups or asked.besides):
        _write_portfolio(priced, period, selector, reply)
    is_list = not (asked.tickers or is_market)
    shown = _write_ranking(asked, priced, period, reply) if is_list else priced
    limit = (is_list and asked.limit) or _MOST_PRICES
    if is_market and priced:
        shown = priced[:1]
        name = shown_as(shown[0].ticker)
        reply.say(f"The market, by {name}:", f"大盘（以 {name} 为准）：")
    for price in shown[:limit]:
        reply.price(price)
    reply.more(len(shown) - limit)
    if shown[1:] and asked.want in (Want.CHANGE, Want.MOVE) and not (is_list and asked.tone):
        _write_best_and_worst(shown, reply)
    missing = [shown_as(t) for t in tickers if t not in {each.ticker for each in priced}]
    if missing and not (is_market and priced):
        names = listed(missing, _MOST_PRICES)
        en, zh = when_in_words(period, reply.now) if period else ("", "")
        reply.say(
            f"No price is stored for {f'{names} {en}'.strip()}.", f"没有 {names} {zh}的价格。"
        )
    for price in shown[:limit] if asked.asks_record else ():
        _write_range(price, selector, reply)
    if asked.asks_extended_hours and any(p.basis != "extended_hours_quote" for p in shown):
        reply.say(
            "No price from outside regular hours is stored, unless it says so above.",
            "除注明者外，均为常规时段的价格。",
        )
    elif len(asked.tickers) == len(shown) == 1:
        _set_value(asked, shown[0], reply)
    return shown[:limit]


def write_moves(asked: NewsQuestion, selector: Selector, reply: Reply) -> None:
    """The change and the news that came with it; and for a why, the market's too."""
    if "results" in asked.subjects and asked.tickers and not asked.period:  # "since earnings"
        for story in selector.results(asked)[:1]:
            asked = asked.but(period=days_since(story.first_at, reply.now))
    prices, asks_why = write_prices(asked, selector, reply), asked.want is Want.MOVE
    for price in prices if asked.tickers or asked.scope is Scope.MARKET else ():
        if asked.tone and not asked.asks_record and _direction(price) is not asked.tone:
            name, zh = shown_as(price.ticker), _WAYS[asked.tone].zh
            way = "up" if asked.tone is Tone.GOOD else "down"
            reply.say(f"By that price, {name} is not {way}.", f"按此价格，{name} 并未{zh}。")
    latest, earlier = max((each.at for each in prices), default=reply.now), None
    period = _with_the_evening_before(asked.period or days_since(latest, reply.now), reply.now)
    if asks_why and not asked.period and len(asked.tickers) == len(prices) == 1:
        earlier = _last_large_move(prices[0], asked.tone, selector, reply.now)
    if not earlier or asked.tone in (None, _direction(prices[0])):
        _write_causes(asked, prices, period, selector, reply)
    if earlier:
        reply.say("Its last large move was earlier:", "最近一次大幅波动：")
        reply.value, reply.is_exact = None, False
        write_moves(asked.but(period=earlier), selector, reply)
        return
    if asks_why and reply.shown:
        reply.say(
            "These came at about the same time; newsd cannot know that they are the cause.",
            "以上新闻与行情时间相近，但不能断定就是原因。",
        )
    about = asked.but(want=Want.STORIES, tone=None, limit=1, period=None, words=())
    if "results" in asked.subjects and asked.tickers and not selector.results(about):
        names = ", ".join(asked.tickers)
        reply.say(f"Found no report of results by {names}.", f"未找到 {names} 的业绩发布。")
    elif asked.subjects and {s.id for s in selector.select(about).stories}.isdisjoint(reply.shown):
        write_stories(about, selector, reply)


def _write_causes(
    asked: NewsQuestion, prices: Sequence[Price], period: Period, selector: Selector, reply: Reply
) -> None:
    asks_why = asked.want is Want.MOVE
    market = NewsQuestion(scope=Scope.MARKET, period=period)
    is_an_index = any(listing_of(t).asset is Asset.INDEX for t in asked.tickers)
    if asked.scope is Scope.MARKET or is_an_index:
        _write_news(market, selector, reply)
        if asks_why and not is_an_index:
            own = NewsQuestion(want=Want.CHANGE, period=asked.period, limit=_MOST_EXPLAINED)
            write_moves(own, selector, reply)
    else:
        movers = [each.ticker for each in prices[: _MOST_EXPLAINED if asks_why else MOST_BESIDE]]
        has_news = _write_news_of_each(asked.tickers or movers, period, selector, reply)
        if asks_why and len(prices) == 1 and (way := _direction(prices[0])):
            write_accounts(prices[0].ticker, way, period, selector, reply)
        if asks_why or asked.with_market:
            write_prices(market.but(period=asked.period), selector, reply)
        if asks_why and (asked.with_market or not has_news or not asked.tickers):
            _write_news(market, selector, reply)


def write_accounts(
    ticker: str, way: Tone, period: Period, selector: Selector, reply: Reply
) -> None:
    """The headlines that speak of the move itself, which often give its reason."""
    found = selector.select(NewsQuestion(tickers=(ticker,), period=period)).stories
    cited = {each.quote for each in reply.citations}
    timely = (i for s in found for i in s.items if period.has(i.published_at) and is_fact(i))
    items = [i for i in timely if i.tickers and speaks_of_a_move(i, way) and i.title not in cited]
    if items:
        reply.say("What the press said of the move:", "媒体对此的说法：")
    for item in items[:MOST_BESIDE]:
        reply.report_of(item)


def _last_large_move(
    price: Price, way: Tone | None, selector: Selector, now: datetime
) -> Period | None:
    """The day of the latest one that way, unless that is the day of the price."""
    closes = [b for b in bars(selector.connection, price.ticker) if b.day < price.at.date()]
    changes = {b.day: (b.close / a.close - 1) * 100 for a, b in pairwise(closes)}
    changes[price.at.date()] = price.change_pct
    large = (d for d, x in changes.items() if abs(x) >= _LARGE_MOVE and _SIGNS[way] * x >= 0)
    if not (now - _LATELY).date() <= (day := max(large, default=date.min)) < price.at.date():
        return None
    since = datetime.combine(day, time.min, now.tzinfo)
    return Period(since=since, until=since + timedelta(days=1))


def _priced_period(
    asked: NewsQuestion, tickers: Sequence[str], selector: Selector, reply: Reply
) -> Period | None:
    """As much of it as closes are stored for. None means the latest price."""
    period = None if asked.asks_record or asked.asks_extended_hours else asked.period
    if (
        not period
        or period.first_day >= reply.now.date()
        or period.until - period.since <= _LEAST_PERIOD
    ):
        return None
    days = (bar.day for ticker in tickers for bar in bars(selector.connection, ticker)[:1])
    if period.first_day <= (first := min(days, default=date.min)) < period.last_day:
        reply.is_exact = False
        reply.say(f"Prices are stored only from {first}.", f"价格记录始于 {first}。")
        since = datetime.combine(first + timedelta(days=1), time.min, reply.now.tzinfo)
        return Period(since=since, until=period.until)
    return period


def _set_value(asked: NewsQuestion, price: Price, reply: Reply) -> None:
    """Unless the price is not quite the one that was asked for."""
    if asked.asks_close and not price.period and _is_still_trading(price):
        reply.say("It has not closed yet. Its last close is as above.", "尚未收盘，前收盘价见上。")
    elif reply.is_exact and asked.want is Want.PRICE:
        reply.value = price.period.to_price if price.period else price.price, price.currency
    elif reply.is_exact and asked.want in (Want.CHANGE, Want.MOVE):
        reply.value = _change(price), "%"


def _is_still_trading(price: Price) -> bool:
    return price.is_fresh and session_of(price.ticker, price.at) is not MarketSession.CLOSED


def _write_portfolio(
    prices: Sequence[Price], period: Period | None, selector: Selector, reply: Reply
) -> None:
    portfolio, when = selector.portfolio, _when(period, reply.now)
    change, percent, lacking = portfolio.day_change, portfolio.day_change_pct, portfolio.left_out
    if period:
        gains = {
            p.ticker: value / p.price * (p.period.to_price - p.period.from_close)
            for p in prices
            if p.period and (value := portfolio.values.get(p.ticker))
        }
        change, lacking = sum(gains.values()), [t for t in selector.held if t not in gains]
        percent = change / (portfolio.total - change) * 100 if gains else None
        when = Text(f"{when.en}, on today's shares", f"{when.zh}（按现有持股）")
    if change is None or percent is None:
        return
    unit, names = portfolio.currency, ", ".join(lacking)
    moved, total = f"{change:+,.0f} {unit} ({percent:+.1f}%)", f"{portfolio.total:,.0f} {unit}"
    en, zh = (f" That leaves out {names}.", f"未计入 {names}。") if names else ("", "")
    reply.say(
        f"Your portfolio is {moved} {when.en}, and is worth {total}.{en}",
        f"你的组合{when.zh} {moved}，市值 {total}。{zh}",
    )


def _write_range(price: Price, selector: Selector, reply: Reply) -> None:
    if history := bars(selector.connection, price.ticker):
        low, *_, high = sorted([*history, history[0]], key=lambda bar: bar.close)
        span = f"{low.close:,.2f} ({low.day}) - {high.close:,.2f} ({high.day})"
        above, below = (f"{price.price / bar.close - 1:+.1%}" for bar in (low, high))
        reply.say(
            f"{price.ticker} has closed at {span}; closes are stored only since {history[0].day}. "
            f"It is {above} from that low, and {below} from that high.",
            f"{price.ticker} 自 {history[0].day} 起收盘区间为 {span}。"
            f"较低点 {above}，较高点 {below}。",
        )


def _write_best_and_worst(prices: Sequence[Price], reply: Reply) -> None:
    ranked = sorted(prices, key=_change)
    worst, *_, best = (f"{shown_as(each.ticker)} ({_change(each):+.1f}%)" for each in ranked)
    reply.say(f"{best} did best, and {worst} worst.", f"{best} 表现最好，{worst} 最差。")


def _write_ranking(
    asked: NewsQuestion, prices: Sequence[Price], period: Period | None, reply: Reply
) -> list[Price]:
    """Those of a list that went the way that was asked, and as far."""
    least = asked.percent or 0
    that_way = (price for price in prices if asked.tone in (None, _direction(price)))
    fitting = [price for price in that_way if abs(_change(price)) >= least]
    who = who_in_words(asked if asked.names_whom else asked.but(scope=Scope.WATCHED))
    when = _when(period, reply.now)
    if prices and (asked.tone or least):
        way, count = _WAYS[asked.tone], len(fitting)
        en, zh = (f" by {least:g}% or more", f" {least:g}% 以上") if least else ("", "")
        reply.say(
            f"In {who.en}, {count} of {len(prices)} {way.en}{en} {when.en}"
            + (", the most first:" if fitting else "."),
            f"{who.zh}，{when.zh}：{len(prices)} 只中有 {count} 只{way.zh}{zh}。",
        )
        reply.kind = AnswerKind.TEXT
        if not fitting:
            reply.say("The nearest:", "最接近的：")
            return [max(prices, key=lambda price: _SIGNS[asked.tone] * _change(price))]
    elif prices:
        reply.say(
            f"Prices for {who.en} {when.en}, the largest move first:",
            f"{who.zh}，{when.zh}的价格，按涨跌幅排序：",
        )
    return fitting


def _when(period: Period | None, now: datetime) -> Text:
    return when_in_words(period, now) if period else Text("on the day", "最近交易日")


def _write_news_of_each(
    tickers: Sequence[str], period: Period, selector: Selector, reply: Reply
) -> bool:
    """Whether each had any."""
    about = NewsQuestion(period=period)
    if not tickers[1:]:
        return all(_write_news(about.but(tickers=(t,)), selector, reply) for t in tickers)
    news = {t: _news(about.but(tickers=(t,)), selector) for t in tickers}
    en, zh = when_in_words(period, reply.now)
    if best := {each[0].id: each[0] for each in news.values() if each}:
        reply.say(f"The main news on each, {en}:", f"{zh}，各自的主要新闻：")
        write_list(about, list(best.values()), len(best), selector, reply)
    if silent := ", ".join(ticker for ticker in tickers if not news[ticker]):
        reply.say(f"Found no news of note on {silent} {en}.", f"{zh}，未找到 {silent} 的重要新闻。")
    return not silent


def _write_news(about: NewsQuestion, selector: Selector, reply: Reply) -> bool:
    """Whether there was any of note. If not, it shows what little there was."""
    if news := _news(about, selector):
        of_note = about.but(min_urgency=Urgency.DIGEST)
        write_found(of_note, Selection(news), MOST_BESIDE, selector, reply)
    else:
        who, when = who_in_words(about), when_in_words(about.period, reply.now)
        reply.say(
            f"Found no news of note on {who.en} {when.en}.",
            f"{when.zh}，未找到{who.zh}的重要新闻。",
        )
        found = selector.select(about).stories
        if lesser := [story for story in found if is_report(story.lead)][:2]:
            reply.say("Lesser reports:", "次要报道：")
            write_list(about, lesser, 2, selector, reply)
    return bool(news)


def _news(about: NewsQuestion, selector: Selector) -> list[Story]:
    """Those of note, other than commentary and a bare report of a company's move."""
    found = selector.select(about.but(min_urgency=Urgency.DIGEST)).stories
    told = (s for s in found if any(is_fact(item) and not item.facts.move for item in s.items))
    return list(told) if about.tickers else found


def _with_the_evening_before(period: Period, now: datetime) -> Period:
    """An evening's results move the price on the next day of trading."""
    since = session_before(period.first_day).closes.astimezone(now.tzinfo)
    return Period(since=min(since, period.since), until=min(period.until, now))


def _change(price: Price) -> float:
    return (price.period or price).change_pct


def _direction(price: Price) -> Tone | None:
    return None if not _change(price) else Tone.GOOD if _change(price) > 0 else Tone.BAD
