"""Each stored item's lane results under the other config. Only new requests reach a model."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from newsd.agents.case import Case, CaseCache
from newsd.agents.evidence import ItemContext
from newsd.agents.lane_runner import LaneRunner, local_results
from newsd.aggregation.merge import UrgencyBounds, merge_answers
from newsd.core.reply import Reply
from newsd.core.signal import LaneResult, Signal, answers_in
from newsd.evaluation.comparison.asking import Buyer, ComparisonLedger, ItemAsker
from newsd.evaluation.comparison.changes import LaneChanges
from newsd.llm.errors import Cause, ModelError
from newsd.llm.question import Question
from newsd.market.sessions import load_calendars_for
from newsd.orchestrator.plan import plan_for
from newsd.pipeline.background import background_of
from newsd.pipeline.context import AppContext
from newsd.pipeline.dispatch import items_at_once
from newsd.pipeline.repeats import signal_to_share
from newsd.pipeline.rescoring import merged_again
from newsd.pipeline.score import Scorer, wants_second_pass
from newsd.store import ledger, signals
from newsd.store.engine.writer import Store
from newsd.store.items import StoredItem
from newsd.watchlist.relevance import RelevanceIndex

Progress = Callable[[int, int], None]
"""Told how many items are done, and how many there are."""


@dataclass(frozen=True)
class ComparedItem:
    stored: StoredItem
    recorded: Signal | None
    """None for a repeat that shared another item's signal."""
    recorded_replies: Sequence[Reply] = ()
    signal: Signal | None = None
    """Under the other config, before the user's rules. None if it would share a signal."""
    replies: Sequence[Reply] = ()
    unanswered: Sequence[Question] = ()
    errors: Sequence[ModelError] = ()
    unusable: Sequence[ModelError] = ()
    """Why paid answers were given up on. Unlike an error, that is the model's own result."""

    @property
    def is_scored(self) -> bool:
        return not (self.unanswered or self.errors)


class Rescorer:
    def __init__(
        self, store: Store, other: AppContext, changes: LaneChanges, relevance: RelevanceIndex
    ) -> None:
        self._store, self._other, self._settings = store, other, other.settings
        self._changes, self._relevance, self._local = changes, relevance, Scorer(other, None)

    async def rescore(
        self, items: Sequence[ComparedItem], buyer: Buyer | None, progress: Progress
    ) -> list[ComparedItem]:
        """Leads come before their repeats. With no buyer, nothing is asked or written."""
        by_lead: defaultdict[str, list[ComparedItem]] = defaultdict(list)
        for each in items:
            by_lead[each.stored.repeats or each.stored.item.id].append(each)
        waiting, found = iter(by_lead.values()), list[ComparedItem]()

        async def work() -> None:
            for group in waiting:
                found.extend(await self._lead_and_repeats(group, buyer))
                progress(len(found), len(items))

        await asyncio.gather(*(work() for _ in range(items_at_once(self._settings))))
        return found

    async def _lead_and_repeats(
        self, group: Sequence[ComparedItem], buyer: Buyer | None
    ) -> list[ComparedItem]:
        """As in the daemon, a repeat is scored only if no signal so far can stand for it."""
        found: list[ComparedItem] = []
        for given in group:
            written = [each.signal for each in found if each.signal]
            if written and not self._changes.asks_the_same:
                is_settled = all(each.is_scored for each in found)
                is_needed = is_settled and not signal_to_share(written, given.stored)
            else:
                is_needed = given.recorded is not None
            replies = await self._store.read(ledger.replies_for, given.stored.item.id)
            item = replace(given, recorded_replies=_of(self._changes.ours.lane_ids, replies))
            found.append(await self._score(item, written, replies, buyer) if is_needed else item)
        return found

    async def _score(
        self,
        item: ComparedItem,
        written: Sequence[Signal],
        replies: defaultdict[str, list[Reply]],
        buyer: Buyer | None,
    ) -> ComparedItem:
        stored, changes = item.stored, self._changes
        kept, missing = changes.split(item.recorded)
        item = replace(item, replies=_of([each.agent_id for each in kept], replies))
        if item.recorded and (
            not item.recorded.agents_breakdown or changes.needs_no_calls(missing)
        ):
            return replace(item, signal=self._with_results(item.recorded, kept))

        await load_calendars_for(stored.item.touches, stored.item.published_at)
        case = CaseCache().take(stored, self._relevance)
        signal = item.recorded or self._signal_for_repeat(case, stored, written)
        if (llm := self._settings.llm) is None:
            results = changes.in_order([*kept, *local_results(case, missing)])
            return replace(item, signal=self._with_results(signal, results))

        saved = ComparisonLedger(
            self._store, case.item.id, replies, changes.ids, changes.unchanged, self._other.now
        )
        # Never `important`: the share of the budget kept for big news is the daemon's.
        work = ItemContext(
            case=case,
            timing=stored.timing,
            ledger=saved,
            important=False,
            rank=stored.rank,
            already_told=await self._store.read(signals.already_told, case.item, stored.timing),
            background=await self._store.read(background_of, case.item),
        )
        asker = ItemAsker(llm, case, buyer)
        results = await self._ask(work, asker, kept, missing)
        if not (asker.errors or any(each.answer for each in results)):
            asker.errors.append(ModelError(Cause.BAD_ANSWER, "no lane gave a usable answer"))
        return replace(
            item,
            signal=self._with_results(signal, results),
            replies=[*item.replies, *(r for caller in asker.asked for r in saved.saved(caller))],
            unanswered=asker.unanswered,
            errors=asker.errors,
            unusable=asker.unusable,
        )

    async def _ask(
        self,
        work: ItemContext,
        asker: ItemAsker,
        kept: Sequence[LaneResult],
        missing: Sequence[str],
    ) -> list[LaneResult]:
        settings = self._settings
        runner = LaneRunner(settings, asker, None, self._other.failures)
        results = self._changes.in_order([*kept, *await runner.run(work, missing)])
        answers = answers_in(results)
        if asker.errors or not answers:
            return results
        draft = merge_answers(answers, settings, UrgencyBounds.of(work.case.item, settings))
        if wants_second_pass(settings, draft.urgency):
            return await runner.reconsider(work, results)
        return results

    def _with_results(self, signal: Signal, results: Sequence[LaneResult]) -> Signal:
        changes = {"agents_breakdown": tuple(results), "degraded": any(r.error for r in results)}
        return merged_again(signal.model_copy(update=changes), self._settings)

    def _signal_for_repeat(
        self, case: Case, stored: StoredItem, written: Sequence[Signal]
    ) -> Signal:
        """Dated when the daemon would have scored it: on arrival, but after its lead."""
        plan = plan_for(case.item, self._changes.enabled, self._settings.orchestrator, None)
        signal = self._local.score_locally(case, stored.timing, (), plan)
        at = max(case.item.first_seen_at, *(each.created_at for each in written))
        return signal.model_copy(update={"created_at": at, "timing": stored.timing})


def _of(lanes: Collection[str], replies: Mapping[str, Sequence[Reply]]) -> list[Reply]:
    """What the daemon bought for these lanes, second passes included."""
    return [r for lane in lanes for caller in (lane, f"{lane}:second") for r in replies[caller]]
