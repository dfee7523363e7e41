"""Answering from stored signals: what alerted, when and why."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from sqlalchemy import Connection

from newsd.aggregation.merge import top_answer
from newsd.core.signal import REASONS, Signal
from newsd.research.ask.answer import Answer, AnswerKind, Text, not_known
from newsd.research.facts.citations import cite_signal
from newsd.store import signal_queries
from newsd.text.prompt_injection import may_be_instruction

MAX_SIGNALS = 3
_CONSIDERED = 200


def answer_from_signals(
    connection: Connection,
    tickers: Sequence[str],
    terms: Sequence[str],
    days: tuple[date, date] | None,
    only_alerts: bool,
    in_chinese: bool,
) -> Answer:
    found = search(connection, tickers, terms, days)
    about = " ".join([*tickers, *terms])
    span = " – ".join(dict.fromkeys(map(str, days))) if days else ""
    when = Text(f" for {span}", f"{span}") if days else Text("", "")
    if not found:
        raise not_known(
            f"no signal is stored{f' on {about}' if about else ''}{when.en}.",
            f"没有{when.zh}关于{about or '自选股'}的信号。",
        )
    alerts = [signal for signal in found if signal.urgency.is_alert]
    shown = (alerts if only_alerts and alerts else found)[:MAX_SIGNALS]
    lines = [f"{_told(signal).said(in_chinese)} [{n}]" for n, signal in enumerate(shown, 1)]
    if only_alerts and not alerts:
        none = Text(
            f"Nothing reached ALERT{when.en}. The nearest:",
            f"{when.zh}没有达到提醒级别的信号。最接近的是：",
        )
        lines.insert(0, none.said(in_chinese))
    citations = tuple(map(cite_signal, shown))
    return Answer(answer="\n".join(lines), citations=citations, kind=AnswerKind.TEXT)


def search(
    connection: Connection,
    tickers: Sequence[str],
    terms: Sequence[str],
    days: tuple[date, date] | None = None,
) -> list[Signal]:
    """The matching signals: most urgent first within the days asked about, else the newest."""
    window = (_midnight(days[0]), _midnight(days[1] + timedelta(days=1))) if days else None
    found = signal_queries.find(connection, tickers, " ".join(terms), window, _CONSIDERED)
    return sorted(found, key=lambda s: (-s.urgency.rank, -s.impact_score)) if days else found


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time.min).astimezone()


def _told(signal: Signal) -> Text:
    item, at = signal.item, f"{signal.item.published_at.astimezone():%Y-%m-%d %H:%M}"
    answers = [answer for lane in signal.agents_breakdown if (answer := lane.answer)]
    view = top_answer(answers).reasoning if answers else ""
    view = "" if may_be_instruction(view) else view
    source, impact = item.publisher or item.source, f"{signal.impact_score:.2f}"
    rule = signal.hard_rule or REASONS[signal.urgency_reason]
    en = f"{signal.urgency} at {at}: “{item.title}” ({source}). Impact {impact}; {rule}."
    zh = f"{at} {signal.urgency}：“{item.title}”（{source}）。影响评分{impact}。"
    return Text(f"{en} {view}".strip(), zh + (signal.summary_zh or view))
