"""`/metrics`, for Prometheus."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from aiohttp import web
from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from newsd.core.errors import StoreError
from newsd.core.signal import Signal
from newsd.core.urgency import Urgency
from newsd.ops.status import Status, status_of
from newsd.web.routing import Routes
from newsd.web.site import Site

routes = Routes()

_BUCKETS_S = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)


class Counters:
    """What this process has done since it started."""

    def __init__(self, site: Site) -> None:
        self.registry = registry = CollectorRegistry()
        self._signals = Counter("newsd_signals", "Signals written.", ["urgency"], registry=registry)
        self._degraded = Counter(
            "newsd_degraded_signals", "Signals that lost a lane or fell back.", registry=registry
        )
        self._lane_errors = Counter(
            "newsd_lane_errors", "Lanes whose model failed.", ["lane"], registry=registry
        )
        self._scoring = Histogram(
            "newsd_scoring_seconds",
            "From first seeing a live item to its signal.",
            buckets=_BUCKETS_S,
            registry=registry,
        )
        for tier in Urgency:
            self._signals.labels(tier)
        site.daemon.listeners.append(self._count)

    def _count(self, signal: Signal) -> None:
        self._signals.labels(signal.urgency).inc()
        self._degraded.inc(signal.degraded)
        for lane in signal.agents_breakdown:
            self._lane_errors.labels(lane.agent_id).inc(lane.error is not None)
        if signal.timing.may_alert:
            self._scoring.observe((signal.created_at - signal.item.first_seen_at).total_seconds())


@dataclass(frozen=True)
class _Gauges(Collector):
    status: Status | None
    """None while the database cannot be read."""
    is_stuck: bool

    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield GaugeMetricFamily("newsd_stuck", "1 while /healthz fails.", self.is_stuck)
        if (status := self.status) is None:
            return
        for name, meaning, value in (
            ("inbox_items", "Items not yet finished.", status.inbox),
            ("outbox_deliveries", "Deliveries still waiting.", status.outbox),
            ("set_aside_items", "Items that hit an error.", status.set_aside),
            ("watched_tickers", "Companies on the watchlist.", status.watching),
            ("warnings", "Warnings in `newsd status`.", len(status.warnings)),
            ("model_calls_today", "Model calls since midnight UTC.", status.spend.calls),
            ("spend_today_usd", "Model spend since midnight UTC.", status.spend.cost_usd),
            ("daily_budget_usd", "The limit on a day's spend.", status.daily_budget_usd),
        ):
            if value is not None:
                yield GaugeMetricFamily(f"newsd_{name}", meaning, value)
        up = GaugeMetricFamily(
            "newsd_source_up", "1 if an active source is well.", labels=["source"]
        )
        last_ok = GaugeMetricFamily(
            "newsd_source_last_ok_timestamp_seconds", "Its last good poll.", labels=["source"]
        )
        for source in status.sources:
            if source.health not in ("paused", "off", "waiting"):
                up.add_metric([source.name], source.health == "ok")
            if source.last_ok_at:
                last_ok.add_metric([source.name], source.last_ok_at.timestamp())
        yield from (up, last_ok)


@routes.plain("GET", "/metrics", produces="text/plain")
async def get_metrics(site: Site) -> web.Response:
    """Counters and gauges in Prometheus's text format."""
    problems, status = site.daemon.monitor.problems, None
    with suppress(StoreError):
        status = await site.daemon.store.unless_blocked(
            site.read(status_of, site.context, problems)
        )
    gauges = _Gauges(status, bool(problems))
    body = generate_latest(site.part(Counters).registry) + generate_latest(gauges)
    return web.Response(body=body, content_type="text/plain; version=0.0.4", charset="utf-8")
