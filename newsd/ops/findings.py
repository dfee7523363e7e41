"""Faults that newsd works on through, but that could make it miss news. Each is an incident."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection

from newsd.alerts import notices, phrases
from newsd.core.signal import Signal
from newsd.core.source_state import SourceState
from newsd.llm.errors import Cause
from newsd.net.hosts import NOT_ALLOWED
from newsd.pipeline.context import AppContext
from newsd.pipeline.watchlist_cache import sources_and_states
from newsd.sources.health import health_of
from newsd.sources.kind import Source
from newsd.store import earnings, incidents, outbox, prices, quotes, signals
from newsd.store.earnings import BY_DAY, YAHOO
from newsd.store.outbox import DeliveryState
from newsd.store.quotes import CHART, CNBC, SPARK, ServiceState
from newsd.text.phrase import Phrase

DEAD_AFTER_FAILURES = 5
LONG_BAN = timedelta(minutes=30)
STALE_FOR = timedelta(minutes=15)
EMPTY_FOR = PRICES_FAILING_FOR = timedelta(hours=6)
QUOTES_FAILING_FOR = timedelta(minutes=5)
EARNINGS_FAILING_FOR = timedelta(days=1)
DEGRADED_IN_A_ROW = 3
MODEL_FAILING_FOR = timedelta(minutes=2)
MODEL_WELL_FOR = timedelta(minutes=5)
AFFORDED_IN_A_ROW = 10
_OVER_BUDGET = f"{Cause.OVER_BUDGET}:"
_NAMED_IN_THE_CONFIG = ("source:", "empty:", "destination:")


class Finding(NamedTuple):
    """That an incident should be open, or closed. With mixed evidence there is none."""

    key: str
    is_trouble: bool
    text: Phrase | None
    patience: timedelta = timedelta()
    """How long the trouble must last before anyone is told."""


def findings_in(connection: Connection, context: AppContext) -> list[Finding]:
    """Every trouble that the database shows, and every such incident that is over."""
    now, open_ = context.now(), incidents.all_open(connection)
    polled = sources_and_states(connection, context)
    findings = [
        *filter(None, (_about_source(source, state, now) for source, state in polled)),
        *(_about_emptiness(source, state) for source, state in polled),
        *_about_the_model(connection, context, open_.get("budget"), now),
        *_about_earnings(connection),
        *_about_destinations(connection, context),
        _about_prices(connection, context),
    ]
    configured = {s.name for s, _ in polled} | {d.name for d in context.settings.destinations}
    found = {each.key for each in findings}
    for key in open_.keys() - found:
        is_removed = (
            key.startswith(_NAMED_IN_THE_CONFIG) and key.partition(":")[2] not in configured
        )
        if is_removed or key.startswith("stranded:"):
            findings.append(Finding(key, False, None))
    return [each for each in findings if each.is_trouble or each.key in open_]


def record_findings(connection: Connection, context: AppContext, findings: list[Finding]) -> None:
    """Open and close incidents, which queues their notices."""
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


def task_findings(connection: Connection, tasks: Mapping[str, str | None]) -> list[Finding]:
    """The same, for results as in `Failures.by_task`."""
    open_, findings = incidents.all_open(connection), []
    for task, error in tasks.items():
        if error or f"task:{task}" in open_:
            text = (phrases.TASK_FAILING if error else phrases.TASK_BACK).filled(
                task=task, why=error
            )
            findings.append(Finding(f"task:{task}", bool(error), text))
    return findings


def quote_services(connection: Connection, context: AppContext) -> list[ServiceState]:
    """How each service that is in use last answered the price watch, in the order of asking."""
    settings, states = context.settings.prices, quotes.service_states(connection)
    is_on = settings.enabled and context.settings.moves.enabled
    urls = {CNBC: settings.cnbc_url, SPARK: settings.spark_url, CHART: settings.url}
    return [states[name] for name, url in urls.items() if is_on and url and name in states]


def _about_emptiness(source: Source, state: SourceState | None) -> Finding:
    """A source that has never had an item cannot go stale, so it needs a check of its own."""
    key = f"empty:{source.name}"
    if state and state.newest_item_at:
        return Finding(key, False, phrases.SOURCE_BACK.filled(name=source.name))
    if state and state.last_ok_at and source.stale_after_h and source.is_active(state):
        return Finding(key, True, phrases.SOURCE_EMPTY.filled(name=source.name), EMPTY_FOR)
    return Finding(key, False, None)


def _about_prices(connection: Connection, context: AppContext) -> Finding:
    """One incident for the quotes of the price watch and for the daily closes."""
    if not context.settings.prices.enabled:
        return Finding("prices", False, None)
    states, latest = quote_services(connection, context), prices.latest_request(connection)
    # A host that the user has left out of `allow_hosts` is no news to them.
    failing = [each for each in states if each.error and NOT_ALLOWED not in each.error]
    if failing and any(each.unquoted for each in states):
        why = "; ".join(dict.fromkeys(each.error or "" for each in failing))
        is_sure = any(each.blocked or each.failures >= DEAD_AFTER_FAILURES for each in failing)
        patience = timedelta() if is_sure else QUOTES_FAILING_FOR
        return Finding("prices", True, phrases.QUOTES_FAILING.filled(why=why), patience)
    chart_well_at = [each.asked_at for each in states if each.name == CHART and not each.error]
    if not (latest and latest.quiet_until) or any(at > latest.asked_at for at in chart_well_at):
        return Finding("prices", False, phrases.PRICES_BACK if latest or states else None)
    is_blocked = latest.quiet_until - latest.asked_at >= prices.QUIET_WHEN_BLOCKED
    patience = timedelta() if is_blocked else PRICES_FAILING_FOR
    return Finding("prices", True, phrases.PRICES_FAILING.filled(why=latest.error), patience)


def _about_earnings(connection: Connection) -> Iterator[Finding]:
    requests = earnings.requests(connection)
    for name in (*BY_DAY, YAHOO):
        why = requests[name].error if name in requests else None
        text = (phrases.EARNINGS_FAILING if why else phrases.EARNINGS_BACK).filled(
            name=name, why=why
        )
        yield Finding(f"earnings:{name}", bool(why), text, EARNINGS_FAILING_FOR)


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
    backlog, names = outbox.backlog(connection), [d.name for d in context.settings.destinations]
    for each in backlog:
        if each.destination not in names and each.state == DeliveryState.WAITING:
            text = phrases.STRANDED.filled(name=each.destination, count=each.count)
            yield Finding(f"stranded:{each.destination}", True, text)
    for name in names:
        key = f"destination:{name}"
        refused = (each for each in backlog if each.destination == name and each.last_error)
        stuck = [
            each for each in refused if not outbox.failed_before_last_success(connection, each)
        ]
        if not stuck:
            yield Finding(key, False, phrases.DESTINATION_BACK.filled(name=name))
        elif any(each.state == DeliveryState.FAILED or each.keeps_failing for each in stuck):
            text = phrases.DESTINATION_REFUSING.filled(name=name, why=stuck[0].last_error)
            yield Finding(key, True, text)
