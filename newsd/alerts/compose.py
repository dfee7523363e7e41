"""Builds the message that interrupts a person: an alert, or a roll-up of several."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from urllib.parse import quote

from newsd.aggregation.figures import unsupported_figures
from newsd.aggregation.merge import top_answer
from newsd.aggregation.summary import written_summary
from newsd.alerts import phrases
from newsd.alerts.message import MAX_TITLE_CHARS, Line, Message
from newsd.config.destinations import Language
from newsd.core.item import Item
from newsd.core.signal import Signal, UrgencyReason, answers_in
from newsd.core.text import one_line, shorten
from newsd.core.urgency import Urgency, highest_tier
from newsd.reading.labels import is_unread
from newsd.stories.account import Account, list_tickers
from newsd.stories.price_line import holding_in_words, price_line, total_in_words, worth_showing

MAX_ALERTS_IN_FULL = 3
"""A longer roll-up gives one line to each."""
MARKS = {Urgency.FLASH: "🔴", Urgency.ALERT: "🟠", Urgency.DIGEST: "🔵", Urgency.FYI: "⚪"}

_HEADLINE_CHARS = 400
_LISTED_HEADLINE_CHARS = 200
_WHY_CHARS = 500
_LABEL_CHARS = 40
_MOST_PRICES = 3
_MAX_URL_CHARS = 2000


def alert_message(
    accounts: Sequence[Account],
    language: Language,
    now: datetime,
    reasons: Mapping[str, str | None],
) -> Message:
    """One alert, or several rolled into one."""
    if len(accounts) == 1:
        return _single(accounts[0], language, now, reasons.get(accounts[0].signal.id))
    urgency = highest_tier(each.signal.urgency for each in accounts)
    items = (each.signal.item for each in accounts)
    tickers = list_tickers((t for item in items for t in item.touches or item.topics), language)
    several = phrases.SEVERAL.say(language, count=len(accounts))
    title = f"{MARKS[urgency]} {phrases.tier(urgency, language)} · {tickers} · {several}"
    lines = tuple(_roll_up(accounts, language, now, reasons))
    return Message(title=shorten(title, MAX_TITLE_CHARS), lines=lines, urgency=urgency)


def source_line(
    account: Account, language: Language, now: datetime, reason: str | None, text: str = ""
) -> Line:
    """The source, link and age of a story, with flags such as late or degraded.

    If `text` gives the story in one line, the link is to the report that the text cites.
    """
    signal, reports = account.signal, len(account.reports)
    names_its_topic = bool(signal.item.topics) and not signal.item.is_only_on_a_topic
    flags = {
        phrases.REPORTS.filled(count=reports): reports > 1,
        phrases.TOPIC.filled(names=", ".join(signal.item.topics)): names_its_topic,
        phrases.OFFICIAL: signal.is_official,
        phrases.LATE: signal.late,
        phrases.DEGRADED: signal.degraded,
        phrases.UNREAD: is_unread(signal),
    }
    remarks = [
        phrases.ago((now - signal.item.published_at).total_seconds(), language),
        *(phrase.say(language) for phrase, applies in flags.items() if applies),
        *([phrases.REASONS[reason].say(language)] if reason else []),
        *_precedents(signal, reason, language),
    ]
    return _linked(text, account.cited if text else signal.item, " · ".join(remarks))


def _single(account: Account, language: Language, now: datetime, reason: str | None) -> Message:
    signal, label = account.signal, account.label(language)
    # A lock screen is short of room, so an ALERT shows only its mark and not its name.
    names_tier = not label or signal.urgency is not Urgency.ALERT
    tier = phrases.tier(signal.urgency, language) if names_tier else None
    title = " · ".join(filter(None, (tier, account.subject(language), label)))
    source = source_line(account, language, now, reason)
    return Message(
        title=shorten(f"{MARKS[signal.urgency]} {title}", MAX_TITLE_CHARS),
        headline=_tidy(signal.item.title, _HEADLINE_CHARS) if account.needs_headline else "",
        lines=(*_details(account, language, now), source),
        urgency=signal.urgency,
        url=source.url,
    )


def _roll_up(
    accounts: Sequence[Account],
    language: Language,
    now: datetime,
    reasons: Mapping[str, str | None],
) -> Iterator[Line]:
    in_full = len(accounts) <= MAX_ALERTS_IN_FULL
    for account in accounts:
        signal = account.signal
        headline = _tidy(signal.item.title, _LISTED_HEADLINE_CHARS)
        what = [account.label(language), headline if account.needs_headline else None]
        parts = [account.subject(language), *(what if in_full else [account.in_one_line(language)])]
        text = f"{MARKS[signal.urgency]} {' · '.join(filter(None, parts))}"
        entry = source_line(account, language, now, reasons.get(signal.id), "" if in_full else text)
        if not in_full:
            text = " · ".join([text, *_price_in_brief(account, language, now)])
        yield entry.model_copy(update={"text": text, "spaced": True})
        if in_full:
            yield from _details(account, language, now)


def _details(account: Account, language: Language, now: datetime) -> Iterator[Line]:
    """A figure from another report than the alert's own links to that report."""
    for text, source in account.lines(language):
        yield Line(text=text) if source.id == account.signal.item.id else _linked(text, source)
    english, chinese = written_summary(account.signal)
    if language != "zh" and (why := english or _models_reason(account.signal)):
        yield Line(text=_tidy(why, _WHY_CHARS))
    if language != "en" and chinese:
        yield Line(text=_tidy(chinese, _WHY_CHARS))
    yield from (Line(text=text) for text in _prices(account, language, now))


def _prices(account: Account, language: Language, now: datetime) -> list[str]:
    """In one language, as the line is mostly figures."""
    named, recent = account.signal.item.tickers, worth_showing(account.positions, now)
    positions = sorted(recent, key=lambda each: each.quote.ticker not in named)
    lines = [price_line(each, now) for each in positions[:_MOST_PRICES]]
    if any(each.value_change for each in positions[_MOST_PRICES:]):
        lines.append(total_in_words(positions))
    return [line.zh if language == "zh" else line.en for line in lines]


def _price_in_brief(account: Account, language: Language, now: datetime) -> list[str]:
    """A move's own line has the price already, and lacks only what it means for the holdings."""
    if not account.signal.item.facts.move:
        return _prices(account, language, now)[:1]
    held = [each for each in worth_showing(account.positions, now) if each.value_change]
    words = total_in_words(held) if held[1:] else held and holding_in_words(held[0])
    return [words.zh if language == "zh" else words.en] if words else []


def _models_reason(signal: Signal) -> str | None:
    """The top lane's reasoning, shown until the summary exists, unless it invents a figure."""
    answers = answers_in(lane for lane in signal.agents_breakdown if lane.backend == "llm")
    if not answers or signal.urgency_reason is UrgencyReason.HARD_RULE:
        return None
    reason, item = top_answer(answers).reasoning, signal.item
    return None if unsupported_figures(reason, f"{item.title} {item.summary}") else reason


def _precedents(signal: Signal, reason: str | None, language: Language) -> Iterator[str]:
    if (proposal := signal.feedback) and reason == proposal.action:
        vote, count = proposal.cases[0], proposal.precedents
        title, day = _tidy(vote.title, _LABEL_CHARS * 2), f"{vote.voted_at:%m-%d}"
        grounds = phrases.VOTE_ON_STORY if count == 1 else phrases.VOTES
        yield f"{grounds.say(language, count=count)} “{title}” ({day})"
        yield f"newsd feedback override {signal.id}"


def _linked(text: str, item: Item, remark: str = "") -> Line:
    label = _tidy(item.publisher or "", _LABEL_CHARS) or _tidy(item.source, _LABEL_CHARS)
    return Line(text=text, label=label, url=_safe_url(item.url), remark=remark)


def _tidy(text: str, max_chars: int) -> str:
    return shorten(one_line(text), max_chars)


def _safe_url(url: str | None) -> str | None:
    """A web address with no character that could end a link in any channel's markup."""
    if not url or not url.lower().startswith(("http://", "https://")):
        return None
    encoded = quote(one_line(url), safe="%/:?#@!$&+,;=*")
    return encoded if len(encoded) <= _MAX_URL_CHARS else None
