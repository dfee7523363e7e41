"""Answers about newsd itself: what it sent and why, its rules, and its health."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from newsd.core.signal import REASONS, Signal, UrgencyReason, answers_in
from newsd.core.story import Story
from newsd.core.urgency import Urgency
from newsd.ops.lookups import Reason, WhyRequest, bounded, find_reasons
from newsd.ops.news.calendar_answers import write_dates
from newsd.ops.news.price_answers import write_accounts, write_prices
from newsd.ops.news.relevance import answering, names_of
from newsd.ops.news.selection import Selection, Selector
from newsd.ops.news.story_answers import MOST_BESIDE, MOST_SHOWN, best_fit, write_list
from newsd.ops.news.wording import Reply, listed, stories_in_words, when_in_words
from newsd.ops.status import status_of
from newsd.ops.why import DEGRADED, describe_score, explain
from newsd.research.ask.answer import AnswerKind
from newsd.research.news.periods import Period, days_since
from newsd.research.news.question import NewsQuestion, Want
from newsd.store import sources, stories
from newsd.stories.tone import Tone

_MOST_WARNINGS = 3
_MOST_NAMED = 40
_NOT_BY_ARITHMETIC = (
    UrgencyReason.POLICY_SHOCK,
    UrgencyReason.REMINDER,
    UrgencyReason.COMMENTARY,
    UrgencyReason.TOPIC,
)
_AROUND_A_MOVE = timedelta(hours=8)


def write_alerts(asked: NewsQuestion, selector: Selector, reply: Reply) -> None:
    """The latest first, and each with its reason unless only a list is wanted."""
    if asked.want is Want.REPEAT:
        reply.say(
            "A story alerts once, and again only at a turn or a higher tier. Two reports that "
            "newsd takes for different events each alert.",
            "同一事件只提醒一次，除非出现转折或级别升高。若两篇报道被视为不同事件，则各提醒一次。",
        )
    tier = asked.min_urgency if asked.min_urgency.is_alert else Urgency.ALERT
    asked = asked.but(min_urgency=tier, tone=None, order="weight")
    used, found = best_fit(asked, selector, reply)
    if are_alerts := used.min_urgency.is_alert:
        found.stories.sort(key=lambda story: story.told_at or story.first_at, reverse=True)
    is_as_asked = used.but(period=asked.period, min_urgency=tier) == asked
    if asked.asks_count and found.is_whole and (is_as_asked or not found.stories):
        reply.value = len(found.stories) * are_alerts, None
    is_list = asked.want is Want.ALERTS and are_alerts
    limit = asked.limit or (MOST_SHOWN if is_list or (asked.period and are_alerts) else MOST_BESIDE)
    _write_explained(used, found, limit, selector, reply)


def write_not_told(asked: NewsQuestion, selector: Selector, reply: Reply) -> None:
    """For a move, the price and its rule. Then what did alert, and why the rest did not."""
    if (
        asked.tickers
        and asked.subjects == ("results",)
        and not selector.results(asked.but(period=None))
    ):
        whom = ", ".join(asked.tickers)
        reply.say(
            f"Found no report of results by {whom}, so there was none to alert on.",
            f"未找到 {whom} 的业绩发布，因此没有提醒。",
        )
        write_dates(NewsQuestion(tickers=asked.tickers), selector, reply)
        return
    is_of_a_move = asked.tickers and (asked.tone or asked.percent)
    if is_of_a_move or (asked.tickers and not (asked.subjects or asked.words)):
        write_prices(NewsQuestion(tickers=asked.tickers, period=asked.period), selector, reply)
        for ticker in asked.tickers:
            _write_rules_of(ticker, selector, reply)
    asked = asked.but(tone=None, min_urgency=Urgency.FYI, order="weight")
    if asked.words and not selector.select(asked).stories:
        # A report that the filter dropped has no story, and only `why` knows of it.
        names = [names_of(ticker)[0] for ticker in asked.tickers[:1]]
        for reason in _reasons(" ".join([*names, *asked.words]), selector)[:MOST_BESIDE]:
            reply.reason(reason)
    if not (asked.period or asked.tickers or asked.subjects or asked.words):
        asked = asked.but(period=days_since(reply.now, reply.now))
    used, found = best_fit(asked, selector, reply)
    told = [story for story in found.stories if story.told_at]
    if is_of_a_move and not any(item.facts.move for story in told for item in story.items):
        en, zh = when_in_words(used.period, reply.now)
        reply.say(f"No move alerted {en}.", f"{zh}没有价格异动提醒。")
    if told and (asked.tickers or asked.subjects or asked.words):
        reply.say("newsd did alert on some of it.", "其中一部分已经提醒过。")
        _write_explained(used.but(min_urgency=Urgency.ALERT), Selection(told), 2, selector, reply)
    if untold := [story for story in found.stories if not story.told_at]:
        reply.say("These were seen, and did not alert.", "以下新闻已读到，但未提醒。")
        _write_explained(used, found._replace(stories=untold), MOST_BESIDE, selector, reply)
    reply.say(
        'For another story, run: newsd why "words of its headline"',
        '如是其他新闻，请运行：newsd why "标题中的词"',
    )


def write_detail(asked: NewsQuestion, selector: Selector, reply: Reply) -> None:
    """One story, its other reports, and what became of it."""
    for story in stories.by_ids(selector.connection, asked.only).values():
        found = selector.described(story)
        write_list(asked, [story], 1, selector, reply)
        shown = item.id if (item := answering(story, asked)) else found.source.item_id
        others = [item for item in story.items if item.id != shown]
        reply.say(
            f"First reported {reply.time_of(story.first_at)}. Reports: {len(story.items)}.",
            f"最早报道于 {reply.time_of(story.first_at)}，共 {len(story.items)} 篇。",
        )
        for item in others[: 2 * MOST_BESIDE]:
            reply.report_of(item)
        arrival, outcome = _steps(story, selector)
        if steps := " ".join([*arrival, *outcome]):
            reply.lines.append(steps)
    reply.say("newsd knows no more of it than these say.", "newsd 所知仅限于以上内容。")


def write_rules(asked: NewsQuestion, selector: Selector, reply: Reply) -> None:
    reply.kind, rules = AnswerKind.TEXT, selector.rules
    if not asked.tickers:
        watched = listed(selector.watched, _MOST_NAMED)
        topics = ", ".join(topic.name for topic in rules.topics)
        reply.say(
            f"Watched: {watched or 'nothing'}. Topics: {topics or 'none'}.",
            f"自选股：{watched or '无'}。主题：{topics or '无'}。",
        )
    tickers = asked.tickers or sorted({*rules.tickers, *selector.snoozed})[:_MOST_NAMED]
    if not tickers:
        reply.say(
            "No company is muted or snoozed, or has a rule.", "没有公司被屏蔽、暂停或设有规则。"
        )
    for ticker in (each for each in tickers if each in selector.watched):
        _write_rules_of(ticker, selector, reply)
    if quiet := selector.context.settings.alerts.quiet_hours:
        hours = "-".join(f"{each:%H:%M}" for each in quiet)
        reply.say(f"Quiet hours are {hours}.", f"免打扰时段：{hours}。")
    elif not asked.tickers:
        reply.say("No quiet hours are set under [alerts].", "[alerts] 下未设置免打扰时段。")


def write_settings(asked: NewsQuestion, selector: Selector, reply: Reply) -> None:
    reply.kind, tickers = AnswerKind.TEXT, " ".join(asked.tickers) or "TICKER"
    reply.say(
        "Nothing has changed, as that cannot be set from here. Quiet hours, digests, the time "
        'zone and destinations are in the config file, as in quiet_hours = "22:00-07:00" under '
        f"[alerts]. To stop watching a company: newsd watch remove {tickers}",
        "未做任何更改，此处无法设置。免打扰、摘要、时区和推送渠道见配置文件，例如 [alerts] "
        f'下的 quiet_hours = "22:00-07:00"。如需取消关注：newsd watch remove {tickers}',
    )


def write_help(asked: NewsQuestion, selector: Selector, reply: Reply) -> None:
    reply.say(
        "newsd answers about the news, prices, earnings dates, its own alerts, your portfolio "
        "and filed figures, and nothing else. Try “What did I miss this week?”, “Why is Apple "
        "down?” or “Who reports next week?”.",
        "newsd 只回答有关新闻、股价、财报日期、提醒、持仓和财务数据的问题。"
        "例如“这周我错过了什么？”、“苹果为什么跌？”或“下周谁发财报？”。",
    )


def write_health(asked: NewsQuestion, selector: Selector, reply: Reply) -> None:
    status, reply.kind = status_of(selector.connection, selector.context), AnswerKind.TEXT
    if status.healthy:
        reply.say("newsd is running, and reports no problem.", "newsd 正在运行，没有问题。")
    else:
        reply.say("The daemon is stopped or has a problem.", "后台进程未在运行，或出现问题。")
    if read_at := last_read_at(selector):
        at, names = reply.time_of(read_at), ", ".join(sorted(sources.states(selector.connection)))
        reply.say(
            f"A source was last read at {at}. Sources: {names}.",
            f"最近一次读取新闻源：{at}。新闻源：{names}。",
        )
    reply.lines += status.warnings[:_MOST_WARNINGS]
    if more := len(status.warnings[_MOST_WARNINGS:]):
        reply.say(f"Warnings not shown: {more}.", f"另有 {more} 条警告。")
    write_alerts(NewsQuestion(want=Want.ALERTS, limit=2), selector, reply)
    reply.say("For more: newsd status", "详情：newsd status")


def last_read_at(selector: Selector) -> datetime | None:
    times = (state.last_ok_at for state in sources.states(selector.connection).values())
    return max(filter(None, times), default=None)


def _write_rules_of(ticker: str, selector: Selector, reply: Reply) -> None:
    rule = selector.rules.of(ticker)
    if until := selector.snoozed.get(ticker):
        at = reply.time_of(until)
        reply.say(f"{ticker} is snoozed until {at}.", f"{ticker} 已暂停至 {at}。")
    if rule.min_urgency:
        tier = rule.min_urgency
        reply.say(f"{ticker} interrupts only from {tier}.", f"{ticker} 达到 {tier} 才提醒。")
    if muted := ", ".join(rule.mute_types):
        reply.say(f"Muted for {ticker}: {muted}.", f"{ticker} 已屏蔽：{muted}。")
    if ticker in selector.watched and not (until or rule.min_urgency or muted):
        reply.say(f"{ticker} is watched, and not muted or snoozed.", f"{ticker} 未被屏蔽或暂停。")
    moves = selector.context.settings.moves
    if not moves.enabled:
        reply.say("The price watch is off.", "价格监控已关闭。")
    elif least := rule.move_percent or moves.percent:
        reply.say(
            f"A move of {ticker} alerts from {least:g}%.", f"{ticker} 涨跌达 {least:g}% 才提醒。"
        )
    else:
        reply.say(
            f"A move of {ticker} alerts only if it is several times its usual range.",
            f"{ticker} 的涨跌达到平时波幅的数倍才提醒。",
        )


def _write_explained(
    asked: NewsQuestion, found: Selection, limit: int, selector: Selector, reply: Reply
) -> None:
    """A plain list of alerts has no reasons."""
    if found.stories:
        en, zh = stories_in_words(asked, len(found.stories), reply.now, at_least=not found.is_whole)
        reply.say(f"{en}:", f"{zh}：")
    for story in found.stories[:limit]:
        if not story.told_at and (item := answering(story, asked)):
            reply.report_of(item)
        else:
            reply.story(selector.described(story), as_sent=True)
        if not (asked.want is Want.ALERTS and asked.min_urgency.is_alert):
            reply.lines += _why(story, selector)
        if asked.want is Want.REASON and (report := story.lead.facts.move):
            move, way = report.lead, Tone.BAD if report.lead.is_fall else Tone.GOOD
            around = Period(since=move.at - _AROUND_A_MOVE, until=move.at + _AROUND_A_MOVE)
            write_accounts(move.ticker, way, around, selector, reply)
    reply.more(len(found.stories) - limit)


def _why(story: Story, selector: Selector) -> list[str]:
    """Its score, and what became of it."""
    arrival, outcome = _steps(story, selector)
    if not story.told_at and not story.urgency.is_alert:
        outcome = [*outcome[:1], "It did not interrupt, as it is below ALERT."]
    return [f"  {' '.join(outcome or arrival[-1:])}"] if arrival else []


def _steps(story: Story, selector: Selector) -> tuple[list[str], list[str]]:
    """Those before its score, and the rest, with a person's reason in place of the arithmetic."""
    text = selector.described(story).signal_id or story.id
    for each in explain(selector.connection, selector.context, text, limit=1):
        steps = [bounded(step) for step in each.steps]
        if not each.signal:
            return steps, []
        at = each.steps.index(describe_score(each.signal))
        warning = f" {DEGRADED}" if each.signal.degraded else ""
        return steps[:at], [_grounds(each.signal) + warning, *steps[at + 1 :]]
    return [], []


def _grounds(signal: Signal) -> str:
    if signal.hard_rule:
        return f"Scored {signal.urgency}, as it is {signal.hard_rule}, which always alerts."
    answers = sorted(answers_in(signal.agents_breakdown), key=lambda each: -each.impact_score)
    is_plain = signal.urgency_reason in _NOT_BY_ARITHMETIC
    how = f" ({REASONS[signal.urgency_reason]})" if is_plain else ""
    return " ".join([f"Scored {signal.urgency}{how}.", *(each.reasoning for each in answers[:2])])


def _reasons(text: str, selector: Selector) -> Sequence[Reason]:
    return find_reasons(selector.connection, selector.context, WhyRequest(text=text)).reasons
