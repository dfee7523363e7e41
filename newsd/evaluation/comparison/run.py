"""One comparison from start to end: read the period, estimate, buy what is missing, report."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from itertools import chain
from typing import Self

from sqlalchemy import Connection

from newsd.core.errors import InputError
from newsd.core.quota import Quota
from newsd.core.reply import Reply
from newsd.core.signal import Signal, Timing
from newsd.core.text import count_of
from newsd.core.waiting import wait_for_event
from newsd.evaluation.comparison.asking import Buyer
from newsd.evaluation.comparison.changes import LaneChanges
from newsd.evaluation.comparison.report import Comparison, changed_stories, count_votes, side_of
from newsd.evaluation.comparison.scoring import ComparedItem, Progress, Rescorer
from newsd.llm.budget import Budget
from newsd.llm.client import open_model_client
from newsd.llm.errors import Cause, ModelError
from newsd.llm.usage import usage_of
from newsd.pipeline.context import AppContext
from newsd.pipeline.rescoring import Period, count_from_other_models, signals_under
from newsd.pipeline.watchlist_cache import watched_companies
from newsd.store import feedback, items, signals, sources
from newsd.store.engine.writer import Store
from newsd.store.tables import ItemState
from newsd.watchlist.relevance import RelevanceIndex
from newsd.watchlist.rules import current_rules

# Providers count by the minute.
RATE_LIMIT_WAIT_S = 60


@dataclass
class ComparisonRun:
    current: AppContext
    other: AppContext
    period: Period
    changes: LaneChanges
    relevance: RelevanceIndex
    items: list[ComparedItem]
    bought: list[Reply] = field(default_factory=list)

    @classmethod
    async def start(
        cls, store: Store, current: AppContext, other: AppContext, days: int, progress: Progress
    ) -> Self:
        """Score all that can be scored without a call."""
        period = await store.read(_period, current, days)
        rules = await store.read(current_rules, other.rules)
        relevance = other.relevance_of(await store.read(watched_companies, other.tickers), rules)
        changes = LaneChanges(current, other, await store.read(sources.states))
        rescorer = Rescorer(store, other, changes, relevance)
        found = await rescorer.rescore(await store.read(_items_of, period), None, progress)
        return cls(current, other, period, changes, relevance, found)

    async def buy(
        self, store: Store, quota: Quota, stopped: asyncio.Event, progress: Progress
    ) -> None:
        """Ask what is unanswered. After a rate limit it waits and goes on, while that helps."""
        other, llm = self.other, self.other.settings.llm
        assert llm is not None
        rescorer = Rescorer(store, other, self.changes, self.relevance)
        budget = Budget(llm, quota, other.now)
        async with open_model_client(llm, other.hosts, other.redact, budget) as client:
            buyer = Buyer(client, stopped, self.bought)
            while True:
                before = len(self.bought)
                await self._ask_again(rescorer, buyer, progress)
                if not self.has_failed_with(Cause.RATE_LIMITED) or len(self.bought) == before:
                    return
                if await wait_for_event(stopped, RATE_LIMIT_WAIT_S):
                    return

    def has_failed_with(self, cause: Cause) -> bool:
        return any(error.cause is cause for error in self._errors)

    async def _ask_again(self, rescorer: Rescorer, buyer: Buyer, progress: Progress) -> None:
        open_stories = self._unscored_stories
        done = [each for each in self.items if each.stored.item.story_id not in open_stories]
        left = [
            ComparedItem(each.stored, each.recorded)
            for each in self.items
            if each.stored.item.story_id in open_stories
        ]
        self.items = done + await rescorer.rescore(left, buyer, progress)

    @property
    def _unscored_stories(self) -> set[str]:
        return {each.stored.item.story_id for each in self.items if not each.is_scored}

    @property
    def _errors(self) -> list[ModelError]:
        return [error for each in self.items for error in each.errors]

    def report(self, connection: Connection, notes: Sequence[str]) -> Comparison:
        left_out = self._unscored_stories
        compared = [each for each in self.items if each.stored.item.story_id not in left_out]

        def merged(context: AppContext, found: Sequence[Signal | None]) -> list[Signal]:
            period = replace(self.period, signals=list(filter(None, found)))
            rules = current_rules(connection, context.rules)
            under = signals_under(connection, context, rules, period)
            return [each for each in under if each.item.story_id not in left_out]

        ours = merged(self.current, [each.recorded for each in self.items])
        theirs = merged(self.other, [each.signal for each in self.items])
        story_ids = list({each.item.story_id for each in (*ours, *theirs)})
        changed = changed_stories(ours, theirs, feedback.on_stories(connection, story_ids))
        recorded_replies = [reply for each in compared for reply in each.recorded_replies]
        return Comparison(
            since=self.period.start,
            items=len(compared),
            stories=len(story_ids),
            unscored_items=sum(not each.is_scored for each in self.items),
            error=_main_error(self._errors),
            gained=changed["gained"],
            lost=changed["lost"],
            later=changed["later"],
            earlier=changed["earlier"],
            regraded=changed["regraded"],
            votes=count_votes(chain(*changed.values())),
            current=side_of(self.current.settings, ours, recorded_replies),
            other=side_of(self.other.settings, theirs, [r for e in compared for r in e.replies]),
            paid=usage_of(self.bought),
            notes=[*notes, *self._notes(compared)],
        )

    def _notes(self, compared: Sequence[ComparedItem]) -> Iterator[str]:
        if Timing.OFFLINE in self.period.timings:
            yield "No source gave news in these days, so the records from `analyze` are compared."
        if otherwise := count_from_other_models(self.period.signals, self.current.settings):
            yield (
                f"Another model or prompt than the current config's scored "
                f"{count_of(otherwise, 'signal')}. The current side shows the recorded answers."
            )
        if unusable := [error for each in compared for error in each.unusable]:
            yield (
                f"The other config's model gave no usable answer to "
                f"{count_of(len(unusable), 'question')} ({_main_error(unusable)}). "
                f"Those lanes count as its `fallback` says."
            )


def _period(connection: Connection, context: AppContext, days: int) -> Period:
    start = context.now() - timedelta(days=days)
    period = Period.read(connection, start)
    if not period.signals:
        period = Period.read(connection, start, [Timing.OFFLINE])
    if period.signals:
        return period
    newest = signals.newest(connection, 1)
    if not newest:
        hint = "Let `newsd run` gather some first"
    elif newest[0].created_at < start:
        hint = f"The newest is of {newest[0].created_at:%Y-%m-%d}; reach it with a larger --days"
    else:
        hint = "All of it was too old to send when it arrived"
    raise InputError(
        f"{context.database} has no news to compare from the last {count_of(days, 'day')}. {hint}"
    )


def _items_of(connection: Connection, period: Period) -> list[ComparedItem]:
    """Those with a signal, and then the repeats, each in its order."""
    stored = items.by_id(connection, [signal.item.id for signal in period.signals])
    seen = items.since(connection, period.start, period.timings)
    return [
        *(ComparedItem(stored[signal.item.id], signal) for signal in period.signals),
        *(ComparedItem(each, None) for each in seen if each.state is ItemState.REPEAT),
    ]


def _main_error(errors: Sequence[ModelError]) -> str | None:
    """The commonest error. An open circuit counts last, as another error caused it."""
    causes = [each for each in errors if each.cause is not Cause.CIRCUIT_OPEN] or errors
    return Counter(map(str, causes)).most_common(1)[0][0] if causes else None
