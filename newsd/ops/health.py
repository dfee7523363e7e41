"""Whether newsd can do its job, judged from real progress.

The daemon works this out once. Its heartbeat, watchdog, `/healthz`, metrics and dashboard read
the result in memory, and `newsd status` reads it from the report that the daemon keeps writing.
"""

import os
import socket
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection

from newsd.core.clock import describe_duration, system_clock
from newsd.pipeline.context import AppContext
from newsd.pipeline.watchlist_cache import sources_and_states
from newsd.store import activity, health_reports, outbox, signals
from newsd.store.engine.lock import DaemonProcess, daemons
from newsd.store.health_reports import HealthReport

REPORT_EVERY_S = 3
_OVERDUE = timedelta(seconds=10)


class Problem(NamedTuple):
    """One reason why newsd cannot do its job."""

    summary: str
    """Names no path or host, as anyone may ask `/healthz`."""
    detail: str = ""
    restart_may_help: bool = False

    def __str__(self) -> str:
        return f"{self.summary} ({self.detail})" if self.detail else self.summary


class ProgressCheck(NamedTuple):
    """Work that is waiting. It is a problem once `progress` has not changed for `patience_s`."""

    summary: str
    progress: object
    patience_s: float
    restart_may_help: bool


class StallDetector:
    """Times progress on the monotonic clock, so that a jump of the real one raises no alarm."""

    def __init__(self) -> None:
        self._since: dict[tuple[str, object], float] = {}

    def stalled(self, checks: Iterable[ProgressCheck], now: float) -> list[Problem]:
        """Give every check that applies, each time. One that is left out starts afresh."""
        by_key = {(check.summary, check.progress): check for check in checks}
        self._since = {key: self._since.get(key, now) for key in by_key}
        return [
            Problem(
                f"{check.summary} for {describe_duration(waited_s)}", "", check.restart_may_help
            )
            for key, check in by_key.items()
            if (waited_s := now - self._since[key]) >= check.patience_s
        ]


def progress_checks_in(connection: Connection, context: AppContext) -> list[ProgressCheck]:
    """The checks that the database can answer: of the inbox, the sources and the destinations."""
    checks, patience_s = [], context.settings.web.stuck_after_s
    if oldest := activity.oldest_waiting_at(connection):
        progress = (oldest, activity.last_signal_at(connection))
        is_ours = signals.why_unanswered(connection) is None  # else it is the model that fails
        summary = "items wait, and none has been scored"
        checks.append(ProgressCheck(summary, progress, patience_s, is_ours))
    polled = sources_and_states(connection, context)
    active = [state for source, state in polled if source.is_active(state)]
    if active and all(state and state.failures for state in active):
        checks.append(ProgressCheck("no source has answered", None, patience_s, False))
    refusing = {each.destination for each in outbox.backlog(connection) if each.keeps_failing}
    if (names := {each.name for each in context.settings.destinations}) and names <= refusing:
        progress_of_any = tuple(outbox.last_sent_at(connection, name) for name in sorted(names))
        summary = "no destination has taken a message"
        checks.append(ProgressCheck(summary, progress_of_any, patience_s, False))
    return checks


def _this_process() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def save_report(
    connection: Connection, problems: Iterable[Problem], tasks: Mapping[str, str | None]
) -> None:
    report = HealthReport(
        process=_this_process(),
        written_at=system_clock(),
        problems=list(map(str, problems)),
        tasks=dict(tasks),
    )
    health_reports.save(connection, report)


def reported_problems(connection: Connection, context: AppContext, now: datetime) -> Iterator[str]:
    """What other daemons say is wrong, or that they have stopped saying. `now` is the real time."""
    others = _other_daemons(connection, context)
    for daemon, report in others:
        prefix = f"{daemon.host}:{daemon.pid}: " if len(others) > 1 else ""
        heard_at = report.written_at if report else daemon.since
        if heard_at and now - heard_at > _OVERDUE:
            silent_for = describe_duration((now - heard_at).total_seconds())
            yield (
                f"{prefix}it has written nothing to the database for {silent_for} (is the disk "
                "full, or the database locked, read-only or replaced?)"
            )
        elif report:
            yield from (prefix + problem for problem in report.problems)


def task_results(
    connection: Connection, context: AppContext, own: Mapping[str, str | None]
) -> dict[str, str | None]:
    """`Failures.by_task` of this process and every other daemon. A failure anywhere counts."""
    reports = [report.tasks for _, report in _other_daemons(connection, context) if report]
    results = [result for tasks in (own, *reports) for result in tasks.items()]
    return dict(sorted(results, key=lambda result: result[1] is not None))


def _other_daemons(
    connection: Connection, context: AppContext
) -> list[tuple[DaemonProcess, HealthReport | None]]:
    reports, found = health_reports.by_process(connection), []
    for daemon in daemons(connection, context.database):
        if (name := f"{daemon.host}:{daemon.pid}") != _this_process():
            report = reports.get(name)
            # In a container, an earlier daemon may have had the same process id.
            is_old = report and daemon.since and report.written_at < daemon.since
            found.append((daemon, None if is_old else report))
    return found
