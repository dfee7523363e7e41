"""The state of an installation, as `status` shows it."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from sqlalchemy import Connection

from newsd.alerts.phrases import SOURCE_AILING, describe_chat_move
from newsd.alerts.routing import destination_warnings
from newsd.config.providers import retirement_warning
from newsd.core.clock import system_clock
from newsd.core.record import Record
from newsd.core.source_state import SourceState
from newsd.core.text import count_of
from newsd.llm.errors import Cause
from newsd.market.listings import is_stock, listing_of
from newsd.ops.findings import findings_in, quote_services, task_findings
from newsd.ops.health import Problem, reported_problems, task_results
from newsd.pipeline.context import AppContext
from newsd.pipeline.skip_approval import Skipping, skipping_of
from newsd.pipeline.watchlist_cache import watched_companies
from newsd.reading.language import LANGUAGES_READ, is_read
from newsd.sources.abroad import abroad_warnings
from newsd.sources.coverage import uncovered_tickers
from newsd.sources.health import health_of
from newsd.sources.kind import Source
from newsd.sources.social import reddit
from newsd.store import inbox, incidents, ledger, outbox, signals, sources, telegram, watchlist
from newsd.store.engine.lock import DaemonProcess, daemons
from newsd.store.ledger import Spend
from newsd.store.outbox import Backlog, DeliveryState
from newsd.store.quotes import ServiceState
from newsd.store.tables import ItemState
from newsd.watchlist.rules import current_rules, rule_warnings
from newsd.watchlist.watchlist import Watched

_MOST_SOURCES_DESCRIBED = 2
_MOST_LISTED = 40
_NO_SOURCE = "No source is active, so no news is read"


class SourceStatus(Record):
    name: str
    kind: str
    paused: bool
    every_s: float
    health: str
    detail: str
    last_ok_at: datetime | None
    last_error: str | None


class Status(Record):
    healthy: bool
    """Whether a daemon is running, and has no problem."""
    problems: list[str]
    """Why a running daemon cannot do its job. The warnings begin with the same."""
    daemon_pid: int | None
    workers: list[DaemonProcess]
    """Every running daemon, the owner first."""
    database: str
    watching: int
    topics: list[str]
    analyst: str
    lanes: tuple[str, ...]
    skipping: Skipping
    sources: list[SourceStatus]
    quote_services: list[ServiceState]
    inbox: int
    outbox: int
    set_aside: int
    spend: Spend
    """Since midnight UTC."""
    daily_budget_usd: float | None
    uncovered: list[str]
    """Watched tickers of which no active source brings news."""
    warnings: list[str]
    """What would make newsd's silence misleading. What has gone wrong comes first."""
    standing: list[str]
    """Those of the warnings that follow from how newsd is set up, or from what is over."""

    @property
    def faults(self) -> list[str]:
        """The other warnings: what is wrong now."""
        return [each for each in self.warnings if each not in self.standing]


def status_of(
    connection: Connection,
    context: AppContext,
    own_problems: Sequence[Problem] | None = None,
    companies: Sequence[Watched] = (),
) -> Status:
    """A daemon that asks about itself gives `own_problems`, as it may be unable to store them.

    It may give the watched `companies` too, which are most of the reading.
    """
    now, states = context.now(), sources.states(connection)
    companies = companies or watched_companies(connection, context.tickers)
    rules = current_rules(connection, context.rules)
    polled = context.sources_with(rules, [company.ticker for company in companies])
    backlog = outbox.backlog(connection)
    set_aside = inbox.count(connection, ItemState.SET_ASIDE)
    problems = [
        *map(str, own_problems or ()),
        *reported_problems(connection, context, system_clock()),
    ]
    skipping, watched = skipping_of(connection, context.settings), {c.ticker for c in companies}
    past = [each for each in backlog if outbox.failed_before_last_success(connection, each)]
    faults = [
        *(f"newsd is not working: {problem}" for problem in problems),
        *map(context.redact, _source_faults(polled, states, now)),
        *_incident_warnings(connection, context),
        *_delivery_warnings(context, [each for each in backlog if each not in past]),
        *_destination_faults(context),
    ]
    if set_aside:
        faults.append(
            f"{count_of(set_aside, 'item')} set aside with an error. See: newsd retry --list"
        )
    if _budget_is_spent(connection, now):
        faults.append("Today's model budget is spent, so the local analyst is standing in")
    standing = [
        *_setup_warnings(context, polled, states),
        *filter(None, [skipping.warning]),
        *_delivery_warnings(context, past),
        *_moved_chat_warnings(connection, context),
        *destination_warnings(context.settings, watched, watchlist.groups(connection)),
        *rule_warnings(rules, watched, context.settings),
    ]
    if not (companies or rules.topics):
        standing.append("The watchlist is empty. Add to it with: newsd watch add NVDA")
    standing += _reading_warnings(context, companies)
    cursors = {source.name: sources.cursors(connection, source.name) for source in context.sources}
    if uncovered := uncovered_tickers(context.sources, states, cursors, companies):
        standing.append(
            f"No source covers {_listed(uncovered)}. Check the spelling, "
            "or give a name with: newsd watch add TICKER --name NAME"
        )
    standing += abroad_warnings(polled, states, companies)
    running = daemons(connection, context.database)
    return Status(
        healthy=not problems and (bool(running) or own_problems is not None),
        problems=problems,
        daemon_pid=running[0].pid if running else None,
        workers=running,
        database=str(context.database),
        watching=len(companies),
        topics=[topic.name for topic in rules.topics],
        analyst=context.settings.llm.model if context.settings.llm else "local",
        lanes=context.enabled_lanes(states),
        quote_services=quote_services(connection, context),
        sources=[_source_status(each, states.get(each.name), now) for each in polled],
        inbox=inbox.count(connection),
        outbox=sum(each.count for each in backlog if each.state == DeliveryState.WAITING),
        set_aside=set_aside,
        spend=ledger.spend_since(
            connection, now.replace(hour=0, minute=0, second=0, microsecond=0)
        ),
        daily_budget_usd=context.settings.llm.daily_budget_usd if context.settings.llm else None,
        uncovered=uncovered,
        skipping=skipping,
        warnings=faults + standing,
        standing=standing,
    )


def _listed(names: Sequence[str]) -> str:
    more = len(names[_MOST_LISTED:])
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more:,} more" if more else "")


def _source_faults(
    polled: Sequence[Source], states: Mapping[str, SourceState], now: datetime
) -> Iterator[str]:
    """Many at once make one warning, so that they do not bury the others."""
    healths = {each.name: health_of(each, states.get(each.name), now) for each in polled}
    if polled and not any(each.is_active(states.get(each.name)) for each in polled):
        yield _NO_SOURCE
    ailing = {name: health for name, health in healths.items() if health.needs_attention}
    if len(ailing) > _MOST_SOURCES_DESCRIBED:
        names = _listed([f"{name} ({health.word})" for name, health in ailing.items()])
        yield f"{len(ailing)} sources are in trouble, so news may be missed: {names}"
        return
    for name, health in ailing.items():
        if phrase := SOURCE_AILING.get(health.word):
            yield phrase.filled(name=name, why=health.detail).en
        else:
            why = states[name].last_error
            yield f"Source {name} is {health.word}, so its news is not being read: {why}"


def _destination_faults(context: AppContext) -> Iterator[str]:
    for destination in context.settings.destinations:
        if warning := destination.kind_warning:
            yield f"Destination {destination.name} is set up wrongly: {warning}"


def _incident_warnings(connection: Connection, context: AppContext) -> Iterator[str]:
    """The findings that the rest of the status does not show already."""
    open_, now = incidents.all_open(connection), context.now()
    tasks = task_results(connection, context, context.failures.by_task)
    findings = task_findings(connection, tasks) + findings_in(connection, context)
    for key, is_trouble, text, patience in findings:
        has_lasted = now - (open_[key].since if key in open_ else now) >= patience
        is_shown = key.startswith(("model", "earnings:")) or (
            has_lasted and key.startswith(("empty:", "prices", "task:"))
        )
        if is_trouble and text and is_shown:
            yield context.redact(text.en)


def _budget_is_spent(connection: Connection, now: datetime) -> bool:
    return any(
        (lane.error or "").startswith(Cause.OVER_BUDGET)
        for signal in signals.newest(connection, 10)
        if signal.created_at.date() == now.date()
        for lane in signal.agents_breakdown
    )


def _source_status(source: Source, state: SourceState | None, now: datetime) -> SourceStatus:
    health = health_of(source, state, now)
    return SourceStatus(
        name=source.name,
        kind=source.kind.name,
        paused=source.is_paused(state),
        every_s=source.every_s,
        health=health.word,
        detail=health.detail,
        last_ok_at=state.last_ok_at if state else None,
        last_error=source.off or (state.last_error if state else None),
    )


def _setup_warnings(
    context: AppContext, polled: Sequence[Source], states: Mapping[str, SourceState]
) -> Iterator[str]:
    if not context.settings.destinations:
        yield "Alerts go nowhere: there is no destination. Add [[destinations]], or run: newsd init"
    for model in context.settings.models:
        if warning := retirement_warning(model, context.now().date()):
            yield warning
    if not polled:
        yield _NO_SOURCE
    filings = [source for source in context.sources if source.kind.name == "sec"]
    if not any(source.is_active(states.get(source.name)) for source in filings):
        why = 'no source has kind = "sec"' if not filings else f"it {filings[0].off or 'is paused'}"
        yield f"SEC is off, so no filings are watched: {why}"
    for source in polled:
        if reddit.why_off(source.url, source.options) and not source.is_paused(
            states.get(source.name)
        ):
            yield f"Source {source.name} is off: it {source.off}"


def _reading_warnings(context: AppContext, companies: Sequence[Watched]) -> Iterator[str]:
    if unnamed := [each.ticker for each in companies if not (each.shown_name or each.aliases)]:
        yield (
            f"No name is known for {_listed(unnamed)}, so a headline matches only "
            "by the symbol. A first quote may bring one, or: newsd watch add TICKER --name NAME"
        )
    stocks = filter(is_stock, (each.ticker for each in companies))
    abroad = [ticker for ticker in stocks if not is_read(listing_of(ticker).language)]
    if abroad and not context.settings.llm:
        yield (
            f"The local analyst reads only {LANGUAGES_READ}, so news of "
            f"{_listed(abroad)} in the home language goes unscored to the digest. "
            "A model can read it: add [llm]"
        )


def _moved_chat_warnings(connection: Connection, context: AppContext) -> Iterator[str]:
    moved = telegram.moved_chats(connection)
    for each in context.settings.destinations:
        if each.kind == "telegram" and each.chat in moved:
            yield f"Destination {each.name} still works, but {describe_chat_move(moved[each.chat])}"


def _delivery_warnings(context: AppContext, backlog: Sequence[Backlog]) -> Iterator[str]:
    configured = {destination.name for destination in context.settings.destinations}
    for each in backlog:
        what = f"{count_of(each.count, 'message')} for {each.destination}"
        if each.state == DeliveryState.FAILED:
            yield f"{what} failed for good: {each.last_error}. To try again: newsd alerts retry"
        elif each.destination not in configured:
            yield f"{what} cannot go: the config no longer has a destination of that name"
        elif each.last_error:
            yield f"{what} not delivered yet: {each.last_error}"
