"""The health monitor: it decides whether this daemon is working, and tells whoever should know."""

import asyncio
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

import structlog

from newsd.alerts import notices
from newsd.alerts.delivery.direct import DirectNotices
from newsd.core.clock import system_clock
from newsd.core.errors import FetchError, StoreError
from newsd.daemon.supervisor import Supervisor
from newsd.net.client import HttpClient
from newsd.ops.findings import findings_in, record_findings
from newsd.ops.health import (
    REPORT_EVERY_S,
    Problem,
    StallDetector,
    Wait,
    task_results,
    this_process,
    waits_in,
)
from newsd.pipeline import dead_letter
from newsd.pipeline.context import AppContext
from newsd.store import health_reports
from newsd.store.engine.writer import Store
from newsd.store.health_reports import HealthReport

log = structlog.get_logger()

_HEARTBEAT_TIMEOUT_S = 10
_RETRY_NOTICE_S = 5


class HealthMonitor:
    """The one source of `problems`, for the heartbeat, the watchdog, the web and `status`."""

    def __init__(
        self,
        context: AppContext,
        store: Store,
        http: HttpClient,
        own_waits: Callable[[], Iterable[Wait]] = tuple,
    ) -> None:
        """`own_waits` gives those that only this process can see."""
        self._context, self._store, self._http = context, store, http
        self._own_waits, self._detector = own_waits, StallDetector()
        self._stalls: list[Problem] = []
        self._was_healthy = True
        self._heartbeat_error: str | None = None

    @property
    def problems(self) -> list[Problem]:
        """Empty while the daemon is working. It never waits, so it answers during any outage."""
        if failure := self._store.health.failure(time.monotonic()):
            # Everything else stalls behind the database, and a restart would mend none of it.
            return [Problem("the database is failing", self._context.redact(failure))]
        return self._stalls

    def start(self, supervisor: Supervisor, speaks: Callable[[], bool]) -> None:
        """Keep `problems` fresh. People are told of them while `speaks` is true."""
        settings = self._context.settings
        every_s = min(REPORT_EVERY_S, settings.web.stuck_after_s / 2)
        supervisor.auxiliary("health check", self._find_stalls, every_s=every_s)
        supervisor.auxiliary("health report", self.report, every_s=REPORT_EVERY_S)
        for destination in notices.recipients(settings):
            tell = partial(self._tell, DirectNotices(settings, destination, self._http), speaks)
            supervisor.auxiliary(f"notices to {destination.name}", tell, every_s=0.5)

    async def report(self) -> None:
        """Store this daemon's health. It is also the write that tests a quiet database."""
        report = HealthReport(
            process=this_process(),
            written_at=system_clock(),
            problems=list(map(str, self.problems)),
            tasks=self._context.failures.by_task,
        )
        await self._store.write(health_reports.save, report)

    async def check_incidents(self) -> None:
        """Open and close the incidents that go through the outbox."""
        context, store = self._context, self._store
        if ids := await store.read(dead_letter.unannounced):
            await store.write(dead_letter.announce, context, ids)
        tasks = await store.read(task_results, context, dict(context.failures.by_task))
        if findings := await store.read(findings_in, context, tasks):
            await store.write(record_findings, context, findings)

    async def beat(self) -> None:
        """Call `heartbeat_url`, if a write commits now and there is no problem."""
        url = self._context.settings.alerts.heartbeat_url
        if url is None:
            return
        await self.report()
        if self.problems:
            return
        try:
            answer = await self._http.request(
                "GET", url.get_secret_value(), timeout_s=_HEARTBEAT_TIMEOUT_S
            )
            answer.raise_for_status()
            self._heartbeat_error = None
        except FetchError as error:
            if str(error) != self._heartbeat_error:
                log.warning("The heartbeat was not sent", error=str(error))
            self._heartbeat_error = str(error)

    async def _find_stalls(self) -> None:
        waits = list(self._own_waits())
        with suppress(StoreError):
            waits += await self._store.unless_blocked(self._store.read(waits_in, self._context))
        self._stalls = self._detector.stalled(waits, time.monotonic())
        if (problems := self.problems) and self._was_healthy:
            log.error("newsd is not working", why="; ".join(map(str, problems)))
        elif not problems and not self._was_healthy:
            log.info("newsd is working again")
        self._was_healthy = not problems

    async def _tell(self, direct: DirectNotices, speaks: Callable[[], bool]) -> None:
        """A failing model, source or destination has an incident of its own, so is left out."""
        problems = self.problems
        ours = [each for each in problems if each.restart_may_help or each not in self._stalls]
        if ours and not speaks():
            return
        try:
            await direct.update(str(ours[0]) if ours else None, self._context.now())
        except FetchError as error:
            await asyncio.sleep(max(error.retry_after_s or 0, _RETRY_NOTICE_S))
