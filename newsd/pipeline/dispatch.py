"""Feeding the inbox to the pipeline, most pressing first."""

import asyncio
import time
from collections.abc import Callable
from datetime import datetime
from typing import Protocol

from newsd.config.settings import Settings
from newsd.core.clock import Clock
from newsd.core.errors import StoreError
from newsd.core.signal import Signal
from newsd.core.waiting import wait_for_event
from newsd.pipeline.process import Pipeline
from newsd.store import inbox
from newsd.store.engine.writer import Store
from newsd.store.tables import ItemState

# Under load, items wait long for their summaries. Each holds some 50 kB meanwhile.
MAX_UNFINISHED = 250
_LOOK_AGAIN_S = 1.0
_REST_AFTER_STORE_ERROR_S = 2


def items_at_once(settings: Settings) -> int:
    """How many to score at once: enough to keep the model busy, but not to delay urgent news."""
    return max(settings.llm.max_in_flight // 2, 2) if settings.llm else 32


class InboxRunner(Protocol):
    """Feeds the inbox to a pipeline, in this process or through the job queue."""

    def wake(self) -> None: ...

    def stop(self) -> None: ...

    def stop_when_empty(self) -> None: ...

    async def run(self) -> None: ...


class Dispatcher:
    """Runs `process` on up to `width` items at once, in this process."""

    def __init__(
        self,
        store: Store,
        pipeline: Pipeline,
        now: Clock,
        width: int,
        on_signal: Callable[[Signal], None],
    ) -> None:
        self._store, self._pipeline, self._now = store, pipeline, now
        self._width, self._on_signal = width, on_signal
        self._unfinished: set[str] = set()
        self._scoring: set[str] = set()
        self._wake = asyncio.Event()
        self._stopping = False
        self._resume_at = 0.0
        self._emptying_as_of: datetime | None = None

    def wake(self) -> None:
        self._wake.set()

    def stop(self) -> None:
        """Make `run` start nothing more, and return when what it started is done."""
        self._stopping = True
        self.wake()

    def stop_when_empty(self) -> None:
        """Make `run` return once every item due by now has had one try."""
        self._emptying_as_of = self._now()
        self.wake()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as workers:
            while not self._stopping:
                self._wake.clear()
                last_round = self._emptying_as_of is not None and not self._unfinished
                for item_id in await self._next_items():
                    self._unfinished.add(item_id)
                    self._scoring.add(item_id)
                    workers.create_task(self._work(item_id))
                if last_round and not self._unfinished:
                    return
                await wait_for_event(self._wake, _LOOK_AGAIN_S)

    async def _next_items(self) -> list[str]:
        most = max(MAX_UNFINISHED, 2 * self._width)
        room = min(self._width - len(self._scoring), most - len(self._unfinished))
        if room <= 0:
            return []
        busy, now = set(self._unfinished), self._emptying_as_of or self._now()
        try:
            due = await self._store.read(inbox.due, ItemState.INBOX, now, self._width)
            # Items that a restart left without a summary take the slots that new items leave
            # free. One of them goes first each second, so that they cannot starve.
            if (not due and not busy) or time.monotonic() >= self._resume_at:
                self._resume_at = time.monotonic() + _LOOK_AGAIN_S
                begun = await self._store.read(
                    inbox.due, ItemState.FINISHING, now, len(busy) + room
                )
                left = [item_id for item_id in begun if item_id not in busy]
                due = [*left[:1], *due, *left[1:]]
        except StoreError as error:
            await self._rest_after(error)
            return []
        return [item_id for item_id in dict.fromkeys(due) if item_id not in busy][:room]

    async def _work(self, item_id: str) -> None:
        def scored(signal: Signal) -> None:
            self._on_signal(signal)
            self._scoring.discard(item_id)
            self.wake()

        try:
            await self._pipeline.process(item_id, scored)
        except StoreError as error:
            await self._rest_after(error)
        finally:
            self._unfinished.discard(item_id)
            self._scoring.discard(item_id)
            self.wake()

    async def _rest_after(self, error: StoreError) -> None:
        """Pause, as the item is still in the inbox. A single pass cannot wait, and so raises."""
        if self._emptying_as_of:
            raise error
        await asyncio.sleep(_REST_AFTER_STORE_ERROR_S)
