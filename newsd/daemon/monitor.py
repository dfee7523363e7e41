"""The health monitor: it decides whether this daemon is working, and tells whoever should know."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

import structlog

from newsd.alerts import notices
from newsd.alerts.delivery.direct import DirectNotices
from newsd.core.errors import FetchError, StoreError
from newsd.daemon.supervisor import Supervisor
from newsd.net.client import HttpClient
from newsd.ops import health
from newsd.ops.findings import findings_in, record_findings, task_findings
from newsd.ops.health import Problem, ProgressCheck
from newsd.pipeline import dead_letter
from newsd.pipeline.context import AppContext
from newsd.store.engine.writer import Store

log = structlog.get_logger()

_HEARTBEAT_TIMEOUT_S = 10


class HealthMonitor:
    """The one source of `problems`, for the heartbeat, the watchdog, the web and `status`."""

    def __init__(
        self,
        context: AppContext,
        store: Store,
        http: HttpClient,
        own_checks: Callable[[], Iterable[ProgressCheck]] = tuple,
    ) -> None:
        """`own_checks` gives the progress checks that only this process can make."""
        self._context, self._store, self._http = context, store, http
        self._own_checks, self._detector = own_checks, health.StallDetector()
        self._checks: list[ProgressCheck] = []
        self._stalls: list[Problem] = []
        self._was_healthy = True
        self._heartbeat_error: str | None = None

    @property
    def problems(self) -> list[Problem]:
        """Empty while the daemon is working. It never waits, so it answers during any outage."""
        if failure := self._store.health.failure(time.monotonic()):
            # Everything else stalls behind the database, and a restart would mend none of it.
            damaged = "the database is damaged, and needs: newsd db restore"
            summary = damaged if self._store.health.damage else "the database is failing"
            return [Problem(summary, self._context.redact(failure))]
        return self._stalls

    def start(self, supervisor: Supervisor, should_notify: Callable[[], bool]) -> None:
        """Keep `problems` fresh. People are told of them while `should_notify` is true."""
        settings = self._context.settings
        every_s = min(health.REPORT_EVERY_S, settings.web.stuck_after_s / 2)
        supervisor.auxiliary("health check", self._find_stalls, every_s=every_s)
        supervisor.auxiliary("health report", self.report, every_s=health.REPORT_EVERY_S)
        for destination in notices.recipients(settings):
            sender = DirectNotices(settings, destination, self._http)
            tell = partial(self._tell, sender, should_notify)
            supervisor.auxiliary(f"notices to {destination.name}", tell, every_s=0.5)

    async def report(self) -> None:
        """Store this daemon's health. It is also the write that tests a quiet database."""
        await self._store.write(health.save_report, self.problems, self._context.failures.by_task)

    async def check_incidents(self) -> None:
        """Open and close the incidents that go through the outbox."""
        context, store = self._context, self._store
        # Failing tasks come first, as the rest of this check may be one of them.
        tasks = await store.read(health.task_results, context, context.failures.by_task)
        if findings := await store.read(task_findings, tasks):
            await store.write(record_findings, context, findings)
        if ids := await store.read(dead_letter.unannounced):
            await store.write(dead_letter.announce, context, ids)
        if findings := await store.read(findings_in, context):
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
        with suppress(StoreError):
            reading = self._store.read(health.progress_checks_in, self._context)
            self._checks = await self._store.unless_blocked(reading)
        checks = [*self._own_checks(), *self._checks]
        self._stalls = self._detector.stalled(checks, time.monotonic())
        if (problems := self.problems) and self._was_healthy:
            log.error("newsd is not working", why="; ".join(map(str, problems)))
        elif not problems and not self._was_healthy:
            log.info("newsd is working again")
        self._was_healthy = not problems

    async def _tell(self, sender: DirectNotices, should_notify: Callable[[], bool]) -> None:
        """Send a change of health. A failing model, source or destination has its own notice."""
        direct = [p for p in self.problems if p.restart_may_help or p not in self._stalls]
        if not direct or should_notify():
            await sender.update(str(direct[0]) if direct else None, self._context.now())
