"""Answers about who reports results, and when."""

from datetime import timedelta

from newsd.ops.lookups import MAX_RESULTS, EarningsRequest, find_earnings
from newsd.ops.news.selection import Selector
from newsd.ops.news.story_answers import MOST_BESIDE, write_list, write_stories
from newsd.ops.news.wording import Reply, when_in_words, who_in_words
from newsd.research.ask.answer import Text
from newsd.research.news.question import NewsQuestion, Scope, Want


def write_calendar(asked: NewsQuestion, selector: Selector, reply: Reply) -> None:
    now, period = reply.now, asked.period
    if set(asked.subjects) - {"results"} or asked.scope is Scope.MARKET:
        reply.say(
            "newsd knows no date for that: its calendar has only the dates of companies' results.",
            "newsd 不知道该日期：日历只有公司的财报日期。",
        )
        write_stories(asked.but(want=Want.STORIES, period=None, order="newest"), selector, reply)
        return
    asked = asked if asked.names_whom else asked.but(scope=Scope.WATCHED)
    undated = write_dates(asked, selector, reply)
    if undated or (period and period.since < now):
        past = asked.but(tickers=undated, period=None) if undated else asked
        if reported := selector.results(past):
            reply.say("Already reported:", "已发布：")
            write_list(NewsQuestion(), reported, 2 * MOST_BESIDE, selector, reply)


def write_dates(asked: NewsQuestion, selector: Selector, reply: Reply) -> tuple[str, ...]:
    """Returns the companies that it names and that have no date."""
    tickers, period = selector.tickers_of(asked), asked.period
    request = EarningsRequest.model_construct(tickers=tuple(tickers), limit=len(tickers))
    found = find_earnings(selector.connection, selector.context, request)
    if not found.is_loaded:
        reply.say(
            "No earnings calendar has been read yet. Run: newsd earnings --refresh",
            "尚未读取财报日历。请运行：newsd earnings --refresh",
        )
        return asked.tickers
    due = [e for e in found.reports if not period or period.first_day <= e.day <= period.last_day]
    ahead = Text(f"in the next {found.days_ahead} days", f"未来 {found.days_ahead} 天")
    who, (en, zh) = who_in_words(asked), when_in_words(period, reply.now) if period else ahead
    if due:
        reply.say(f"Results due for {who.en} {en}:", f"{who.zh}，{zh}的财报：")
    else:
        reply.say(
            f"No results are known to be due for {who.en} {en}.", f"{who.zh}，{zh}没有已知的财报。"
        )
    for report in due[:MAX_RESULTS]:
        reply.report(report)
    reply.more(len(due) - MAX_RESULTS)
    if period and period.until > reply.now + timedelta(days=found.days_ahead):
        reply.say(f"The calendar has only what is due {ahead.en}.", f"日历只涵盖{ahead.zh}。")
    if others := [e for e in found.reports if e not in due and (asked.tickers or not due)]:
        reply.say("The next:", "下一次：")
        for report in others[: len(asked.tickers) or 1]:
            reply.report(report)
    undated = tuple(t for t in asked.tickers if t not in {e.ticker for e in found.reports})
    if found.reports and (names := ", ".join(undated)):
        reply.say(
            f"No date is known for {names} {ahead.en}.", f"{ahead.zh}没有 {names} 的财报日期。"
        )
    return undated
