"""Builds the message that a person is sent: an alert, a roll-up of several, or a digest."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from urllib.parse import quote

from newsd.aggregation.merge import top_answer
from newsd.aggregation.summary import plain_summary
from newsd.alerts import phrases
from newsd.alerts.hold_policy import Slot
from newsd.alerts.message import MAX_TITLE_CHARS, Line, Message
from newsd.config.destinations import DestinationSettings, Language
from newsd.core.entry import CalendarEvent
from newsd.core.signal import Signal
from newsd.core.text import one_line, shorten
from newsd.core.urgency import Urgency

MAX_ALERTS_IN_FULL = 3
"""A longer roll-up gives headlines alone."""

_HEADLINE_CHARS = 400
_LISTED_HEADLINE_CHARS = 200
_WHY_CHARS = 500
_LABEL_CHARS = 40
_MAX_URL_CHARS = 2000
_MAX_TICKERS = 5
_MAX_EVENTS = 10
_MARKS = {Urgency.FLASH: "🔴", Urgency.ALERT: "🟠", Urgency.DIGEST: "🔵", Urgency.FYI: "⚪"}


def alert_message(
    signals: Sequence[Signal], language: Language, now: datetime, reasons: Mapping[str, str | None]
) -> Message:
    """One alert, or several rolled into one."""
    urgency = max((signal.urgency for signal in signals), key=lambda tier: tier.rank)
    tickers = _listed((t for signal in signals for t in signal.item.touches), language)
    title = f"{_MARKS[urgency]} {phrases.tier(urgency, language)} · {tickers}"
    if len(signals) == 1:
        headline = _tidy(signals[0].item.title, _HEADLINE_CHARS)
        source = _source_line(signals[0], language, now, reasons.get(signals[0].id))
        lines = [*_explanation(signals[0], language), source]
    else:
        title += f" · {phrases.SEVERAL.say(language, count=len(signals))}"
        headline, lines = "", list(_roll_up(signals, language, now, reasons))
    title = shorten(title, MAX_TITLE_CHARS)
    return Message(title=title, headline=headline, lines=tuple(lines), urgency=urgency)


def _source_line(
    signal: Signal,
    language: Language,
    now: datetime,
    reason: str | None,
    text: str = "",
    marks: Iterable[str] = (),
) -> Line:
    """The source, link and age of a signal, with flags such as late or degraded."""
    item = signal.item
    flags = {
        phrases.HARD_RULE: signal.hard_rule,
        phrases.LATE: signal.late,
        phrases.DEGRADED: signal.degraded,
    }
    remarks = [
        phrases.ago((now - item.published_at).total_seconds(), language),
        *(phrase.say(language) for phrase, applies in flags.items() if applies),
        *marks,
        *([phrases.REASONS[reason].say(language)] if reason else []),
        *_precedents(signal, reason, language),
    ]
    return Line(
        text=text,
        label=_tidy(item.publisher or "", _LABEL_CHARS) or _tidy(item.source, _LABEL_CHARS),
        url=_safe_url(item.url),
        remark=" · ".join(remarks),
    )


def _precedents(signal: Signal, reason: str | None, language: Language) -> Iterator[str]:
    if (proposal := signal.feedback) and reason == proposal.action:
        vote, count = proposal.cases[0], proposal.precedents
        title, day = _tidy(vote.title, _LABEL_CHARS * 2), f"{vote.voted_at:%m-%d}"
        yield f"{phrases.VOTES.say(language, count=count)} “{title}” ({day})"
        yield f"newsd feedback override {signal.id}"


def _listed_headline(signal: Signal) -> str:
    return _tidy(signal.item.title, _LISTED_HEADLINE_CHARS)


def _roll_up(
    signals: Sequence[Signal], language: Language, now: datetime, reasons: Mapping[str, str | None]
) -> Iterator[Line]:
    for signal in signals:
        about = f"{_MARKS[signal.urgency]} {_listed(signal.item.touches, language)}"
        text = f"{about}: {_listed_headline(signal)}"
        entry = _source_line(signal, language, now, reasons.get(signal.id), text)
        yield entry.model_copy(update={"spaced": True})
        in_full = len(signals) <= MAX_ALERTS_IN_FULL
        yield from (_explanation if in_full else _what_changed)(signal, language)


def _explanation(signal: Signal, language: Language) -> Iterator[Line]:
    yield from _what_changed(signal, language)
    # The plain summary quotes the headline, which the reader has just read.
    plain = plain_summary(signal)
    why_en = signal.summary_en if signal.summary_en != plain.en else None
    why_zh = signal.summary_zh if signal.summary_zh != plain.zh else None
    if language != "zh" and (why := why_en or _leading_reason(signal)):
        yield Line(text=_tidy(why, _WHY_CHARS))
    if language != "en":
        yield Line(text=_tidy(why_zh or f"{plain.zh.partition('。')[0]}。", _WHY_CHARS))


def _what_changed(signal: Signal, language: Language) -> Iterator[Line]:
    if signal.story_update:
        change = _tidy(signal.story_update, _LISTED_HEADLINE_CHARS)
        yield Line(text=f"{phrases.UPDATE.say(language)}: {change}")


def _leading_reason(signal: Signal) -> str:
    answers = [answer for result in signal.agents_breakdown if (answer := result.answer)]
    return top_answer(answers).reasoning if answers else signal.reasoning


def _listed(tickers: Iterable[str], language: Language) -> str:
    distinct = list(dict.fromkeys(tickers))
    more = f" +{len(distinct) - _MAX_TICKERS}" if len(distinct) > _MAX_TICKERS else ""
    return one_line(", ".join(distinct[:_MAX_TICKERS])) + more or phrases.MARKET.say(language)


def _tidy(text: str, max_chars: int) -> str:
    return shorten(one_line(text), max_chars)


def _safe_url(url: str | None) -> str | None:
    """A web address with no character that could end a link in any channel's markup."""
    if not url or not url.lower().startswith(("http://", "https://")):
        return None
    encoded = quote(one_line(url), safe="%/:?#@!$&+,;=*")
    return encoded if len(encoded) <= _MAX_URL_CHARS else None


def digest_message(
    slot: Slot,
    signals: Sequence[Signal],
    reasons: Mapping[str, str | None],
    events: Sequence[CalendarEvent],
    destination: DestinationSettings,
    now: datetime,
) -> Message:
    by_ticker: defaultdict[str, defaultdict[str, list[Signal]]]
    by_ticker = defaultdict(lambda: defaultdict(list))
    market = phrases.MARKET.say(destination.language)
    # The weightiest come first, and so do their stories and tickers.
    for signal in sorted(signals, key=lambda s: (-s.urgency.rank, -s.impact_score, s.id)):
        by_ticker[next(iter(signal.item.touches), market)][signal.item.story_id].append(signal)
    lines: list[Line] = []
    for ticker, stories in by_ticker.items():
        lines.append(Line(text=one_line(ticker), heading=True, spaced=True))
        lines += _story_lines(list(stories.values()), reasons, destination, now)
    if events:
        coming_up = phrases.COMING_UP.say(destination.language)
        lines.append(Line(text=coming_up, heading=True, spaced=True))
        lines += (_event_line(event, destination) for event in events[:_MAX_EVENTS])
    day = slot.at.astimezone(destination.zone)
    title = f"{slot.name.say(destination.language)} · {day:%Y-%m-%d}"
    return Message(title=title, lines=tuple(lines), urgency=Urgency.DIGEST)


def _story_lines(
    stories: Sequence[Sequence[Signal]],
    reasons: Mapping[str, str | None],
    destination: DestinationSettings,
    now: datetime,
) -> Iterator[Line]:
    """List the top stories, and every alert beyond the limit, as it may appear nowhere else."""
    language = destination.language
    alerts = sum(story[0].urgency.is_alert for story in stories)
    shown = stories[: max(alerts, destination.digest_stories)]
    for story in shown:
        listed = [story[0], *(signal for signal in story[1:] if signal.urgency.is_alert)]
        for signal in listed:
            marks = _marks(signal, len(story), language)
            text = f"• {_listed_headline(signal)}"
            yield _source_line(signal, language, now, reasons.get(signal.id), text, marks)
            yield from _what_changed(signal, language)
    if left_out := len(stories) - len(shown):
        yield Line(text=phrases.MORE.say(language, count=left_out))


def _marks(signal: Signal, reports: int, language: Language) -> Iterator[str]:
    if signal.urgency.is_alert:
        yield phrases.tier(signal.urgency, language)
    if others := signal.item.touches[1:5]:
        yield one_line(f"+{', '.join(others)}")
    if reports > 1:
        yield phrases.REPORTS.say(language, count=reports)


def _event_line(event: CalendarEvent, destination: DestinationSettings) -> Line:
    figures = ((phrases.FORECAST, event.forecast), (phrases.PREVIOUS, event.previous))
    known = [f"{name.say(destination.language)} {value}" for name, value in figures if value]
    when = f"{event.due_at.astimezone(destination.zone):%m-%d %H:%M %Z}"
    text = f"• {when} {event.country} {event.title}" + (f" ({', '.join(known)})" if known else "")
    return Line(text=shorten(one_line(text), 200))
