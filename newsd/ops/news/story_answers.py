"""Answers that are lists of stories."""

from collections.abc import Sequence
from datetime import timedelta

from newsd.core.item import Item
from newsd.core.story import Story
from newsd.ops.news.relevance import answering, is_report
from newsd.ops.news.selection import Selection, Selector, wider
from newsd.ops.news.wording import Reply, stories_in_words, tally_in_words, when_in_words
from newsd.research.ask.answer import joined
from newsd.research.news.periods import Period, days_since
from newsd.research.news.question import NewsQuestion, Scope
from newsd.stories.tone import Tone, tone_of

MOST_BESIDE = 3
"""Stories shown beside a price, or in place of what was asked for."""
MOST_SHOWN = 8
_MOST_TALLIED = 20
_USUAL_PERIOD = timedelta(days=7)
_BALANCES = {1: ("good", "偏利好"), 0: ("even", "好坏相当"), -1: ("bad", "偏利空")}
_ORDERS = {
    "weight": (", the weightiest first", "，按重要性排序"),
    "newest": (", the latest first", "，最新的在前"),
    "oldest": (", the main ones in order", "，主要事件按时间排序"),
}


def write_stories(asked: NewsQuestion, selector: Selector, reply: Reply) -> None:
    """Each company's apart, if it names several."""
    if 1 < len(asked.tickers) <= _MOST_TALLIED:
        for ticker in asked.tickers:
            each = asked.but(tickers=(ticker,), limit=asked.limit or MOST_BESIDE, asks_count=False)
            write_stories(each, selector, reply)
        return
    dropped = [] if asked.skip else selector.dropped(asked)[:MOST_BESIDE]
    used, found = best_fit(asked, selector, reply, has_others=bool(dropped))
    is_as_asked, is_narrow = used.but(period=asked.period) == asked, asked.subjects or asked.words
    has_none = not (found.stories and is_as_asked)
    is_kept = (used.subjects, used.needs_all) == (asked.subjects, asked.needs_all)
    is_in_its_words = bool(used.words) and used.words == asked.own_words
    is_on_it = found.stories and (is_in_its_words or (is_kept and (used.words or not asked.words)))
    reply.found_none = bool(is_narrow and not (is_on_it or dropped))
    if asked.found_none:
        reply.say("So there is no more to tell of it.", "因此没有更多信息。")
        return
    if asked.asks_count and found.is_whole and is_as_asked:
        reply.value = len(found.stories), None
    if dropped and has_none:
        _write_dropped(dropped, reply)
    elif found.stories:
        if reply.found_none:
            reply.say("What follows is other news.", "以下是其他新闻。")
        elif is_narrow and not _has_a_report(used, found):
            reply.say("Found no report of that, only commentary.", "未找到相关报道，只有评论。")
        limit = asked.limit or (MOST_SHOWN if is_as_asked else MOST_BESIDE)
        write_found(used, found, limit, selector, reply)
        if dropped and not found.stories[MOST_BESIDE:]:
            _write_dropped(dropped, reply)
    elif asked.period:
        earlier = Period(since=asked.period.since - 4 * _USUAL_PERIOD, until=asked.period.since)
        used = asked.but(period=earlier, order="newest", words=())
        if stories := selector.select(used).stories:
            reply.say("The latest before that:", "此前最近的：")
            write_list(used, stories[:2], 2, selector, reply)


def _write_dropped(items: Sequence[Item], reply: Reply) -> None:
    reply.say("Read, but tied to nothing that you watch:", "已读到，但与你的自选股无关：")
    for item in items:
        reply.report_of(item)


def write_found(
    asked: NewsQuestion, found: Selection, limit: int, selector: Selector, reply: Reply
) -> None:
    """Under a heading that says who, when and what."""
    en, zh = stories_in_words(asked, len(found.stories), reply.now, at_least=not found.is_whole)
    if asked.skip:
        en, zh = f"{en}, besides the {len(asked.skip)} shown", f"{zh}（不含已显示的）"
    order = _ORDERS[asked.order] if found.stories[limit:] or asked.order == "oldest" else ("", "")
    reply.say(f"{en}{order[0]}:", f"{zh}{order[1]}：")
    stories = found.stories
    if asked.order == "oldest":
        stories[:limit] = sorted(stories[:limit], key=lambda story: story.first_at)
    write_list(asked, stories, limit, selector, reply)


def write_list(
    asked: NewsQuestion, stories: Sequence[Story], limit: int, selector: Selector, reply: Reply
) -> None:
    for story in stories[:limit]:
        if item := answering(story, asked):
            reply.report_of(item)
            reply.shown.append(story.id)
        else:
            reply.story(selector.described(story))
    reply.more(len(stories) - limit)


def write_tally(asked: NewsQuestion, selector: Selector, reply: Reply) -> None:
    """How much news each company had and how it read, and then the best of each kind."""
    asked = asked.but(period=asked.period or _recently(reply), limit=MOST_BESIDE)
    tickers = [] if asked.scope is Scope.MARKET else selector.tickers_of(asked)
    own = {t: selector.select(asked.but(tickers=(t,), tone=None)).stories for t in tickers}
    tones = {ticker: list(map(tone_of, stories)) for ticker, stories in own.items() if stories}
    counts = {t: each.count(asked.tone) if asked.tone else len(each) for t, each in tones.items()}
    order = sorted(counts, key=lambda ticker: -counts[ticker])
    when = when_in_words(asked.period, reply.now)
    if order:
        en, zh = joined((tally_in_words(t, tones[t]) for t in order[:_MOST_TALLIED]), ", ", "、")
        most = f"the most {asked.tone} news first" if asked.tone else "the most first"
        reply.say(f"Stories {when.en}, {most}: {en}.", f"{when.zh}，按公司（由多到少）：{zh}。")
    if silent := ", ".join([ticker for ticker in tickers if not own[ticker]][:_MOST_TALLIED]):
        reply.say(f"None on {silent} {when.en}.", f"{when.zh}，{silent} 没有新闻。")
    elif tickers[1:] and not asked.tickers:
        reply.say("Each had some news.", "每家公司都有新闻。")
    if asked.tone or not asked.tickers:
        write_stories(asked.but(tickers=tuple(order[:1])) if asked.tone else asked, selector, reply)
        return
    if order[1:]:
        balance = {t: tones[t].count(Tone.GOOD) - tones[t].count(Tone.BAD) for t in order}
        best = " = ".join(t for t in order if balance[t] == max(balance.values()))
        reply.say(f"The most good news, less the bad: {best}.", f"利好减去利空后最多的：{best}。")
    for ticker in order:
        good, bad = map(tones[ticker].count, Tone)
        en, zh = _BALANCES[(good > bad) - (good < bad)]
        reply.say(f"On balance, the news on {ticker} reads as {en}.", f"{ticker} 的新闻总体{zh}。")
        for tone in Tone:
            each = asked.but(tickers=(ticker,), tone=tone)
            if (found := selector.select(each)).stories:
                write_found(each, found, 2 if tickers[1:] else MOST_BESIDE, selector, reply)


def best_fit(
    asked: NewsQuestion, selector: Selector, reply: Reply, *, has_others: bool = False
) -> tuple[NewsQuestion, Selection]:
    """The narrowest form of the question that has stories. It says what had none."""
    for attempt in (asked, *wider(asked)):
        used, found = _within_period(attempt, selector, reply)
        if found.stories:
            break
    is_exact = attempt is asked and bool(found.stories)
    reply.is_exact &= is_exact
    if not is_exact and (asked.names_whom or not has_others):
        en, zh = stories_in_words(asked, 0, reply.now, at_least=False)
        reply.say(f"{en}.", f"{zh}。")
    return used, found


def _within_period(
    asked: NewsQuestion, selector: Selector, reply: Reply
) -> tuple[NewsQuestion, Selection]:
    """With no period named, the last week; or for a subject a month; or failing that, all time."""
    if not asked.period:
        recent = asked.but(period=_recently(reply, 4 if asked.subjects or asked.words else 1))
        if _has_a_report(recent, found := selector.select(recent)):
            return recent, found
    return asked, selector.select(asked)


def _has_a_report(asked: NewsQuestion, found: Selection) -> bool:
    return any(is_report(answering(story, asked) or story.lead) for story in found.stories)


def _recently(reply: Reply, weeks: int = 1) -> Period:
    return days_since(reply.now - weeks * _USUAL_PERIOD, reply.now)
