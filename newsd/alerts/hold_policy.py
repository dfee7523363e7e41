"""Decides when alerts and digests go, and which alerts go together. It delays, and never drops."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from newsd.alerts import phrases
from newsd.config.destinations import DestinationSettings
from newsd.config.times import MarketTime, moment_of
from newsd.core.urgency import Urgency
from newsd.market.sessions import trading_day
from newsd.store.outbox import Delivery
from newsd.text.phrase import Phrase

LONGEST_FLASH_RUN = timedelta(minutes=10)
# Longer than any closure of the exchange in living memory.
_SEARCH_DAYS = 10
_AFTER_BELL = {"open": phrases.BEFORE_THE_OPEN, "close": phrases.AFTER_THE_CLOSE}


class HoldReason(StrEnum):
    RETRY = "retry"
    RATE_LIMIT = "rate limit"
    """Kept by the delivery worker for the whole destination, and not by `HoldPolicy`."""
    QUIET_HOURS = "quiet hours"
    SNOOZED = "snoozed"
    SUMMARY = "summary"
    BURST = "burst"
    FOLLOW_UP = "follow-up"


# These holds only avoid an extra message, so they end when one is being sent anyway.
_LIFTED_BY_ANY_MESSAGE = (HoldReason.RETRY, HoldReason.BURST, HoldReason.FOLLOW_UP)
# These are lifted when the process is about to exit, as no later message will come.
_LIFTED_AT_EXIT = (HoldReason.SUMMARY, HoldReason.BURST, HoldReason.FOLLOW_UP)


class Hold(NamedTuple):
    until: datetime
    why: HoldReason


class Slot(NamedTuple):
    """One scheduled time of a digest."""

    at: datetime
    name: Phrase

    @property
    def id(self) -> str:
        return f"digest_{self.at:%Y%m%dT%H%MZ}"


@dataclass(frozen=True)
class HoldPolicy:
    """All that decides whether a delivery to one destination may go now."""

    destination: DestinationSettings
    now: datetime
    sent: Sequence[Delivery] = ()
    """The alerts sent to it within `hold_window_of(destination)`."""
    snoozes: Mapping[str, datetime] = field(default_factory=dict)
    summaries_enabled: bool = True
    last_chance: bool = False
    """The process is about to exit."""

    def hold_on(self, delivery: Delivery) -> Hold | None:
        """The hold on the delivery that ends last, or None if it may go now."""
        return max(self._holds(delivery), default=None)

    def is_snoozed(self, delivery: Delivery) -> bool:
        return is_snoozed(delivery, self.snoozes)

    def is_follow_up(self, delivery: Delivery) -> bool:
        return any(hold.why is HoldReason.FOLLOW_UP for hold in self._holds(delivery))

    def next_alerts(self, waiting: Sequence[Delivery]) -> list[Delivery]:
        """The alerts for one message, in the order they are read; none if none is due."""
        holds = [(each, {h.why for h in self._holds(each)}) for each in waiting if each.is_signal]
        due = in_reading_order([each for each, reasons in holds if not reasons])
        if all(each.rejected for each in due):
            return due[:1]
        together = [each for each, reasons in holds if reasons.issubset(_LIFTED_BY_ANY_MESSAGE)]
        return in_reading_order([each for each in together if not each.rejected])

    def _holds(self, delivery: Delivery) -> list[Hold]:
        lifted = _LIFTED_AT_EXIT if self.last_chance else ()
        return [h for h in self._reasons(delivery) if h.until > self.now and h.why not in lifted]

    def _reasons(self, delivery: Delivery) -> Iterator[Hold]:
        destination = self.destination
        yield Hold(delivery.next_try_at, HoldReason.RETRY)
        if delivery.is_signal and self.summaries_enabled and not delivery.has_summary:
            patience = timedelta(seconds=destination.wait_for_summary_s)
            yield Hold(delivery.queued_at + patience, HoldReason.SUMMARY)
        if not destination.is_person:
            return
        if self._quiet_ends_at and not delivery.must_get_through:
            yield Hold(self._quiet_ends_at, HoldReason.QUIET_HOURS)
        if self.is_snoozed(delivery):
            yield Hold(min(self.snoozes[ticker] for ticker in delivery.tickers), HoldReason.SNOOZED)
        if delivery.is_signal and not delivery.is_asked_for:
            yield from self._roll_up_holds(delivery)

    def _roll_up_holds(self, alert: Delivery) -> Iterator[Hold]:
        burst = timedelta(seconds=self.destination.burst_s)
        if alert.late and not alert.must_get_through:
            # Wait for the rest of the outage's backlog, so that it all goes in one message.
            yield Hold(alert.queued_at + burst, HoldReason.BURST)
        as_urgent = [
            (each.sent_at, each.tickers)
            for each in self.sent
            if each.sent_at and each.urgency.rank >= alert.urgency.rank
        ]
        if not as_urgent:
            return
        burst_ends_at = max(sent_at for sent_at, _ in as_urgent) + burst
        if alert.queued_at <= burst_ends_at:
            yield Hold(burst_ends_at, HoldReason.BURST)
        elif alert.tickers and not alert.hard_rule and not alert.updates_story:
            last_sent = {ticker: at for at, tickers in sorted(as_urgent) for ticker in tickers}
            run = timedelta(minutes=self.destination.follow_up_min)
            if alert.urgency is Urgency.FLASH:
                run = min(run, LONGEST_FLASH_RUN)
            if all(ticker in last_sent for ticker in alert.tickers):
                yield Hold(min(last_sent[t] for t in alert.tickers) + run, HoldReason.FOLLOW_UP)

    @cached_property
    def _quiet_ends_at(self) -> datetime | None:
        quiet = self.destination.quiet_hours
        return quiet.end_of(self.now, self.destination.zone) if quiet else None


def is_snoozed(delivery: Delivery, snoozes: Mapping[str, datetime]) -> bool:
    tickers = () if delivery.must_get_through else delivery.tickers
    return bool(tickers) and all(ticker in snoozes for ticker in tickers)


def hold_window_of(destination: DestinationSettings) -> timedelta:
    """How long an alert that was sent can hold another back."""
    return timedelta(seconds=max(destination.follow_up_min * 60, destination.burst_s))


def in_reading_order(alerts: Sequence[Delivery]) -> list[Delivery]:
    """Most urgent first, then newest first."""
    return sorted(alerts, key=lambda a: (a.urgency.rank, a.queued_at, a.id), reverse=True)


def slots_around(destination: DestinationSettings, now: datetime) -> tuple[Slot, Slot]:
    """The latest digest time that has come, and the next. The destination must have digests."""
    days = (now.date() + timedelta(days=n) for n in range(-_SEARCH_DAYS, _SEARCH_DAYS))
    slots = [
        slot
        for day in days
        for when in destination.digests
        if (slot := _slot_on(day, when, destination))
    ]
    return max(s for s in slots if s.at <= now), min(s for s in slots if s.at > now)


def _slot_on(day: date, when: time | MarketTime, destination: DestinationSettings) -> Slot | None:
    if isinstance(when, time):
        return Slot(moment_of(day, when, destination.zone), phrases.DIGEST)
    hours = trading_day(day)
    if hours is None:
        return None
    at = (hours.opens if when.bell == "open" else hours.closes) + when.offset
    return Slot(at, phrases.DIGEST if hours.opens < at < hours.closes else _AFTER_BELL[when.bell])
