"""Builds a digest: one line for each story, the weightiest first, in one message."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from newsd.alerts import phrases
from newsd.alerts.compose import MARKS, source_line
from newsd.alerts.hold_policy import Slot
from newsd.alerts.message import Fits, Line, Message, most_that_fit
from newsd.config.destinations import DestinationSettings
from newsd.core.earnings import EarningsDate
from newsd.core.entry import CalendarEvent
from newsd.core.item import Item
from newsd.core.text import one_line, shorten
from newsd.core.urgency import Urgency
from newsd.market.earnings import describe_time
from newsd.reading.labels import is_unread
from newsd.stories.account import Account

MAX_STORIES = 15
"""About two screens of a phone. An e-mail could hold more, but is read on the same phone."""

_MAX_EVENTS = 10
_MAX_REPORTS = 30
_EVENT_CHARS = 200
_SHORTER_LINES = (160, 120, 80)


@dataclass(frozen=True)
class DigestContent:
    accounts: Sequence[Account]
    """The weightiest first."""
    owed: Collection[str]
    """The ids of the stories that must be listed, as their alerts go nowhere else."""
    reasons: Mapping[str, str | None]
    """By signal, why it does not go as it was scored."""
    events: Sequence[CalendarEvent]
    reports: Sequence[EarningsDate]


def digest_message(
    slot: Slot, content: DigestContent, destination: DestinationSettings, now: datetime, fits: Fits
) -> Message:
    """As many stories as fit, and then as many of their links.

    It exceeds one message only if the `owed` stories do not fit even with shortened lines.
    """
    language, day = destination.language, slot.at.astimezone(destination.zone)
    blank = Message(title=f"{slot.name.say(language)} · {day:%Y-%m-%d}", urgency=Urgency.DIGEST)
    content, unread = _fold_unread(content)
    owed, optional = _choose(content, destination.digest_stories)
    lines = {
        place: _story_line(content.accounts[place], content, unread, destination, now)
        for place in (*owed, *optional)
    }
    calendar = _calendar(content, destination)

    def with_stories(count: int, links: int = 0, chars: int | None = None) -> Message:
        listed = [lines[place] for place in sorted([*owed, *optional[:count]])]
        listed[links:] = (_unlinked(line, chars) for line in listed[links:])
        if left_out := len(content.accounts) - len(listed):
            listed.append(Line(text=phrases.MORE.say(language, count=left_out)))
        return blank.with_lines([*listed, *calendar])

    count = next((n for n in range(len(optional), 0, -1) if fits(with_stories(n))), 0)
    if not fits(with_stories(count)):
        shorter = (with_stories(count, chars=chars) for chars in _SHORTER_LINES)
        return next(filter(fits, shorter), with_stories(count, links=len(owed)))
    links = most_that_fit(len(lines), lambda links: fits(with_stories(count, links)))
    return next(filter(fits, (with_stories(count, links), with_stories(count))))


def _fold_unread(content: DigestContent) -> tuple[DigestContent, Counter[str]]:
    """Keep only a company's latest unread headline, last, and count the others under its signal."""
    kept: list[Account] = []
    by_company: defaultdict[tuple[str, ...], list[Account]] = defaultdict(list)
    for account in content.accounts:
        signal = account.signal
        is_folded = is_unread(signal) and not signal.urgency.is_alert
        (by_company[_subject(signal.item)] if is_folded else kept).append(account)
    counts: Counter[str] = Counter()
    for accounts in by_company.values():
        kept.append(max(accounts, key=lambda each: each.signal.item.published_at))
        counts[kept[-1].signal.id] = len(accounts)
    return replace(content, accounts=kept), counts


def _subject(item: Item) -> tuple[str, ...]:
    return item.topics[:1] if item.is_only_on_a_topic else item.touches[:1]


def _choose(content: DigestContent, most_on_a_ticker: int) -> tuple[list[int], list[int]]:
    """The places of the stories that must be listed, and of those that may be."""
    owed: list[int] = []
    optional: list[int] = []
    on_ticker: Counter[tuple[str, ...]] = Counter()
    for place, account in enumerate(content.accounts):
        item = account.signal.item
        subject = _subject(item)
        on_ticker[subject] += 1
        if item.story_id in content.owed:
            owed.append(place)
        elif on_ticker[subject] <= most_on_a_ticker:
            optional.append(place)
    return owed, optional[: max(MAX_STORIES - len(owed), 0)]


def _story_line(
    account: Account,
    content: DigestContent,
    unread: Counter[str],
    destination: DestinationSettings,
    now: datetime,
) -> Line:
    signal, language = account.signal, destination.language
    mark = MARKS[signal.urgency] if signal.urgency.is_alert else "•"
    what = account.in_one_line(language)
    if (count := unread[signal.id]) > 1:
        what = f"{phrases.LATEST_OF.say(language, count=count)}: {what}"
    text = f"{mark} {account.subject(language)} · {what}"
    return source_line(account, language, now, content.reasons.get(signal.id), text)


def _unlinked(line: Line, chars: int | None) -> Line:
    return line.model_copy(
        update={"url": None, "text": shorten(line.text, chars or len(line.text))}
    )


def _calendar(content: DigestContent, destination: DestinationSettings) -> list[Line]:
    heading = Line(text=phrases.COMING_UP.say(destination.language), heading=True, spaced=True)
    lines = _report_lines(content.reports, destination)
    lines += [_event_line(event, destination) for event in content.events[:_MAX_EVENTS]]
    return [heading, *lines] if lines else []


def _report_lines(reports: Sequence[EarningsDate], destination: DestinationSettings) -> list[Line]:
    """One line for each time, with everyone who reports then."""
    language, by_time = destination.language, defaultdict(list)
    for each in reports[:_MAX_REPORTS]:
        by_time[describe_time(each, destination.zone)].append(each.ticker)
    texts = [
        f"• {', '.join(tickers)} · {phrases.RESULTS_DUE.say(language)} · {when.say(language)}"
        for when, tickers in by_time.items()
    ]
    if left_out := len(reports[_MAX_REPORTS:]):
        texts.append(phrases.MORE_RESULTS.say(language, count=left_out))
    return [Line(text=text) for text in texts]


def _event_line(event: CalendarEvent, destination: DestinationSettings) -> Line:
    figures = ((phrases.FORECAST, event.forecast), (phrases.PREVIOUS, event.previous))
    known = [f"{name.say(destination.language)} {value}" for name, value in figures if value]
    when = f"{event.due_at.astimezone(destination.zone):%m-%d %H:%M %Z}"
    text = f"• {when} {event.country} {event.title}" + (f" ({', '.join(known)})" if known else "")
    return Line(text=shorten(one_line(text), _EVENT_CHARS))
