"""Emptying one destination's share of the outbox. Each has its own, so none waits for another."""

import asyncio
import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence

import structlog
from sqlalchemy import Connection

from newsd.alerts import pacing
from newsd.alerts.channels.base import RejectedError
from newsd.config.destinations import DestinationSettings
from newsd.config.settings import Settings
from newsd.core.clock import Clock
from newsd.core.errors import FetchError, StoreError
from newsd.core.failures import Failures
from newsd.core.waiting import wait_for_event
from newsd.net.client import HttpClient
from newsd.store import outbox
from newsd.store.engine.writer import Store
from newsd.store.outbox import Delivery

log = structlog.get_logger()

# `run --once` sits out a few short waits that a service asks for, and leaves the rest.
LONGEST_WAIT_IN_ONE_RUN_S = 30
MOST_THROTTLES_IN_ONE_RUN = 3
LOOK_AGAIN_S = 0.5
_REST_AFTER_ERROR_S = 2

Write = Callable[[Connection], None]


class DeliveryWorker(ABC):
    """The loop that every kind of destination shares: step, wait, and record how a try ended."""

    def __init__(
        self,
        settings: Settings,
        destination: DestinationSettings,
        store: Store,
        http: HttpClient,
        now: Clock,
        failures: Failures,
    ) -> None:
        self.name, self._failures = f"delivery to {destination.name}", failures
        self._settings, self._destination = settings, destination
        self._store, self._http, self._now = store, http, now
        self._wake = asyncio.Event()
        self._stopping = self._once_each = False
        self._tried: set[str] = set()
        self._throttles = 0
        self.sent = 0
        self.steps = 0
        """Rises for as long as the loop is turning, even with nothing to send."""

    def wake(self) -> None:
        self._wake.set()

    def stop(self) -> None:
        """Make `run` return once nothing is due."""
        self._stopping = True
        self.wake()

    async def run(self, *, once_each: bool = False) -> None:
        self._once_each = once_each
        patience_s = LONGEST_WAIT_IN_ONE_RUN_S if once_each else 0
        while self._throttles < MOST_THROTTLES_IN_ONE_RUN:
            self._wake.clear()
            stopping = self._stopping
            wait_s = await self._contained_step()
            if stopping and (wait_s is None or wait_s > patience_s):
                return
            if wait_s != 0:
                await wait_for_event(self._wake, min(wait_s or LOOK_AGAIN_S, LOOK_AGAIN_S))

    async def _contained_step(self) -> float | None:
        """Log an error and carry on. If it persists, the monitor sees `steps` stand still."""
        with contextlib.suppress(StoreError), self._failures.contain(self.name):
            wait_s = await self.step()
            self.steps += 1
            return wait_s
        await asyncio.sleep(_REST_AFTER_ERROR_S)
        return None

    @abstractmethod
    async def step(self) -> float | None:
        """Do the next thing that is due, and return 0.

        If the service must first be left alone, return for how many seconds; if nothing is due,
        None.
        """

    @property
    def _last_chance(self) -> bool:
        """Whether `run --once` is about to exit, so that nothing may wait for a later message."""
        return self._once_each and self._stopping

    async def _record(self, work: Write) -> None:
        """Write until it succeeds, as what is sent but not recorded would be sent again."""
        while True:
            try:
                return await self._store.write(work)
            except StoreError:
                if self._stopping:
                    raise
                await asyncio.sleep(_REST_AFTER_ERROR_S)

    @contextlib.contextmanager
    def _bugs_as_rejections(self) -> Iterator[None]:
        """Treat a bug that one message triggers as that message's refusal, so that others go."""
        try:
            yield
        except (FetchError, StoreError):
            raise
        except Exception as error:
            log.exception("A channel failed")
            raise RejectedError(f"newsd could not send it ({type(error).__name__})") from None

    def _note_sent(self, together: Sequence[Delivery]) -> None:
        self.sent += sum(each.is_signal for each in together)
        for each in together:
            what = "Alert" if each.is_signal else each.kind.capitalize()
            log.info(f"{what} delivered", id=each.id, destination=each.destination)

    def _failure(self, together: Sequence[Delivery], error: FetchError) -> Write:
        """Note a failed try, and return the work that records it."""
        now, rejected = self._now(), isinstance(error, RejectedError)
        # Nobody knows yet which of them the service objects to, so each is retried alone.
        splits = rejected and len(together) > 1
        if self._once_each and error.retry_after_s:
            self._throttles += 1
        elif self._once_each and not splits:
            self._tried.update(each.id for each in together)
        again_at = [now if splits else pacing.next_try_at(error, d, now) for d in together]
        where = {"id": together[0].id, "destination": self._destination.name, "error": str(error)}
        if None in again_at:
            log.error("Alert refused for good", **where)
        elif not all(each.attempts for each in together):
            log.warning("Alert not delivered; it stays in the outbox", **where)

        def record(connection: Connection) -> None:
            for each, at in zip(together, again_at, strict=True):
                outbox.record_failure(connection, each, str(error), at, rejected=rejected)

        return record
