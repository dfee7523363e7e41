"""Turns "Alert me if…" and "Stop alerting me about…" into a rule, to be confirmed."""

import math
import shlex
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import Connection

from newsd.config.rules import Percentage
from newsd.core.lanes import SignalType
from newsd.core.urgency import Urgency
from newsd.ops import rules
from newsd.ops.news.relevance import names_of
from newsd.ops.news.selection import Selector
from newsd.ops.news.wording import NO_FILINGS, Reply, quoted
from newsd.pipeline.context import AppContext
from newsd.research.ask.answer import AnswerKind, Text
from newsd.research.news.question import NewsQuestion, Offer, Want, subjects
from newsd.store import snoozes

_MOST_TICKERS = 20
_TO_CONFIRM = Text(
    "Nothing has changed yet. To confirm, answer “yes”, or run:",
    "尚未做任何更改。如需确认，请回答“是”，或运行：",
)
_FILINGS_ALERT = Text(
    "The filings of what you watch are read already. Grave ones alert, and no rule is needed.",
    "自选股的申报文件已在读取，重大的会提醒，无需设置规则。",
)
_TO_RUN = Text(
    "Nothing has changed. If that is what you meant, run:", "未做任何更改。如是此意，请运行："
)


def offer_rule(asked: NewsQuestion, selector: Selector, reply: Reply) -> list[Offer]:
    """Write what would be done. Only a wish in a plain form is returned, to wait for a yes."""
    reply.kind = AnswerKind.QUESTION
    is_for_all = asked.percent or asked.want is not Want.START_ALERTS
    tickers = (
        selector.tickers_of(asked) if asked.names_whom or (is_for_all and not asked.words) else []
    )
    if unwatched := " ".join(each for each in tickers if each not in selector.watched):
        is_start = asked.want is Want.START_ALERTS
        en, zh = (" First run: ", "请先运行：") if is_start else ("", "")
        command = f"newsd watch add {unwatched}" if is_start else ""
        reply.say(
            f"{unwatched} is not watched.{en}{command}", f"{unwatched} 不在自选股中。{zh}{command}"
        )
        return []
    offers, effect = _offers(asked, tickers[:_MOST_TICKERS], selector, reply.now)
    if tickers[_MOST_TICKERS:]:
        offers, effect = [], Text("That is too many companies at once.", "一次涉及的公司太多。")
    reply.say(*effect)
    if offers:
        if offers[0].action != "topic" and asked.words:
            words = quoted(asked.words)
            reply.say(f"The rule takes no account of {words}.", f"此规则未考虑{words}。")
        if asked.period and offers[0].action in ("rule", "topic"):
            reply.say(
                "It has no end, and stays until you remove it.", "此规则没有期限，需手动删除。"
            )
        reply.say(*(_TO_CONFIRM if asked.is_plain_rule else _TO_RUN))
        reply.lines += [f"  {command_for(each)}" for each in offers]
    return offers if asked.is_plain_rule else []


def _offers(
    asked: NewsQuestion, tickers: Sequence[str], selector: Selector, now: datetime
) -> tuple[list[Offer], Text]:
    names = ", ".join(tickers)
    if asked.makes_an_exception and (asked.not_subjects or not asked.besides):
        return [], Text(
            "No rule makes that exception, so nothing has changed. Name the companies to change.",
            "没有规则支持这种例外，未做任何更改。请直接说出公司名称。",
        )
    is_of_a_topic = asked.want is Want.START_ALERTS and (asked.words or asked.subjects)
    if is_of_a_topic and any(subjects()[name].is_filed for name in asked.subjects):
        return [], _FILINGS_ALERT if selector.reads_filings else NO_FILINGS
    if is_of_a_topic and not (tickers and asked.percent):
        return _topics(asked, tickers)
    if not tickers:
        return [], Text("For which company? Name it in the request.", "请问是哪家公司？")
    if asked.want is Want.RESUME_ALERTS:
        if not (
            tickers := [t for t in tickers if t in {*selector.rules.tickers, *selector.snoozed}]
        ):
            return [], Text(
                f"Alerts for {names} are on: there is no snooze, and no rule.",
                f"{names} 的提醒是开着的：没有暂停，也没有规则。",
            )
        names = ", ".join(tickers)
        return [Offer(action="resume", name=each, keys={}) for each in tickers], Text(
            f"This ends any snooze of {names}, and removes any rule that was set by command.",
            f"这将结束 {names} 的暂停，并删除用命令设置的规则。",
        )
    if asked.want is Want.STOP_ALERTS or (asked.want is Want.ONLY_ALERTS and not asked.percent):
        return _quieter(asked, tickers, selector, now)
    if asked.percent:
        try:
            keys = {"move_percent": TypeAdapter(Percentage).validate_python(asked.percent)}
        except ValidationError:
            return [], Text(
                f"No rule can wait for a move of {asked.percent:g}%. Try a smaller one.",
                f"无法设置 {asked.percent:g}% 的涨跌提醒，请改用较小的幅度。",
            )
        return [Offer(action="rule", name=each, keys=keys) for each in tickers], Text(
            f"This alerts when {names} moves {asked.percent:g}% from its last close, up or down.",
            f"{names} 较前收盘价涨跌 {asked.percent:g}% 时将提醒你。",
        )
    if asked.names_a_price or asked.tone:
        return [], Text(
            "newsd watches for a move in percent from the last close, and not for a price. "
            f"Try: “Alert me if {tickers[0]} moves 5%”.",
            f"newsd 只按较前收盘价的涨跌幅提醒，不按价位。例如：“{tickers[0]} 跌 5% 时提醒我”。",
        )
    return [], Text(
        f"{names} is watched already, so its results, its large moves and other grave news alert, "
        "unless a rule holds them back. To see the rules: newsd tickers list",
        f"{names} 已在自选股中，业绩、大幅波动和其他重大新闻都会提醒，除非有规则限制。"
        "查看规则：newsd tickers list",
    )


def _topics(asked: NewsQuestion, tickers: Sequence[str]) -> tuple[list[Offer], Text]:
    """No rule joins a company and a subject, but a topic can have their words side by side."""
    is_of_words = asked.words and not (tickers and asked.subjects)
    name = " ".join(asked.words) if is_of_words else asked.subjects[0]
    terms = ([] if is_of_words else subjects()[name].terms) or [name]
    topics, en, zh = {name: terms}, "", ""
    if names := ", ".join(tickers):
        words = [term for term in terms if term.isascii()][:3] or [name]
        topics = {
            f"{company} {name}": [t for w in words for t in (f"{company} {w}", f"{w} {company}")]
            for company in (names_of(ticker)[0] for ticker in tickers)
        }
        en, zh = f"Grave news of {names} alerts already. ", f"{names} 的重大新闻已会提醒。"
    offers = [
        Offer(action="topic", name=topic, keys={"terms": its_terms, "urgency": Urgency.ALERT})
        for topic, its_terms in topics.items()
    ]
    said = quoted([term for its_terms in topics.values() for term in its_terms])
    return offers, Text(
        f"{en}This alerts once for each story of fact that has any of {said}.",
        f"{zh}含有{said}的每条事实性新闻都将提醒一次。",
    )


def _quieter(
    asked: NewsQuestion, tickers: Sequence[str], selector: Selector, now: datetime
) -> tuple[list[Offer], Text]:
    names = ", ".join(tickers)
    if types := [kind for name in asked.subjects if (kind := subjects()[name].mutes)]:
        if asked.want is Want.ONLY_ALERTS:
            types = [each for each in SignalType if each not in types]
        current, listed = selector.rules, ", ".join(types)
        muted = {t: list(dict.fromkeys((*current.of(t).mute_types, *types))) for t in tickers}
        return [Offer(action="rule", name=t, keys={"mute_types": muted[t]}) for t in tickers], Text(
            f"This stops all signals of the type {listed} for {names}.",
            f"这将不再发送 {names} 的 {listed} 类信号。",
        )
    if asked.names_a_price_alert and asked.tickers and asked.want is Want.STOP_ALERTS:
        if own := [t for t in tickers if selector.rules.of(t).move_percent]:
            command = f"newsd tickers unset {own[0]}"
            return [], Text(f"To remove its whole rule: {command}", f"如需删除其规则：{command}")
        return [], Text(
            f"You have set no price alert on {names}. Its unusually large moves alert by default. "
            f"To raise the bar: newsd tickers set {tickers[0]} --move-percent 20",
            f"{names} 没有设置价格提醒，异常波动默认会提醒。"
            f"如需提高门槛：newsd tickers set {tickers[0]} --move-percent 20",
        )
    if asked.subjects:
        return [], Text(
            "No rule mutes just that. For those that there are: newsd tickers set --help",
            "没有只屏蔽这类新闻的规则。可用的规则见：newsd tickers set --help",
        )
    if asked.want is Want.ONLY_ALERTS and asked.min_urgency is Urgency.FYI and asked.names_whom:
        command = "newsd tickers set TICKER --min-urgency FLASH"
        return [], Text(
            f"No one rule does that, so nothing has changed. To quieten each other one: {command}",
            f"没有单条规则能做到，未做任何更改。如需屏蔽其他公司，请逐个运行：{command}",
        )
    if asked.period and asked.period.until > now:
        hours = math.ceil((asked.period.until - now) / timedelta(hours=1))
        end = (now + timedelta(hours=hours)).strftime("%a %m-%d %H:%M")
        return [Offer(action="snooze", name=t, keys={"hours": hours}) for t in tickers], Text(
            f"For {hours} hours, until {end}, this sends the alerts of {names} to the digest.",
            f"{hours} 小时内（至 {end[4:]}），{names} 的提醒将转入摘要。",
        )
    keys = {"min_urgency": Urgency.FLASH}
    return [Offer(action="rule", name=each, keys=keys) for each in tickers], Text(
        f"This sends the alerts of {names} to the digest, and lets only a FLASH interrupt. "
        f"To hear nothing at all: newsd watch remove {' '.join(tickers)}",
        f"{names} 的提醒将转入摘要，只有 FLASH 级别才会打扰你。"
        f"如需完全不再接收：newsd watch remove {' '.join(tickers)}",
    )


def command_for(offer: Offer) -> str:
    name = shlex.quote(offer.name)
    if offer.action == "snooze":
        return f"newsd alerts snooze {name} --for {offer.keys['hours']}h"
    if offer.action == "resume":
        return f"newsd alerts unsnooze {name}; newsd tickers unset {name}"
    flags = [
        f"--{key.removesuffix('s').replace('_', '-')} "
        + (f"{value:g}" if isinstance(value, float) else shlex.quote(value))
        for key, values in offer.keys.items()
        for value in (values if isinstance(values, list) else [values])
    ]
    return " ".join(
        ["newsd", "topics add" if offer.action == "topic" else "tickers set", name, *flags]
    )


def accept(connection: Connection, context: AppContext, offers: Sequence[Offer]) -> None:
    """Do what each offer's command does."""
    for offer in offers:
        if offer.action == "rule":
            rules.save_ticker_rule(connection, context, offer.name, offer.keys)
        elif offer.action == "topic":
            rules.save_topic(connection, context, {"name": offer.name, **offer.keys})
        elif offer.action == "snooze":
            until = context.now() + timedelta(hours=offer.keys["hours"])
            snoozes.start(connection, [offer.name], until)
        else:
            snoozes.end(connection, [offer.name])
            with suppress(rules.NotFoundError):
                rules.remove_ticker_rule(connection, context, offer.name)
