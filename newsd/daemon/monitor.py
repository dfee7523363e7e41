"""Noticing when silence would not mean no news, and showing that the daemon is alive."""

import asyncio
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

import structlog
from sqlalchemy import Connection

from newsd.alerts import notices, phrases
from newsd.alerts.phrases import Phrase
from newsd.core.errors import FetchError, StoreError
from newsd.core.signal import Signal
from newsd.core.source_state import SourceState
from newsd.llm.errors import Cause
from newsd.net.client import HttpClient
from newsd.pipeline.context import AppContext
from newsd.sources.health import health_of
from newsd.sources.kind import Source
from newsd.store import inbox, incidents, outbox, signals, sources
from newsd.store.engine.writer import Store
from newsd.store.tables.alerts import DeliveryState

log = structlog.get_logger()

CHECK_EVERY_S = 5
DEAD_AFTER_FAILURES = 5
LONG_BAN = timedelta(minutes=30)
STALE_FOR = timedelta(minutes=15)
DEGRADED_IN_A_ROW = 3
MODEL_FAILING_FOR = timedelta(minutes=2)
MODEL_WELL_FOR = timedelta(minutes=5)
AFFORDED_IN_A_ROW = 10
REFUSED_TRIES = 5
_OVER_BUDGET = f"{Cause.OVER_BUDGET}:"
_OURS = ("source:", "destination:")
_HEARTBEAT_TIMEOUT_S = 10


class Finding(NamedTuple):
    """Where the evidence is mixed there is no finding, and what was last said stands."""

    key: str
    is_trouble: bool
    text: Phrase | None
    patience: timedelta = timedelta()


def look_for_trouble(connection: Connection, context: AppContext) -> list[Finding]:
    """The findings that change what the user knows."""
    now, standing = context.now(), incidents.all_open(connection)
    states = sources.states(connection)
    findings = [
        *filter(
            None, (_about_source(each, states.get(each.name), now) for each in context.sources)
        ),
        *_about_the_model(connection, context, standing.get("budget"), now),
        *_about_destinations(connection, context),
    ]
    configured = {f"source:{each.name}" for each in context.sources}
    configured |= {f"destination:{each.name}" for each in context.settings.destinations}
    removed = [key for key in standing if key.startswith(_OURS) and key not in configured]
    findings += [Finding(key, False, None) for key in removed]
    return [each for each in findings if each.is_trouble or each.key in standing]


def report(connection: Connection, context: AppContext, findings: list[Finding]) -> None:
    now = context.now()
    for key, is_trouble, text, patience in findings:
        words = text and Phrase(*map(context.redact, text))
        if is_trouble and words:
            itself = [key.removeprefix("destination:")] if key.startswith("destination:") else []
            notices.open_incident(
                connection, context.settings, key, words, now, patience=patience, leave_out=itself
            )
        else:
            notices.close_incident(connection, context.settings, key, words, now)


class HealthMonitor:
    def __init__(self, context: AppContext, store: Store, http: HttpClient) -> None:
        self._context, self._store, self._http = context, store, http
        self._heartbeat_error: str | None = None

    async def run_forever(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._keep_checking())
            while self._context.settings.alerts.heartbeat_url:
                await self.beat()
                await asyncio.sleep(self._context.settings.alerts.heartbeat_every_s)

    async def check(self) -> None:
        if findings := await self._store.read(look_for_trouble, self._context):
            await self._store.write(report, self._context, findings)

    async def beat(self) -> None:
        """Only if the database answers: a daemon that cannot use it is as good as dead."""
        url = self._context.settings.alerts.heartbeat_url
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
        return Finding(key, False, phrases.SOURCE_BACK.filled(name=source.name))
    if state is None or not health.needs_attention:
        return Finding(key, False, None)
    if ailing := phrases.SOURCE_AILING.get(health.word):
        return Finding(key, True, ailing.filled(name=source.name, why=health.detail), STALE_FOR)
    ban = state.retry_at - state.last_polled_at if state.retry_at and state.last_polled_at else None
    if state.failures >= DEAD_AFTER_FAILURES or (ban and ban >= LONG_BAN):
        return Finding(
            key, True, phrases.SOURCE_DOWN.filled(name=source.name, why=state.last_error)
        )
    return None


def _about_the_model(
    connection: Connection, context: AppContext, spent: incidents.Incident | None, now: datetime
) -> Iterator[Finding]:
    if context.settings.llm is None:
        yield from (Finding(key, False, None) for key in ("model", "budget"))
        return
    recent = signals.newest_live(connection, AFFORDED_IN_A_ROW)
    stuck = signals.why_unanswered(connection)
    errors = [_error_of(signal) for signal in recent]
    latest = stuck or (errors[0] if errors else None)
    if latest and _OVER_BUDGET in latest:
        yield Finding("budget", True, phrases.BUDGET_SPENT)
    elif latest and (stuck or sum(map(bool, errors[:DEGRADED_IN_A_ROW])) == DEGRADED_IN_A_ROW):
        effect = phrases.MODEL_SILENT if stuck else phrases.MODEL_DEGRADED
        yield Finding("model", True, effect.filled(why=latest), MODEL_FAILING_FOR)
    elif recent and not latest:
        # Big news still reaches the model on a reserve, so one answer that day proves nothing.
        if spent and (recent[0].created_at.date() > spent.since.date() or not any(errors)):
            yield Finding("budget", False, phrases.BUDGET_BACK)
        last_few = recent[:DEGRADED_IN_A_ROW]
        if not any(s.degraded and now - s.created_at < MODEL_WELL_FOR for s in last_few):
            yield Finding("model", False, phrases.MODEL_BACK)


def _error_of(signal: Signal) -> str | None:
    errors = [result.error for result in signal.agents_breakdown if result.error]
    return max(errors, key=lambda error: error.startswith(_OVER_BUDGET), default=None)


def _about_destinations(connection: Connection, context: AppContext) -> Iterator[Finding]:
    backlog = [each for each in outbox.backlog(connection) if each.last_error]
    for name in (destination.name for destination in context.settings.destinations):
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
            yield Finding(key, False, phrases.DESTINATION_BACK.filled(name=name))
        elif any(
            e.state == DeliveryState.FAILED or e.most_attempts >= REFUSED_TRIES for e in stuck
        ):
            text = phrases.DESTINATION_REFUSING.filled(name=name, why=stuck[0].last_error)
            yield Finding(key, True, text)
