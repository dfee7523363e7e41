"""Noticing when silence would not mean no news, and showing that the daemon is alive."""

import asyncio
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

import structlog
from sqlalchemy import Connection

from newsd.alerts import notices
from newsd.core.errors import FetchError, StoreError
from newsd.core.signal import Signal
from newsd.core.source_state import SourceState
from newsd.core.text import count_of
from newsd.daemon.setup import Setup
from newsd.net.client import HttpClient
from newsd.sources.health import health_of
from newsd.sources.kind import Source
from newsd.store import inbox, live_signals, outbox, sources, troubles
from newsd.store.tables.alerts import DeliveryState
from newsd.store.writer import Store

log = structlog.get_logger()

CHECK_EVERY_S = 5
DEAD_AFTER_FAILURES = 5
LONG_BAN = timedelta(minutes=30)
STALE_FOR = timedelta(minutes=15)
DEGRADED_IN_A_ROW = 3
MODEL_FAILING_FOR = timedelta(minutes=2)
MODEL_WELL_FOR = timedelta(minutes=5)
REFUSED_TRIES = 5
_OVER_BUDGET = "over_budget:"
_OURS = ("source:", "destination:")
_HEARTBEAT_TIMEOUT_S = 10


class Finding(NamedTuple):
    """Where the evidence is mixed there is no finding, and what was last said stands."""

    key: str
    is_trouble: bool
    text: str | None
    patience: timedelta = timedelta()


def look_for_trouble(connection: Connection, setup: Setup) -> list[Finding]:
    """The findings that change what the user knows."""
    now, standing = setup.now(), troubles.standing(connection)
    states = sources.states(connection)
    findings = [
        *filter(None, (_about_source(each, states.get(each.name), now) for each in setup.sources)),
        *_about_the_model(connection, setup, now),
        *_about_destinations(connection, setup),
    ]
    configured = {f"source:{each.name}" for each in setup.sources}
    configured |= {f"destination:{each.name}" for each in setup.settings.destinations}
    removed = [key for key in standing if key.startswith(_OURS) and key not in configured]
    findings += [Finding(key, False, None) for key in removed]
    return [each for each in findings if each.is_trouble or each.key in standing]


def report(connection: Connection, setup: Setup, findings: list[Finding]) -> None:
    now = setup.now()
    for key, is_trouble, text, patience in findings:
        words = setup.redact(text or "")
        if is_trouble:
            itself = [key.removeprefix("destination:")] if key.startswith("destination:") else []
            notices.trouble(
                connection, setup.settings, key, words, now, patience=patience, leave_out=itself
            )
        else:
            notices.recovered(connection, key, words, now)


class Lookout:
    def __init__(self, setup: Setup, store: Store, http: HttpClient) -> None:
        self._setup, self._store, self._http = setup, store, http
        self._heartbeat_error: str | None = None

    async def run_forever(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._keep_checking())
            while self._setup.settings.alerts.heartbeat_url:
                await self.beat()
                await asyncio.sleep(self._setup.settings.alerts.heartbeat_every_s)

    async def check(self) -> None:
        if findings := await self._store.read(look_for_trouble, self._setup):
            await self._store.write(report, self._setup, findings)

    async def beat(self) -> None:
        """Only if the database answers: a daemon that cannot use it is as good as dead."""
        url = self._setup.settings.alerts.heartbeat_url
        if url is None:
            return
        try:
            await self._store.read(inbox.count)
            answer = await self._http.request(
                "GET", url.get_secret_value(), timeout_s=_HEARTBEAT_TIMEOUT_S
            )
            answer.raise_for_status()
            self._heartbeat_error = None
        except (FetchError, StoreError) as error:
            if str(error) != self._heartbeat_error:
                log.warning("The heartbeat was not sent", error=str(error))
            self._heartbeat_error = str(error)

    async def _keep_checking(self) -> None:
        while True:
            await asyncio.sleep(CHECK_EVERY_S)
            try:
                await self.check()
            except StoreError as error:
                log.error("Cannot use the database", error=str(error))


def _about_source(source: Source, state: SourceState | None, now: datetime) -> Finding | None:
    key, health = f"source:{source.name}", health_of(source, state, now)
    if health.word == "ok":
        return Finding(key, False, f"Source {source.name} has recovered.")
    if state is None or not health.needs_attention:
        return Finding(key, False, None)
    if health.word in ("stale", "partial"):
        how = "stale" if health.word == "stale" else "partly failing"
        return Finding(key, True, f"Source {source.name} is {how}: {health.detail}", STALE_FOR)
    ban = state.retry_at - state.last_polled_at if state.retry_at and state.last_polled_at else None
    if state.failures >= DEAD_AFTER_FAILURES or (ban and ban >= LONG_BAN):
        text = f"Source {source.name} is down, so its news is not being read: {state.last_error}"
        return Finding(key, True, text)
    return None


def _about_the_model(connection: Connection, setup: Setup, now: datetime) -> Iterator[Finding]:
    if setup.settings.llm is None:
        yield from (Finding(key, False, None) for key in ("model", "budget"))
        return
    recent = live_signals.latest(connection, DEGRADED_IN_A_ROW)
    stuck, why_stuck = live_signals.unanswered_items(connection)
    errors = [_error_of(signal) for signal in recent]
    latest = why_stuck or (errors[0] if errors else None)
    effect = (
        f"{count_of(stuck, 'item')} cannot be scored"
        if stuck
        else "Alerts are marked degraded, and may miss things"
    )
    if latest and _OVER_BUDGET in latest:
        yield Finding("budget", True, f"The model budget is spent. {effect}.")
    elif latest and (stuck or (len(errors) == DEGRADED_IN_A_ROW and all(errors))):
        yield Finding("model", True, f"The model is failing. {effect}: {latest}", MODEL_FAILING_FOR)
    elif recent and not latest:
        yield Finding("budget", False, "The model is in use again, within its budget.")
        if not any(s.degraded and now - s.created_at < MODEL_WELL_FOR for s in recent):
            yield Finding("model", False, "The model has recovered.")


def _error_of(signal: Signal) -> str | None:
    errors = [result.error for result in signal.agents_breakdown if result.error]
    return max(errors, key=lambda error: error.startswith(_OVER_BUDGET), default=None)


def _about_destinations(connection: Connection, setup: Setup) -> Iterator[Finding]:
    backlog = [each for each in outbox.backlog(connection) if each.last_error]
    for name in (destination.name for destination in setup.settings.destinations):
        key, sent_at = f"destination:{name}", outbox.last_sent_at(connection, name)
        # What failed for good before the latest success says nothing about today.
        stuck = [
            each
            for each in backlog
            if each.destination == name
            and not (
                each.state == DeliveryState.FAILED and sent_at and sent_at > each.last_queued_at
            )
        ]
        if not stuck:
            yield Finding(key, False, f"Destination {name} has recovered.")
        elif any(
            e.state == DeliveryState.FAILED or e.most_attempts >= REFUSED_TRIES for e in stuck
        ):
            text = f"Destination {name} keeps refusing alerts: {stuck[0].last_error}"
            yield Finding(key, True, f"{text}. See: newsd alerts list")
