"""The text of a story, built from one of its signals. Alerts, digests and the brief share it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import takewhile

from newsd.config.destinations import Language
from newsd.core.item import Item
from newsd.core.move import Move
from newsd.core.reading import EventKind, Role, Stage
from newsd.core.signal import Signal
from newsd.core.source_kinds import Origin, origin_of
from newsd.core.text import one_line, shorten
from newsd.stories.event_wording import turn_in_words
from newsd.stories.facts import figures_of
from newsd.stories.move_wording import cause_line, label_of, moves_in_brief, moves_in_words
from newsd.stories.price_line import Position
from newsd.stories.wording import Description, describe
from newsd.text.figures import COUNT, TextFigure
from newsd.text.phrase import Phrase
from newsd.text.tokens import split_terms
from newsd.watchlist.assets import shown_as

Members = Mapping[str, Sequence[Item]]
"""Each story's items, the earliest first, under its id."""

MARKET = Phrase("Market", "整体市场")

_THROUGH = Phrase("{company} (bears on {tickers})", "{company}（涉及 {tickers}）")
_TOPIC = Phrase("Topic {names}", "主题 {names}")
_INDIRECT = Phrase("Bears on {tickers}", "涉及 {tickers}")
_LATER, _ALSO = Phrase("Later", "后续"), Phrase("Also", "另见")
_MAX_TICKERS = 5
_MAX_HEADLINE_CHARS = 200
_MAX_OUTLET_CHARS = 40
_MAX_FIGURE_LINES = 4
_CLAUSE_END = re.compile(r"[;；，—]|, | - | (?:and|as|but|amid|after|while) ")
_GUIDANCE = re.compile(
    r"\b(?:guidance|outlook|guides|sees|(?<!beats )(?<!tops )(?<!misses )forecast)\b|指引|展望",
    re.I,
)
_DIRECTION = re.compile(
    r"\b(?:rais|lift|boost|hik|cut|lower|slash|trim|weak|soft|strong|upbeat|downbeat|above|below"
    r"|disappoint|light|warn|suspend|withdr|pull)|上调|下调|撤回",
    re.I,
)
# Smaller counts are mostly dates, years and the lengths of lists.
_SMALLEST_COUNT = 2100


@dataclass(frozen=True)
class Account:
    signal: Signal
    members: Sequence[Item] = ()
    """The story's items, the earliest first. The signal's own may be left out."""
    positions: Sequence[Position] = ()
    """The latest quotes of its tickers, with what the user holds of each."""
    known_by: datetime | None = None
    """A move's cause is left out if it was found after this."""

    @cached_property
    def reports(self) -> list[Item]:
        """The signal's item, then the other reports of fact at the same stage.

        A denial is a message of its own, so it never rewrites the one that it denies.
        """
        own = self.signal.item
        news = (each for each in self.members if not each.facts.move)
        others = (each for each in news if each.id != own.id and is_fact(each))
        return [own, *(each for each in others if _stage_of(each) is _stage_of(own))]

    @property
    def weight(self) -> tuple[int, float, int]:
        """A sort key, higher for a story that matters more."""
        return self.signal.urgency.rank, self.signal.impact_score, len(self.reports)

    def as_of(self, moment: datetime) -> "Account":
        members = [each for each in self.members if each.first_seen_at <= moment]
        return replace(self, members=members, known_by=moment)

    def description(self, language: Language) -> Description:
        return self._english if language == "en" else self._describe(language)

    @cached_property
    def _english(self) -> Description:
        return self._describe("en")

    def _describe(self, language: Language) -> Description:
        own, moved = self.signal.item, self._move_lines(language)
        if report := own.facts.move:
            cause, by = report.cause, self.known_by
            cause = None if cause and by and cause.found_at > by else cause
            why, cited = cause_line(cause, own, language)
            lines, sources = (*moved, why), (*[own] * len(moved), cited)
            return Description(label_of(report, language), lines, sources, kind=EventKind.MOVE)
        told = describe(self.reports, language, [each.quote for each in self.positions])
        if not moved:
            return told
        return replace(told, lines=(*told.lines, *moved), sources=(*told.sources, own))

    def _move_lines(self, language: Language) -> list[str]:
        """Empty if the price line already shows the same move: one ticker, from the same close."""
        moves, shown = self._moves, [(p.quote.ticker, p.quote.last_close) for p in self.positions]
        if not moves or (len(moves) == 1 and (moves[0].ticker, moves[0].quote.last_close) in shown):
            return []
        return [moves_in_words(moves, language)]

    @cached_property
    def _moves(self) -> list[Move]:
        """Each ticker's latest move, up to the next turn, which gets a message of its own."""
        own = self.signal.item
        later = (e for e in self.members if e.id != own.id and e.first_seen_at >= own.first_seen_at)
        reports = filter(None, (each.facts.move for each in later))
        shown = (own.facts.move, *takewhile(lambda report: not report.turn, reports))
        latest = {move.ticker: move for report in shown if report for move in report.moves}
        return sorted(latest.values(), key=lambda move: -abs(move.percent))

    def label(self, language: Language) -> str | None:
        """What happened; at a turn, what changed."""
        change = self.signal.story_update
        return turn_in_words(change).say(language) if change else self.description(language).label

    def lines(self, language: Language) -> list[tuple[str, Item]]:
        """Its figures and any later headline, each with the report that states it."""
        told, later = self.description(language), self.later_in_words(language)
        lines = list(zip(told.lines, told.sources, strict=True))
        return [*lines, (later, self.later)] if later and self.later else lines

    @property
    def is_results(self) -> bool:
        return self._english.kind is EventKind.RESULTS

    @property
    def facts(self) -> tuple[str | None, ...]:
        """A key that changes only when there is something new to show."""
        return self._english.label, *self._english.lines, self.later.id if self.later else None

    def subject(self, language: Language) -> str:
        """Whom it is about. Another company's news is never given as a watched company's own."""
        item, company = self.signal.item, self._english.ticker
        tickers, one = list_tickers(item.touches, language), _single_language(language)
        if item.is_only_on_a_topic:
            topic = _TOPIC.say(one, names=", ".join(item.topics))
            return _THROUGH.say(one, company=topic, tickers=tickers) if item.touches else topic
        if item.reading and item.reading.shock:
            market = MARKET.say(language)
            exposed = list_tickers(item.neighbours, language)
            return _THROUGH.say(one, company=market, tickers=exposed) if item.neighbours else market
        if company and (company in item.touches or not item.touches):
            return shown_as(company)
        if company:
            return _THROUGH.say(one, company=company, tickers=tickers)
        is_indirect = item.neighbours and not item.tickers
        return _INDIRECT.say(one, tickers=tickers) if is_indirect else tickers

    @property
    def needs_headline(self) -> bool:
        """False for results whose headline is only figures, which the lines give better."""
        item = self.signal.item
        if item.facts.move:
            return False
        has_results = self.is_results and self._english.lines
        if self.signal.story_update or not (has_results and item.reading):
            return True
        clauses = _CLAUSE_END.split(item.title)
        has_only_figures = all(_figures_in(clause) for clause in clauses)
        return not (has_only_figures and len(item.reading.figures) >= len(clauses))

    @cached_property
    def later(self) -> Item | None:
        """A later headline with a fact that no line shows: a new figure, or results' guidance."""
        if self.signal.item.facts.move:
            return None
        if not self.is_results:
            return self._latest_new_figure()
        return None if self._guidance_report is self.signal.item else self._guidance_report

    def later_in_words(self, language: Language) -> str | None:
        if not (later := self.later):
            return None
        opening = _LATER if later.published_at >= self.signal.item.published_at else _ALSO
        return f"{opening.say(language)}: {_headline(later)}"

    @property
    def cited(self) -> Item:
        """The report that `in_one_line` mainly rests on."""
        if self.signal.item.facts.move:
            return self._english.sources[-1]
        return self._english.sources[0] if self._is_told_by_figures else self.signal.item

    @property
    def _is_told_by_figures(self) -> bool:
        return self._english.has_earnings and not self.signal.story_update

    @cached_property
    def _guidance_report(self) -> Item | None:
        """A headline on guidance, when no report gives its figures. It may outweigh the results.

        The first that says which way the guidance went is preferred.
        """
        if any(figure.is_forecast for figure, _ in figures_of(self.reports)):
            return None
        found = filter(_gives_guidance, self.reports)
        return min(found, key=lambda each: not _DIRECTION.search(each.title), default=None)

    def _latest_new_figure(self) -> Item | None:
        own, *others = self.reports
        known, latest = _figures_in(f"{own.title} {own.summary}"), None
        for item in (each for each in others if origin_of(each) is not Origin.SOCIAL):
            stated = _figures_in(item.title)
            is_new = any(not any(map(each.agrees_with, known)) for each in stated)
            is_shown = item in self._english.sources
            if is_new and not is_shown and item.published_at >= own.published_at:
                latest = item
            known += stated
        return latest

    def in_one_line(self, language: Language) -> str:
        """Without its subject. A part from another outlet than the cited one names that outlet."""
        cited = _outlet(self.cited)
        return " · ".join(
            text if source is None or _outlet(source) == cited else f"{text} ({_outlet(source)})"
            for text, source in self._parts(language)
        )

    def _parts(self, language: Language) -> Iterator[tuple[str, Item | None]]:
        """What happened, and then what other reports add."""
        item, label = self.signal.item, self.description(language).label
        told = self.description(_single_language(language))
        lines = list(zip(told.lines, told.sources, strict=True))
        if change := self.signal.story_update:
            yield turn_in_words(change).say(language), None
        if item.facts.move:
            group = [label] if label and len(self._moves) > 1 else []
            figures = moves_in_brief(self._moves, _single_language(language))
            yield from ((text, None) for text in (*group, figures, told.lines[-1]))
            return
        # A filing's title names a form, where a headline says what happened.
        if label and (self._is_told_by_figures or item.facts.form or item.facts.announcement):
            yield label, None
        for moved in self._move_lines(_single_language(language)):
            lines.pop()
            yield moved, None
        if self._is_told_by_figures:
            yield from lines[:_MAX_FIGURE_LINES]
            if self._guidance_report:
                yield _headline(self._guidance_report), self._guidance_report
            return
        yield _headline(item), item
        not_in_headline = [(text, by) for text, by in lines if by != item or item.facts.form]
        yield from not_in_headline[:_MAX_FIGURE_LINES]
        if later := self.later_in_words(_single_language(language)):
            yield later, self.later


def accounts_of(signals: Iterable[Signal], members: Members) -> list[Account]:
    """One for each story, the weightiest first, by its latest news."""
    by_story: defaultdict[str, list[Signal]] = defaultdict(list)
    for signal in sorted(signals, key=lambda each: (each.created_at, each.id)):
        by_story[signal.item.story_id].append(signal)
    accounts = [
        Account(_signal_to_show(each), members.get(id_, ())) for id_, each in by_story.items()
    ]
    return sorted(accounts, key=lambda account: account.weight, reverse=True)


def is_fact(item: Item) -> bool:
    """Whether it is a report of fact. An item stored without a reading counts as one."""
    return item.reading is None or item.reading.is_fact


def is_of_note(signal: Signal) -> bool:
    """Whether a signal above FYI is worth listing. Commentary is only if it alerted."""
    return is_fact(signal.item) or signal.urgency.is_alert


def _stage_of(item: Item) -> Stage:
    return item.reading.stage if item.reading else Stage.DONE


def list_tickers(tickers: Iterable[str], language: Language) -> str:
    distinct = list(dict.fromkeys(map(shown_as, tickers)))
    more = f" +{len(distinct) - _MAX_TICKERS}" if len(distinct) > _MAX_TICKERS else ""
    return one_line(", ".join(distinct[:_MAX_TICKERS])) + more or MARKET.say(language)


def _signal_to_show(signals: Sequence[Signal]) -> Signal:
    """The latest alert or turn, at the story's highest tier; or else the strongest signal."""
    strongest = max(signals, key=lambda each: (each.urgency.rank, each.impact_score))
    news = [s for s in signals if s.story_update or (s.urgency.is_alert and not s.repeat_of_told)]
    return news[-1].model_copy(update={"urgency": strongest.urgency}) if news else strongest


def _single_language(language: Language) -> Language:
    """English in place of "both", for words that would be too long in two languages."""
    return "zh" if language == "zh" else "en"


def _outlet(item: Item) -> str:
    return shorten(one_line(item.publisher or item.source), _MAX_OUTLET_CHARS)


def _headline(item: Item) -> str:
    return shorten(one_line(item.title), _MAX_HEADLINE_CHARS)


def _gives_guidance(item: Item) -> bool:
    reading = item.reading
    if not reading or reading.role is not Role.SUBJECT or origin_of(item) is Origin.SOCIAL:
        return False
    is_mentioned = reading.kind is not EventKind.RATING and bool(_GUIDANCE.search(item.title))
    return is_mentioned or reading.kind is EventKind.GUIDANCE


def _figures_in(text: str) -> list[TextFigure]:
    figures = (term.comparable() for term in split_terms(text) if isinstance(term, TextFigure))
    return [each for each in figures if each.unit != COUNT or each.value >= _SMALLEST_COUNT]
