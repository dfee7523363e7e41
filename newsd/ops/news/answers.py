"""Answers a question about the news, and always says what it took the question to be."""

from collections.abc import Callable, Sequence
from datetime import timedelta

from newsd.core.market import MarketSession
from newsd.market.listings import Asset, listing_of
from newsd.market.sessions import session_of
from newsd.ops.earnings import next_reports
from newsd.ops.news import alert_answers
from newsd.ops.news.calendar_answers import write_calendar, write_dates
from newsd.ops.news.price_answers import MARKET_GAUGES, write_moves, write_prices
from newsd.ops.news.relevance import names_of, stems
from newsd.ops.news.selection import Selector
from newsd.ops.news.story_answers import (
    MOST_BESIDE,
    MOST_SHOWN,
    write_list,
    write_stories,
    write_tally,
)
from newsd.ops.news.wording import NO_FILINGS, Reply, quoted, when_in_words
from newsd.research.news.question import OF_PRICES, NewsQuestion, Scope, Want, lexicon, subjects
from newsd.store.stories import earliest_at
from newsd.stories.tone import Tone, tone_of
from newsd.watchlist.assets import shown_as

_STALE_AFTER = timedelta(hours=1)
_SOON = timedelta(days=7)
_OF_TWO = {"deals", "bids", "contracts", "legal"}
_OF_NEWSD = (Want.RULES, Want.SETTINGS, Want.HEALTH, Want.HELP)


def write_answer(asked: NewsQuestion, selector: Selector, reply: Reply) -> None:
    """If it is unsure what is wanted, it says so, and gives an overview after its best guess."""
    if asked.is_unsure:
        reply.is_exact = False
        reply.say(
            "newsd is not sure what you meant, so here is what may bear on it.",
            "newsd 不确定你的意思，以下是可能相关的内容。",
        )
    said, asked = (*asked.words, *asked.hints), _with_caveats(asked, selector, reply)
    is_of_nothing = asked.want is Want.DETAIL and not asked.only
    write = _overview if is_of_nothing else _WRITERS.get(asked.want, _overview)
    write(asked, selector, reply)
    if asked.is_unsure and write not in (_overview, _advice):
        _overview(_bare(asked).but(limit=MOST_BESIDE), selector, reply)
    if asked.want not in (*_OF_NEWSD, Want.ADVICE, Want.REASON) and not asked.lacks:
        _note_unused(said, asked, selector, reply)
    if asked.want not in (*_OF_NEWSD, Want.PRICE, Want.CALENDAR):
        _warn_if_stale(asked, selector, reply)


def _note_unused(
    words: Sequence[str], asked: NewsQuestion, selector: Selector, reply: Reply
) -> None:
    """Open with those of the question's words that played no part, as one may be its point."""
    used = set(stems(" ".join(reply.lines)))
    if not (unused := [word for word in dict.fromkeys(words) if not used.issuperset(stems(word))]):
        return
    said, searches = quoted(unused), (_bare(asked).but(words=(word,)) for word in unused)
    if asked.want is Want.STORIES and not any(selector.select(x).stories for x in searches):
        reply.say(f"Found no story that mentions {said}.", f"未找到提及{said}的新闻。")
    else:
        reply.say(f"Nothing below mentions {said}.", f"以下内容均未提及{said}。")
    reply.lines.insert(1 if reply.found_none else 0, reply.lines.pop())


def _with_caveats(asked: NewsQuestion, selector: Selector, reply: Reply) -> NewsQuestion:
    """Say who is meant and what of the question cannot be answered, and return the rest."""
    scope, asked = asked.scope, selector.resolved(asked)
    if scope in (Scope.LARGEST, Scope.SMALLEST) and (names := ", ".join(asked.tickers)):
        zh = "最大" if scope is Scope.LARGEST else "最小"
        reply.say(f"Your {scope} by value: {names}.", f"你市值{zh}的持仓：{names}。")
    if asked.scope is Scope.HELD and not selector.held:
        reply.say(
            "No holdings are recorded, so this is for your watchlist.",
            "没有持仓记录，以下按自选股回答。",
        )
        asked = asked.but(scope=Scope.WATCHED)
    if asked.sectors and not selector.tickers_of(asked):
        reply.say("You have no company of that sector.", "你没有该板块的公司。")
    _note_what_is_lacking(asked, selector, reply)
    unwatched = [each for each in asked.tickers if each not in selector.watched]
    for ticker in (each for each in unwatched if each not in MARKET_GAUGES):
        name, command = shown_as(ticker), f"newsd watch add {ticker}"
        reply.say(
            f"{name} is not watched, so no price and little news is kept. To follow it: {command}",
            f"{name} 不在自选股中，没有价格，新闻也很少。如需关注：{command}",
        )
    indices = [t for t in unwatched if listing_of(t).asset is Asset.INDEX or t in MARKET_GAUGES]
    if indices:
        others = tuple(each for each in asked.tickers if each not in indices)
        asked = asked.but(tickers=others, with_market=True, scope=None if others else Scope.MARKET)
    if asked.want not in (*OF_PRICES, Want.CALENDAR, Want.OVERVIEW):
        return asked
    is_of_no_company = not asked.tickers and asked.want is not Want.CALENDAR
    if is_of_no_company and asked.is_of_the_market and asked.scope is not Scope.HELD:
        return asked.but(want=Want.STORIES, tone=None, scope=None)  # "Why is oil up?"
    if not asked.words or asked.want is Want.OVERVIEW:
        return asked
    if asked.names_whom or asked.want is Want.CALENDAR:
        return asked.but(words=())
    words, reply.is_exact = quoted(asked.words), False
    reply.say(f"newsd knows no company called {words}.", f"newsd 不认识名为{words}的公司。")
    return asked.but(want=Want.STORIES, tone=None)


def _note_what_is_lacking(asked: NewsQuestion, selector: Selector, reply: Reply) -> None:
    """What newsd does not hold, or not yet, such as the close of a market that is open."""
    for name in asked.lacks:
        reply.is_exact = False
        reply.say(*lexicon()["lacks"][name]["text"])
    is_filed = any(subjects()[name].is_filed for name in asked.subjects)
    if is_filed and not selector.reads_filings:
        reply.say(*NO_FILINGS)
    is_open = session_of(MARKET_GAUGES[-1], reply.now) is MarketSession.REGULAR
    is_of_today = bool(asked.period and asked.period.first_day == reply.now.date())
    is_of_the_day = not asked.tickers and (is_of_today or (asked.asks_close and not asked.period))
    if asked.asks_extended_hours and asked.want is not Want.CALENDAR:
        en, zh = ("open", "正在交易") if is_open else ("closed", "已休市")
        reply.say(f"The US market is {en} now.", f"美股{zh}。")
    elif is_open and is_of_the_day and asked.want in (*OF_PRICES, Want.OVERVIEW):
        reply.say("The US market is still open, so prices may yet change.", "美股尚未收盘。")


def _overview(asked: NewsQuestion, selector: Selector, reply: Reply) -> None:
    """The price, the best stories and the next report."""
    if asked.subjects or asked.words:
        _stories(asked, selector, reply)
        return
    watched = tuple(ticker for ticker in asked.tickers if ticker in selector.watched)
    whose = _bare(asked).but(tickers=watched, period=asked.period, limit=MOST_BESIDE)
    if (watched or not asked.tickers) and not reply.priced:
        write_prices(whose, selector, reply)
    if not reply.shown:
        limit = asked.limit or (5 if watched else MOST_SHOWN)
        write_stories(asked.but(limit=limit), selector, reply)
    tickers = [] if asked.scope is Scope.MARKET or reply.is_dated else selector.tickers_of(whose)
    if tickers:
        coming = next_reports(selector.connection, selector.context, tickers)
        soon = [each for each in coming if each.day <= (reply.now + _SOON).date()]
        for report in (coming if watched else [] if asked.tickers else soon)[:MOST_BESIDE]:
            reply.report(report)


def _stories(asked: NewsQuestion, selector: Selector, reply: Reply) -> None:
    """With the price of a subject that has one, and the date of results that are not yet out."""
    if assets := tuple(filter(None, (subjects()[name].asset for name in asked.subjects))):
        write_prices(NewsQuestion(tickers=assets, period=asked.period), selector, reply)
    if asked.needs_all and asked.tickers[1:] and _OF_TWO & {*asked.subjects}:
        own, other = sorted(asked.tickers, key=lambda ticker: ticker not in selector.watched)[:2]
        asked = asked.but(tickers=(own,), words=(names_of(other)[0],))  # one story must have both
    is_of_results = asked.subjects == ("results",) and not (asked.words or asked.skip)
    if is_of_results and asked.tickers:
        _results(asked, selector, reply)
    elif is_of_results and (reported := selector.results(asked)):
        en, zh = when_in_words(asked.period, reply.now)
        reply.say(f"Results reported {en}:", f"{zh}已发布的业绩：")
        if asked.tone:
            way = [story for story in reported if tone_of(story) is asked.tone]
            names = ", ".join(ticker for story in way for ticker in story.tickers[:1])
            reply.say(
                f"Reading as {asked.tone}: {names or 'none'}.",
                f"{'偏利好' if asked.tone is Tone.GOOD else '偏利空'}的：{names or '无'}。",
            )
            reported = [*way, *(story for story in reported if story not in way)]
        write_list(NewsQuestion(), reported, 2 * MOST_SHOWN, selector, reply)
    else:
        write_stories(asked, selector, reply)
        is_of_mine = asked.is_of_the_market and asked.scope in (Scope.HELD, Scope.WATCHED)
        if is_of_mine and reply.is_exact and not reply.shown[MOST_BESIDE:]:
            general = asked.but(scope=None, skip=tuple(reply.shown), limit=MOST_BESIDE)
            if selector.select(general).stories:  # the Fed bears on holdings that it does not name
                write_stories(general, selector, reply)


def _results(asked: NewsQuestion, selector: Selector, reply: Reply) -> None:
    for ticker in asked.tickers:
        each = asked.but(tickers=(ticker,), tone=None, limit=MOST_BESIDE)
        if reported := selector.results(each.but(period=None)):
            reply.say(f"The last results of {ticker}:", f"{ticker} 最近一次业绩：")
            reply.story(selector.described(reported[0]))
            for item in selector.with_figures(reported[0])[:MOST_BESIDE]:
                reply.report_of(item)
            continue
        reply.is_exact = False
        reply.say(f"Found no report of results by {ticker}.", f"未找到 {ticker} 的业绩发布。")
        if ticker in selector.watched:
            write_dates(NewsQuestion(tickers=(ticker,)), selector, reply)
        if selector.select(each).stories:
            write_stories(each, selector, reply)


def _tally(asked: NewsQuestion, selector: Selector, reply: Reply) -> None:
    """Companies that are compared have their prices too."""
    if asked.tickers[1:]:
        write_prices(_bare(asked).but(want=Want.CHANGE, period=asked.period), selector, reply)
    write_tally(asked, selector, reply)


def _advice(asked: NewsQuestion, selector: Selector, reply: Reply) -> None:
    reply.say(
        "newsd gives no advice or forecasts. Here is what it knows.",
        "newsd 不提供建议或预测。以下是已知的情况。",
    )
    about = asked.subjects if asked.is_of_the_market else ()
    _overview(_bare(asked).but(subjects=about, limit=MOST_BESIDE), selector, reply)


def _remind(asked: NewsQuestion, selector: Selector, reply: Reply) -> None:
    reply.say(
        "newsd sets no reminders, so nothing has changed. It alerts when the results come out.",
        "newsd 不支持预约提醒，未做任何更改。业绩发布时会提醒你。",
    )
    write_dates(_bare(asked), selector, reply)


def _bare(asked: NewsQuestion) -> NewsQuestion:
    """Only whom it is about."""
    who = {"tickers", "besides", "scope", "sectors", "groups"}
    return NewsQuestion(**asked.model_dump(include=who))


def _warn_if_stale(asked: NewsQuestion, selector: Selector, reply: Reply) -> None:
    """Silence must mean no news, so it says when newsd was not reading."""
    read_at = alert_answers.last_read_at(selector)
    end = asked.period.until if asked.period else reply.now
    began = earliest_at(selector.connection)
    if began and asked.period and began - asked.period.since > _SOON:
        day = f"{began.astimezone(reply.now.tzinfo):%Y-%m-%d}"
        reply.say(f"News is stored only from {day}.", f"新闻记录始于 {day}。")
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


_WRITERS: dict[Want, Callable[[NewsQuestion, Selector, Reply], object]] = {
    Want.STORIES: _stories,
    Want.TALLY: _tally,
    Want.PRICE: write_prices,
    Want.CHANGE: write_moves,
    Want.MOVE: write_moves,
    Want.CALENDAR: write_calendar,
    Want.ADVICE: _advice,
    Want.REMIND: _remind,
    Want.DETAIL: alert_answers.write_detail,
    **dict.fromkeys((Want.ALERTS, Want.REASON, Want.REPEAT), alert_answers.write_alerts),
    Want.NOT_TOLD: alert_answers.write_not_told,
    Want.RULES: alert_answers.write_rules,
    Want.SETTINGS: alert_answers.write_settings,
    Want.HEALTH: alert_answers.write_health,
    Want.HELP: alert_answers.write_help,
}
