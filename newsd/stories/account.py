"""A story as one of its signals tells it: what an alert, a digest and the brief all say."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from newsd.config.destinations import Language
from newsd.core.item import Item
from newsd.core.reading import EventKind, Role, Stage
from newsd.core.signal import Signal
from newsd.core.source_kinds import Origin, origin_of
from newsd.core.text import one_line, shorten
from newsd.stories.event_wording import turn_in_words
from newsd.stories.facts import figures_of
from newsd.stories.figure_wording import GUIDANCE
from newsd.stories.wording import Description, describe
from newsd.text.figures import COUNT, TextFigure
from newsd.text.phrase import Phrase
from newsd.text.tokens import split_terms

Members = Mapping[str, Sequence[Item]]
"""Each story's items, the earliest first, under its id."""

MARKET = Phrase("Market", "整体市场")

_THROUGH = Phrase("{company} (bears on {tickers})", "{company}（涉及 {tickers}）")
_MAX_TICKERS = 5
_MAX_HEADLINE_CHARS = 200
_MAX_FIGURE_LINES = 3
_CLAUSE_END = re.compile(r"[;；，—]|, | - | (?:and|as|but|amid|after|while) ")
_GUIDANCE = re.compile(
    r"\b(?:guidance|outlook|guides|sees|(?<!beats )(?<!tops )(?<!misses )forecast)\b|指引|展望",
    re.I,
)
# Smaller counts are mostly dates, years and the lengths of lists.
_LEAST_COUNT = 2100


@dataclass(frozen=True)
class Account:
    signal: Signal
    members: Sequence[Item] = ()
    """The story's items, the earliest first. The signal's own may be left out."""

    @cached_property
    def reports(self) -> list[Item]:
        """The signal's item, then the other reports of fact at the same stage.

        A denial is a message of its own, so it never rewrites the one that it denies.
        """
        own = self.signal.item
        others = (each for each in self.members if each.id != own.id and is_fact(each))
        return [own, *(each for each in others if stage_of(each) is stage_of(own))]

    @property
    def weight(self) -> tuple[int, float, int]:
        """Sorts the lightest story first."""
        return self.signal.urgency.rank, self.signal.impact_score, len(self.reports)

    def as_of(self, moment: datetime) -> "Account":
        return Account(self.signal, [each for each in self.members if each.first_seen_at <= moment])

    def description(self, language: Language) -> Description:
        return self._english if language == "en" else describe(self.reports, language)

    @cached_property
    def _english(self) -> Description:
        return describe(self.reports, "en")

    @property
    def is_results(self) -> bool:
        return self._english.kind is EventKind.RESULTS

    @property
    def facts(self) -> tuple[str | None, ...]:
        """Changes when, and only when, there is more to tell than another report."""
        return self._english.label, *self._english.lines, self.later.id if self.later else None

    def subject(self, language: Language) -> str:
        """Whom the label is about; with no label, every watched company that it touches."""
        item, company = self.signal.item, self._english.ticker
        if company is None:
            return list_tickers(item.touches, language)
        if company in item.touches or not item.touches:
            return company
        return _THROUGH.say(
            "zh" if language == "zh" else "en",
            company=company,
            tickers=list_tickers(item.touches, language),
        )

    @property
    def needs_headline(self) -> bool:
        """False for results whose headline is only figures, which the lines give better."""
        item = self.signal.item
        if self.signal.story_update or not (
            self.is_results and self._english.lines and item.reading
        ):
            return True
        clauses = _CLAUSE_END.split(item.title)
        has_only_figures = all(_figures_in(clause) for clause in clauses)
        return not (has_only_figures and len(item.reading.figures) >= len(clauses))

    @cached_property
    def later(self) -> Item | None:
        """A later headline with a fact that no line shows: a new figure, or results' guidance."""
        if not self.is_results:
            return self._latest_new_figure()
        return None if self._on_guidance is self.signal.item else self._on_guidance

    @property
    def cited(self) -> Item:
        """The report that `in_one_line` mainly rests on."""
        if self.is_results and self._english.sources:
            return self._english.sources[0]
        return self.later or self.signal.item

    @cached_property
    def _on_guidance(self) -> Item | None:
        """The first headline on guidance, if none has its figures. It may outweigh the results."""
        if any(figure.name.endswith(GUIDANCE) for figure, _ in figures_of(self.reports)):
            return None
        return next(filter(_gives_guidance, self.reports), None)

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
        """Without its subject."""
        item, told = self.signal.item, self.description(language)
        figures = self.description("zh" if language == "zh" else "en")
        headline = shorten(one_line((self.later or item).title), _MAX_HEADLINE_CHARS)
        lines = [
            line
            for line, source in zip(figures.lines, figures.sources, strict=True)
            if self.is_results or source != item or self.later or item.facts.form
        ]
        if self.is_results and lines:
            parts = [
                told.label,
                *lines[:_MAX_FIGURE_LINES],
                headline if self._on_guidance else None,
            ]
        else:
            # A filing's title names a form, where a headline says what happened.
            parts = [told.label if item.facts.form else None, headline, *lines[:1]]
        if change := self.signal.story_update:
            parts.insert(0, turn_in_words(change).say(language))
        return " · ".join(filter(None, parts))


def accounts_of(signals: Iterable[Signal], members: Members) -> list[Account]:
    """One for each story, the weightiest first, by its latest alert or its strongest signal."""
    by_story: defaultdict[str, list[Signal]] = defaultdict(list)
    for signal in sorted(signals, key=lambda each: (each.created_at, each.id)):
        by_story[signal.item.story_id].append(signal)
    accounts = [Account(_teller(each), members.get(id_, ())) for id_, each in by_story.items()]
    return sorted(accounts, key=lambda account: account.weight, reverse=True)


def is_fact(item: Item) -> bool:
    """An item stored without a reading counts as one."""
    return item.reading is None or item.reading.is_fact


def stage_of(item: Item) -> Stage:
    return item.reading.stage if item.reading else Stage.DONE


def list_tickers(tickers: Iterable[str], language: Language) -> str:
    distinct = list(dict.fromkeys(tickers))
    more = f" +{len(distinct) - _MAX_TICKERS}" if len(distinct) > _MAX_TICKERS else ""
    return one_line(", ".join(distinct[:_MAX_TICKERS])) + more or MARKET.say(language)


def _teller(signals: Sequence[Signal]) -> Signal:
    alerts = [each for each in signals if each.urgency.is_alert]
    if told := [each for each in alerts if each.timing.may_alert and not each.repeat_of_told]:
        return told[-1]
    return max(signals, key=lambda each: (each.urgency.rank, each.impact_score))


def _gives_guidance(item: Item) -> bool:
    reading = item.reading
    if not reading or reading.role is not Role.SUBJECT or origin_of(item) is Origin.SOCIAL:
        return False
    is_mentioned = reading.kind is not EventKind.RATING and bool(_GUIDANCE.search(item.title))
    return is_mentioned or reading.kind is EventKind.GUIDANCE


def _figures_in(text: str) -> list[TextFigure]:
    figures = (term.comparable() for term in split_terms(text) if isinstance(term, TextFigure))
    return [each for each in figures if each.unit != COUNT or each.value >= _LEAST_COUNT]
