"""What a destination would have been sent, by the real delivery rules on a simulated clock."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from newsd.alerts.hold_policy import HoldPolicy, hold_window_of, slots_around
from newsd.alerts.routing import Groups, route
from newsd.config.destinations import DestinationSettings
from newsd.core.signal import Signal
from newsd.store.outbox import Delivery, DeliveryState


class WouldSend(NamedTuple):
    at: datetime
    is_digest: bool
    carries: Sequence[Delivery]


def simulate(
    signals: Iterable[Signal], destination: DestinationSettings, groups: Groups, end: datetime
) -> list[WouldSend]:
    """Signals come oldest first. Every message is taken at once, however long it is."""
    arrivals = deque(filter(None, (route(s, destination, groups, s.created_at) for s in signals)))
    if not destination.is_person:
        return [WouldSend(each.queued_at, False, [each]) for each in arrivals]
    return list(_ChatSimulation(destination).run(arrivals, end)) if arrivals else []


class _ChatSimulation:
    """Steps one chat destination from each arrival, hold or digest time to the next."""

    def __init__(self, destination: DestinationSettings) -> None:
        self._destination = destination
        self._waiting: list[Delivery] = []
        self._for_digest: list[Delivery] = []
        self._sent: list[Delivery] = []

    def run(self, arrivals: deque[Delivery], end: datetime) -> Iterator[WouldSend]:
        now = arrivals[0].queued_at
        digest_at = self._next_digest_at(now)
        while now <= end:
            while arrivals and arrivals[0].queued_at <= now:
                waits = arrivals[0].state is DeliveryState.WAITING
                (self._waiting if waits else self._for_digest).append(arrivals.popleft())
            if digest_at and digest_at <= now:
                yield from self._digest(now)
                digest_at = self._next_digest_at(now)
            yield from self._alerts(now)
            holds = map(self._policy(now).hold_on, self._waiting)
            moments = [*(hold.until for hold in holds if hold), *filter(None, [digest_at])]
            moments += [arrivals[0].queued_at] if arrivals else []
            if not moments:
                return
            now = min(moments)

    def _alerts(self, now: datetime) -> Iterator[WouldSend]:
        while alerts := self._policy(now).next_alerts(self._waiting):
            self._waiting = [each for each in self._waiting if each not in alerts]
            self._sent += [replace(each, sent_at=now) for each in alerts]
            yield WouldSend(now, False, alerts)

    def _digest(self, now: datetime) -> Iterator[WouldSend]:
        follow_ups = list(filter(self._policy(now).is_follow_up, self._waiting))
        self._waiting = [each for each in self._waiting if each not in follow_ups]
        carries, self._for_digest = self._for_digest + follow_ups, []
        quiet = self._destination.quiet_hours
        if carries:
            quiet_ends_at = quiet.end_of(now, self._destination.zone) if quiet else None
            yield WouldSend(quiet_ends_at or now, True, carries)

    def _policy(self, now: datetime) -> HoldPolicy:
        since = now - hold_window_of(self._destination)
        self._sent = [each for each in self._sent if each.sent_at and each.sent_at >= since]
        return HoldPolicy(self._destination, now, self._sent, summaries_enabled=False)

    def _next_digest_at(self, now: datetime) -> datetime | None:
        return slots_around(self._destination, now)[1].at if self._destination.digests else None
