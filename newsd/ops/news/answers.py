"""Answers a question about the news, and always says what it took the question to be."""

from collections.abc import Callable
from datetime import datetime, timedelta

from newsd.ops.news.calendar_answers import write_calendar, write_dates
from newsd.ops.news.price_answers import MARKET_GAUGES, write_moves, write_prices
from newsd.ops.news.selection import Selector
from newsd.ops.news.story_answers import write_reasons, write_stories
from newsd.ops.news.wording import Reply, quoted
from newsd.ops.status import status_of
from newsd.research.ask.answer import AnswerKind
from newsd.research.news.question import NewsQuestion, Scope, Want
from newsd.store import sources
from newsd.watchlist.assets import shown_as
from newsd.watchlist.rules import current_rules

_STALE_AFTER = timedelta(hours=1)
_MOST_WARNINGS = 3


def write_answer(asked: NewsQuestion, selector: Selector, reply: Reply) -> None:
    asked = _with_caveats(asked, selector, reply)
    _WRITERS[asked.want](asked, selector, reply)
    if asked.want in (Want.STORIES, Want.MOVE, Want.REASON):
        _warn_if_stale(asked, selector, reply)


def _with_caveats(asked: NewsQuestion, selector: Selector, reply: Reply) -> NewsQuestion:
    """Say what of the question cannot be answered, and return the rest."""
    if asked.asks_advice:
        reply.say("newsd gives no advice or forecasts.", "newsd 不提供建议或预测。")
    if asked.scope is Scope.HELD and not selector.held:
        reply.say(
            "No holdings are recorded, so this is for your watchlist.",
            "没有持仓记录，以下按自选股回答。",
        )
        asked = asked.but(scope=Scope.WATCHED)
    if asked.tickers == MARKET_GAUGES[:1] and asked.tickers[0] not in selector.watched:
        asked = asked.but(tickers=(), scope=Scope.MARKET)
    for ticker in (each for each in asked.tickers if each not in selector.watched):
        name, command = shown_as(ticker), f"newsd watch add {ticker}"
        reply.say(
            f"{name} is not watched, so little is kept on it. To follow it: {command}",
            f"{name} 不在自选股中，相关记录很少。如需关注：{command}",
        )
    if not asked.words or asked.want not in (Want.PRICE, Want.MOVE, Want.CALENDAR):
        return asked
    words, reply.is_exact = quoted(asked.words), False
    reply.say(f"Not understood: {words}.", f"未能理解：{words}。")
    if asked.names_whom or asked.want is Want.CALENDAR:
        return asked.but(words=())
    return asked.but(want=Want.STORIES, tone=None)  # the words may be a company's name


def _stories(asked: NewsQuestion, selector: Selector, reply: Reply) -> None:
    """With the price of a company that is asked after, and the date of results not yet seen."""
    watched = tuple(ticker for ticker in asked.tickers if ticker in selector.watched)
    if asked.with_price and (watched or asked.scope):
        whose = NewsQuestion(tickers=watched, scope=asked.scope, period=asked.period)
        write_prices(whose, selector, reply)
    write_stories(asked, selector, reply)
    if watched and "results" in asked.subjects and not reply.is_exact:
        write_dates(NewsQuestion(tickers=watched), selector, reply)


def _reasons(asked: NewsQuestion, selector: Selector, reply: Reply) -> None:
    """For a move that did not alert, the price and the rule; and then the stories."""
    if asked.was_not_told and asked.tone and asked.tickers:
        write_prices(NewsQuestion(tickers=asked.tickers, period=asked.period), selector, reply)
        moves = selector.context.settings.moves
        rules = current_rules(selector.connection, selector.context.rules)
        for ticker in asked.tickers:
            if not moves.enabled:
                reply.say("The price watch is off.", "价格监控已关闭。")
            elif least := rules.of(ticker).move_percent or moves.percent:
                reply.say(
                    f"A move of {ticker} alerts from {least:g}%.",
                    f"{ticker} 涨跌达 {least:g}% 才提醒。",
                )
            else:
                reply.say(
                    f"A move of {ticker} alerts only if it is several times its usual range.",
                    f"{ticker} 的涨跌达到平时波幅的数倍才提醒。",
                )
    write_reasons(asked.but(tone=None), selector, reply)


def _settings(asked: NewsQuestion, selector: Selector, reply: Reply) -> None:
    reply.kind = AnswerKind.TEXT
    reply.say(
        "Nothing has changed. Quiet hours, digests and destinations are set in the config file, as "
        'in quiet_hours = "22:00-07:00" under [alerts]. To see the rules in force: '
        "newsd tickers list, newsd topics list and newsd alerts snooze. "
        "To see or change the watchlist: newsd watch list, add and remove.",
        "未做任何更改。免打扰时段、摘要和推送渠道在配置文件中设置，例如 [alerts] 下的 "
        'quiet_hours = "22:00-07:00"。查看现有规则：'
        "newsd tickers list、newsd topics list、newsd alerts snooze。自选股：newsd watch。",
    )


def _health(asked: NewsQuestion, selector: Selector, reply: Reply) -> None:
    status, reply.kind = status_of(selector.connection, selector.context), AnswerKind.TEXT
    if status.healthy:
        reply.say("newsd is running, and reports no problem.", "newsd 正在运行，没有问题。")
    else:
        reply.say("newsd is stopped or has a problem.", "newsd 未在运行，或出现问题。")
    if read_at := _last_read_at(selector):
        at = reply.time_of(read_at)
        reply.say(f"A source was last read at {at}.", f"最近一次读取新闻源：{at}。")
    reply.lines += status.warnings[:_MOST_WARNINGS]
    if more := len(status.warnings[_MOST_WARNINGS:]):
        reply.say(f"Warnings not shown: {more}.", f"另有 {more} 条警告。")
    reply.say("For more: newsd status", "详情：newsd status")


def _warn_if_stale(asked: NewsQuestion, selector: Selector, reply: Reply) -> None:
    """Silence must mean no news, so it says when newsd was not reading."""
    read_at, end = _last_read_at(selector), asked.period.until if asked.period else reply.now
    if read_at and min(end, reply.now) - read_at > _STALE_AFTER:
        at = reply.time_of(read_at)
        reply.say(
            f"No source has been read since {at}. Is newsd running?",
            f"自 {at} 起未再读取新闻源，请确认 newsd 是否在运行。",
        )
    elif not read_at and not reply.citations:
        reply.say(
            "No source has been read yet. Fetch some news with: newsd run --once",
            "尚未读取任何新闻源。请运行：newsd run --once",
        )


def _last_read_at(selector: Selector) -> datetime | None:
    times = (state.last_ok_at for state in sources.states(selector.connection).values())
    return max(filter(None, times), default=None)


_WRITERS: dict[Want, Callable[[NewsQuestion, Selector, Reply], object]] = {
    Want.STORIES: _stories,
    Want.PRICE: write_prices,
    Want.MOVE: write_moves,
    Want.CALENDAR: write_calendar,
    Want.REASON: _reasons,
    Want.SETTINGS: _settings,
    Want.HEALTH: _health,
}
