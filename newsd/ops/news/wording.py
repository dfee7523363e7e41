"""The lines of an answer about the news, in both languages, each with its source. Pure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta

from newsd.core.item import Item
from newsd.core.reading import Stage
from newsd.core.text import count_of
from newsd.core.urgency import Urgency
from newsd.market.earnings import describe_time
from newsd.ops.earnings import NextReport
from newsd.ops.lookups import FoundStory, Price, Reason, Source, source_of
from newsd.portfolio.sectors import names_of
from newsd.research.ask.answer import Answer, AnswerKind, Text, joined
from newsd.research.facts.citations import Citation
from newsd.research.news.periods import Period
from newsd.research.news.question import NewsQuestion, Scope, subjects
from newsd.stories.account import is_fact
from newsd.stories.price_line import price_in_words
from newsd.stories.tone import Tone
from newsd.watchlist.assets import shown_as

NO_FILINGS = Text(
    "No source of filings is set up. The source `sec` reads them, once the config file has your "
    'name and email address as contact = "Name name@example.com".',
    "未配置申报文件的来源。如需读取 SEC 文件，请在配置文件的 contact 中填写邮箱。",
)
_SCOPES = {
    Scope.HELD: Text("your holdings", "你的持仓"),
    Scope.WATCHED: Text("your watchlist", "你的自选股"),
    Scope.UNHELD: Text("what you watch but do not hold", "你关注但未持有的股票"),
    Scope.MARKET: Text("the market", "整体市场"),
    None: Text("all that you follow", "你关注的全部内容"),
}
_NOUNS = {
    Urgency.FYI: ("story", "stories", "新闻"),
    Urgency.DIGEST: ("story of note", "stories of note", "重要新闻"),
    Urgency.ALERT: ("alert", "alerts", "提醒"),
    Urgency.FLASH: ("FLASH alert", "FLASH alerts", " FLASH 提醒"),
}
_TONES = {
    Tone.GOOD: Text("reading as good", "读来偏利好"),
    Tone.BAD: Text("reading as bad", "读来偏利空"),
}


@dataclass
class Reply:
    now: datetime
    """By the user's clock."""
    in_chinese: bool
    lines: list[str] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)
    shown: list[str] = field(default_factory=list)
    """The ids of its stories."""
    priced: list[str] = field(default_factory=list)
    is_dated: bool = False
    """It gives a date of results."""
    value: tuple[float, str | None] | None = None
    kind: AnswerKind | None = None
    is_exact: bool = True
    """False if part of the question was set aside, as nothing fitted it."""

    found_none: bool = False

    def say(self, en: str, zh: str, citation: Citation | None = None) -> None:
        text = zh if self.in_chinese else en
        if citation:
            self.citations.append(citation)
            text = f"• {text} [{len(self.citations)}]"
        self.lines.append(text)

    def story(self, story: FoundStory, *, as_sent: bool = False) -> None:
        tier = story.urgency if story.urgency is not Urgency.FYI else None
        at = self.time_of(story.told_at if as_sent and story.told_at else story.at)
        about = " · ".join(filter(None, (at, tier, story.subject)))
        en, zh = _caveat(story.is_commentary, story.is_unconfirmed)
        cited = {"ticker": next(iter(story.tickers), None), "signal_id": story.signal_id}
        citation = _cite(story.source).model_copy(update=cited)
        self.say(f"{about}: {story.summary}{en}", f"{about}：{story.summary}{zh}", citation)
        self.shown.append(story.id)

    def report_of(self, item: Item) -> None:
        source = source_of(item)
        about = " · ".join(filter(None, (self.time_of(item.published_at), ", ".join(item.tickers))))
        is_rumour = bool(item.reading and item.reading.stage is Stage.RUMOURED)
        en, zh = _caveat(not is_fact(item), is_rumour)
        self.say(f"{about}: {source.title}{en}", f"{about}：{source.title}{zh}", _cite(source))

    def reason(self, reason: Reason) -> None:
        text = f"“{reason.source.title}”: {' '.join(reason.steps)}"
        self.say(text, text, _cite(reason.source))

    def price(self, price: Price) -> None:
        name, at, period = shown_as(price.ticker), self.time_of(price.at), price.period

        def amount(value: float) -> Text:
            return Text(*price_in_words(price.ticker, value, price.currency))

        if period:
            start, end = amount(period.from_close), amount(period.to_price)
            change = _percent(period.change_pct)
            en = f"{change}, from {start.en} on {period.from_day} to {end.en} on {period.to_day}"
            zh = f"{change}，{period.from_day} 收于 {start.zh}，{period.to_day} 报 {end.zh}"
        else:
            last, close = amount(price.price), amount(price.previous_close)
            change, is_extended = _percent(price.change_pct), price.basis == "extended_hours_quote"
            en, zh = (" outside regular hours", "（盘前或盘后）") if is_extended else ("", "")
            en = f"{last.en}, {change} from a close of {close.en}, as of {at}{en}"
            zh = f"{last.zh}，较前收盘价 {close.zh} {change}，截至 {at}{zh}"
        basis = "daily closes" if period else price.basis.replace("_", " ")
        until = price.at.astimezone(self.now.tzinfo)
        title = f"{price.ticker}: {basis}, to {until:%Y-%m-%d %H:%M %Z}"
        citation = Citation(title=title, ticker=price.ticker, value=price.price)
        self.say(f"{name}: {en}", f"{name}：{zh}", citation)
        self.priced.append(price.ticker)

    def report(self, report: NextReport) -> None:
        assert self.now.tzinfo
        self.is_dated = True
        when = describe_time(report, self.now.tzinfo)
        days = (report.day - self.now.date()).days
        away = f"in {count_of(days, 'day')}" if days > 0 else "today"
        title = f"{report.service}'s earnings calendar, read on {report.checked_at:%Y-%m-%d}"
        self.say(
            f"{report.ticker} reports on {report.day:%a %Y-%m-%d}, {away} ({when.en})",
            f"{report.ticker} 于 {report.day} 发布财报：{when.zh}",
            Citation(title=title, ticker=report.ticker),
        )

    def more(self, count: int) -> None:
        if count > 0:
            self.say(f"And {count} more.", f"另有 {count} 条。")

    def time_of(self, moment: datetime) -> str:
        local = moment.astimezone(self.now.tzinfo)
        day = f"{local:%m-%d}" if local.year == self.now.year else f"{local:%Y-%m-%d}"
        return f"{day} {local:%H:%M}" if self.in_chinese else f"{local:%a} {day} {local:%H:%M}"

    def answer(self) -> Answer:
        value, unit = self.value or (None, None)
        found = AnswerKind.FIGURE if self.value else AnswerKind.TEXT
        return Answer(
            answer="\n".join(self.lines),
            value=value,
            unit=unit,
            citations=tuple(self.citations),
            kind=self.kind or (found if self.citations or self.value else AnswerKind.NOT_KNOWN),
        )


def who_in_words(asked: NewsQuestion) -> Text:
    named = [Text(name, name) for name in map(shown_as, asked.tickers)]
    named += [Text(f"the {en} sector", f"{zh}板块") for en, zh in map(names_of, asked.sectors)]
    named += [Text(f"your group {name}", f"分组 {name}") for name in asked.groups]
    who = joined(named, ", ", "、") if named else _SCOPES[asked.scope]
    if asked.sectors and asked.scope is Scope.HELD:
        who = Text(f"your holdings in {who.en}", f"你在{who.zh}的持仓")
    others = ", ".join(asked.besides)
    return Text(f"{who.en} besides {others}", f"{who.zh}（{others} 除外）") if others else who


def when_in_words(period: Period | None, now: datetime) -> Text:
    if period is None:
        return Text("in all that is stored", "不限时间")
    since, until = (each.astimezone(now.tzinfo) for each in (period.since, period.until))
    if since.time() != time.min or until.time() != time.min:
        form = "%m-%d %H:%M" if until - since < timedelta(days=300) else "%Y-%m-%d"
        start, end = f"{since:{form}}", f"{until:{form} %Z}"
        return Text(f"from {start} to {end}", f"{start} 至 {end}")
    first, last = period.first_day, period.last_day
    if first == last:
        return Text(f"on {first:%a %Y-%m-%d}", str(first))
    return Text(f"from {first:%a %Y-%m-%d} to {last:%a %Y-%m-%d}", f"{first} 至 {last}")


def stories_in_words(asked: NewsQuestion, count: int, now: datetime, *, at_least: bool) -> Text:
    """All that was understood, as in "2 stories on AAPL, reading as bad, on Thu 2026-06-11"."""
    tier = asked.min_urgency
    one, many, zh = _NOUNS[tier]
    number = f"{'At least ' * at_least}{count or 'Found no'} {one if count == 1 else many}"
    about = _subjects_in_words(asked.subjects, asked.needs_all)
    others = _subjects_in_words(asked.not_subjects)
    words = quoted(asked.words)
    is_general = not asked.names_whom and not asked.besides and (about.en or words)
    who = None if is_general else who_in_words(asked)
    said = [
        who and Text(f"on {who.en}", who.zh),
        Text(f"about {about.en}", f"关于{about.zh}") if about.en else None,
        Text(f"not about {others.en}", f"不含{others.zh}") if others.en else None,
        Text(f"mentioning {words}", f"含{words}") if words else None,
        _TONES[asked.tone] if asked.tone else None,
    ]
    parts = joined([*said, when_in_words(asked.period, now)], ", ", "，")
    found = f"{'至少' * at_least}{count} 条{zh}" if count else f"未找到{zh}"
    return Text(f"{number} {parts.en}", f"{parts.zh}：{found}")


def _subjects_in_words(names: Iterable[str], needs_all: bool = False) -> Text:
    joint = (" and ", "和") if needs_all else (" or ", "或")
    return joined((Text(*subjects()[name].name) for name in names), *joint)


def tally_in_words(ticker: str, tones: Sequence[Tone | None]) -> Text:
    name, count, (good, bad) = shown_as(ticker), len(tones), map(tones.count, Tone)
    return Text(
        f"{name} {count} ({good} good, {bad} bad)", f"{name} {count} 条（利好 {good}，利空 {bad}）"
    )


def listed(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + "…" * bool(names[most:])


def quoted(words: Iterable[str]) -> str:
    return ", ".join(f"“{word}”" for word in words)


def _caveat(is_commentary: bool, is_unconfirmed: bool) -> Text:
    if is_commentary:
        return Text(" (commentary)", "（评论）")
    return Text(" (unconfirmed)", "（未证实）") if is_unconfirmed else Text("", "")


def _cite(source: Source) -> Citation:
    title = f"{source.title} ({source.outlet}, {source.published_at:%Y-%m-%d})"
    return Citation(title=title, url=source.url, quote=source.title)


def _percent(change: float) -> str:
    return f"{change:+.1f}%" if round(change, 1) else "0.0%"
