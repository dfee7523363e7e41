"""The pipeline on a file's records, for `newsd analyze`. Nothing here can send an alert."""

import asyncio
import hashlib
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from newsd.agents.case import Case
from newsd.core.item import Item
from newsd.core.signal import Timing
from newsd.pipeline.batch_backends import Desk, scratch_desk, stored_desk
from newsd.pipeline.context import AppContext
from newsd.pipeline.dispatch import items_at_once
from newsd.pipeline.ingest import HISTORY
from newsd.pipeline.process import Outcome
from newsd.pipeline.triage import Arrival, Triage
from newsd.sources.records import BadRecord, NewsRecord
from newsd.store.items import StoredItem

SOURCE_NAME = "analyze"
_Scoring = asyncio.Task[Outcome]


@dataclass(frozen=True)
class Analysed:
    item: Item
    duplicate: bool
    outcome: Outcome


async def analyse(
    context: AppContext,
    records: Sequence[NewsRecord | BadRecord],
    emit: Callable[[Analysed | BadRecord], None],
    *,
    store: bool,
    stop: asyncio.Event,
) -> None:
    """Emit one result for each record, in order, until the end or until `stop` is set."""
    prefix, width = _id_prefix(context), items_at_once(context.settings)
    arrivals = [r if isinstance(r, BadRecord) else _arrival(r, context, prefix) for r in records]
    readable = [arrival for arrival in arrivals if isinstance(arrival, Arrival)]
    async with (stored_desk if store else scratch_desk)(context) as desk:
        history = await _history(desk, prefix, readable)
        triage = Triage(history, desk.relevance, stories=context.settings.stories.enabled)
        run = _Run(desk, triage, emit, Counter(each.id for each in readable))
        for start in range(0, len(arrivals), width):
            if stop.is_set():
                break
            await run.start(arrivals[start : start + width])
            await run.emit_all_but(width)
        await run.emit_all_but(0)


class _Run:
    def __init__(
        self,
        desk: Desk,
        triage: Triage,
        emit: Callable[[Analysed | BadRecord], None],
        copies: Counter[str],
    ) -> None:
        self._desk, self._triage, self._emit = desk, triage, emit
        self._copies_left = copies
        self._started: dict[str, tuple[Item, _Scoring | None]] = {}
        self._last_in_line: dict[str, _Scoring] = {}
        self._waiting: deque[BadRecord | tuple[str, bool]] = deque()

    async def start(self, chunk: Sequence[Arrival | BadRecord]) -> None:
        admitted: dict[str, tuple[StoredItem, Case | None]] = {}
        for arrival in chunk:
            if isinstance(arrival, BadRecord):
                self._waiting.append(arrival)
                continue
            seen = arrival.id in self._started or arrival.id in admitted
            if not seen:
                admitted[arrival.id] = self._triage.admit(arrival, self._desk.relevance)
            self._waiting.append((arrival.id, seen))
        await self._desk.receive([stored for stored, _ in admitted.values()])
        for id_, (stored, case) in admitted.items():
            self._started[id_] = stored.item, self._score(stored, case) if case else None

    async def emit_all_but(self, keep: int) -> None:
        while len(self._waiting) > keep:
            head = self._waiting.popleft()
            if isinstance(head, BadRecord):
                self._emit(head)
                continue
            id_, seen = head
            item, scoring = self._started[id_]
            self._copies_left[id_] -= 1
            if not self._copies_left[id_]:
                del self._started[id_]
            outcome = await scoring if scoring else Outcome(None)
            # An item stored by an earlier run keeps the story that it was given then.
            item = outcome.repeat or (outcome.signal.item if outcome.signal else item)
            self._emit(Analysed(item, seen or outcome.repeat is not None, outcome))

    def _score(self, stored: StoredItem, case: Case) -> _Scoring:
        """An item and its repeats take turns, as each may be spared by one before it."""
        lead_id = stored.repeats or stored.item.id
        ahead = self._last_in_line.get(lead_id)

        async def in_turn() -> Outcome:
            if ahead:
                await ahead
            outcome = await self._desk.score(stored, case)
            if self._last_in_line[lead_id] is scoring:
                del self._last_in_line[lead_id]
            return outcome

        scoring = self._last_in_line[lead_id] = asyncio.create_task(in_turn())
        return scoring


async def _history(desk: Desk, prefix: str, arrivals: Sequence[Arrival]) -> list[StoredItem]:
    """What earlier runs stored in the days before this file begins, so that stories go on."""
    if not arrivals:
        return []
    begins, own = min(each.seen_at for each in arrivals), {each.id for each in arrivals}
    earlier = await desk.analysed_between(prefix, begins - HISTORY, begins)
    return [stored for stored in earlier if stored.item.id not in own]


def _id_prefix(context: AppContext) -> str:
    """Runs share their items only if they share the settings that shape a signal."""
    settings = context.settings
    llm = settings.llm and (settings.llm.model, settings.llm.backup_model)
    shaping = (settings.lanes, settings.orchestrator, settings.aggregation, settings.stories)
    return _digest((llm, shaping))[:6]


def _arrival(record: NewsRecord, context: AppContext, prefix: str) -> Arrival:
    """The same record under the same settings is the same item, so it is never paid for twice."""
    entry = record.entry
    identity = (entry.title, entry.summary, entry.url, entry.published_at, entry.tickers)
    return Arrival(
        id=prefix + _digest((record.source_kind, identity))[:16],
        entry=entry,
        source=SOURCE_NAME,
        source_kind=record.source_kind,
        seen_at=entry.published_at or context.now(),
        timing=Timing.OFFLINE,
    )


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()
