"""Would skipping the lanes that were not picked have lowered an alert?"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime

from newsd.config.settings import Settings
from newsd.core.recording import CallerCost, Recording
from newsd.orchestrator.fingerprint import prompts_and_models_digest
from newsd.orchestrator.picker import CALLER
from newsd.orchestrator.pin_search import PinSearch
from newsd.orchestrator.report import (
    Comparison,
    Counts,
    KindCounts,
    NetSaving,
    ReplayOutcome,
    ReplayReport,
    compare,
    outcome_of,
    verdict_on,
)

MAX_EXAMPLES = 5
_FREE = CallerCost(usd=0)

# The confidence bound's significance level, and the steps of bisection that find it.
_ALPHA = 0.05
_HALVINGS = 40


def replay(recordings: Iterable[Recording], settings: Settings, min_alerts: int) -> ReplayReport:
    """Takes recordings oldest first. Makes no model call; keeps counts and a few examples.

    Picks under other prompts or models say nothing of today's, good or bad. If there are none of
    today's, as in an export from another machine, those under the latest are replayed.
    """
    today = latest = prompts_and_models_digest(settings)
    builders: dict[str, _ReportBuilder] = {}
    for recording in recordings:
        latest = recording.fingerprint or ""
        if latest not in builders:
            builders[latest] = _ReportBuilder(settings, is_current=latest == today)
        builders[latest].add(recording)
    chosen = builders.pop(today if today in builders else latest, None)
    outdated = [builder.total for builder in builders.values()]
    return (chosen or _ReportBuilder(settings, is_current=True)).report(min_alerts, outdated)


@dataclass
class _Counters:
    signals: int = 0
    local_only: int = 0
    alerts: int = 0
    tested_alerts: int = 0
    downgraded: int = 0
    upgraded: int = 0
    calls: int = 0
    calls_saved: int = 0
    tokens_saved: int = 0
    usd_saved: float = 0
    unpriced_calls_saved: int = 0
    trials: int = 0
    """The tested alerts, and any other that fell: a failure always counts against the bound."""

    def add(self, comparison: Comparison, saved: Iterable[CallerCost]) -> None:
        self.signals += 1
        self.local_only += comparison.local_only
        self.calls += len(comparison.lanes)
        self.upgraded += comparison.upgraded
        if comparison.interrupts:
            self.alerts += 1
            self.tested_alerts += comparison.is_real_test
            self.downgraded += comparison.downgraded
            self.trials += comparison.is_real_test or comparison.downgraded
        for cost in saved:
            self.calls_saved += 1
            self.tokens_saved += cost.tokens
            self.usd_saved += cost.usd or 0
            self.unpriced_calls_saved += cost.usd is None

    def counts(self) -> Counts:
        worked_out = {
            "usd_saved": round(self.usd_saved, 8),
            "downgrade_rate_upper_95": round(upper_95(self.downgraded, self.trials), 6),
        }
        return Counts.model_validate(asdict(self) | worked_out)


class _ReportBuilder:
    """For the recordings under one set of prompts and models."""

    def __init__(self, settings: Settings, *, is_current: bool) -> None:
        self._settings, self._is_current = settings, is_current
        self.total = _Counters()
        self._by_kind: defaultdict[str, _Counters] = defaultdict(_Counters)
        self._by_lane: defaultdict[str, _Counters] = defaultdict(_Counters)
        self._downgrades: list[Comparison] = []
        self._upgrades: list[Comparison] = []
        self._search = PinSearch(settings)
        self._first_at: datetime | None = None
        self._last_at: datetime | None = None
        self._ignored = self._current_alerts = self._pick_tokens = 0
        self._current_lanes: set[str] = set()
        self._pick_usd = 0.0
        self._net_calls = self._unpriced_picks = 0

    def add(self, recording: Recording) -> None:
        if not recording.ran_in_full:
            self._ignored += 1
            return
        self._first_at, self._last_at = self._first_at or recording.created_at, recording.created_at
        comparison = compare(recording, self._settings)
        saved = {lane: recording.bills.get(lane, _FREE) for lane in comparison.skipped}
        self._by_kind[recording.source_kind].add(comparison, saved.values())
        if not self._settings.orchestrator.covers(recording.source_kind):
            return
        self.total.add(comparison, saved.values())
        for lane, cost in saved.items():
            self._by_lane[lane].add(comparison, [cost])
        self._search.add(recording, comparison)
        pick_cost = recording.bills.get(CALLER, _FREE)
        self._pick_tokens += pick_cost.tokens
        self._pick_usd += pick_cost.usd or 0
        self._unpriced_picks += pick_cost.usd is None
        self._net_calls += len(recording.bills.keys() & saved) - (CALLER in recording.bills)
        if comparison.interrupts and comparison.is_real_test and self._may_approve(recording):
            self._current_alerts += 1
            self._current_lanes.update(comparison.lanes)
        if len(self._downgrades) < MAX_EXAMPLES and comparison.downgraded:
            self._downgrades.append(comparison)
        if len(self._upgrades) < MAX_EXAMPLES and comparison.upgraded:
            self._upgrades.append(comparison)

    def report(self, min_alerts: int, outdated: Sequence[_Counters]) -> ReplayReport:
        total = self.total.counts()
        is_priced = not (total.unpriced_calls_saved or self._unpriced_picks)
        net = NetSaving(
            calls=self._net_calls,
            tokens=total.tokens_saved - self._pick_tokens,
            usd=round(total.usd_saved - self._pick_usd, 8) if is_priced else None,
        )
        return ReplayReport(
            **vars(total),
            passed=outcome_of(total, min_alerts) is ReplayOutcome.PASS,
            verdict=verdict_on(total, min_alerts, net),
            min_alerts=min_alerts,
            first_at=self._first_at,
            last_at=self._last_at,
            ignored=self._ignored,
            is_current=self._is_current,
            outdated=sum(each.signals for each in outdated),
            outdated_downgraded=sum(each.downgraded for each in outdated),
            current_alerts=self._current_alerts,
            current_lanes=tuple(sorted(self._current_lanes)),
            pick_tokens=self._pick_tokens,
            pick_usd=round(self._pick_usd, 8),
            net_saving=net,
            by_source_kind={kind: self._kind(kind, min_alerts) for kind in sorted(self._by_kind)},
            by_skipped_lane={lane: self._by_lane[lane].counts() for lane in sorted(self._by_lane)},
            downgrade_examples=self._downgrades,
            upgrade_examples=self._upgrades,
            advice=self._search.advice() if total.downgraded else None,
            trade_offs=self._search.trade_offs(),
        )

    def _kind(self, kind: str, min_alerts: int) -> KindCounts:
        counts = self._by_kind[kind].counts()
        covered = self._settings.orchestrator.covers(kind)
        return KindCounts(**vars(counts), outcome=outcome_of(counts, min_alerts), covered=covered)

    def _may_approve(self, recording: Recording) -> bool:
        """Whether it was recorded under today's prompts and models, with no pin since removed."""
        pins = self._settings.orchestrator.pins_for(recording.source_kind)
        return self._is_current and set(recording.extra_pins) <= set(pins)


def upper_95(seen: int, trials: int) -> float:
    """Clopper and Pearson's exact one-sided bound: about 3 / trials when none was seen."""
    if seen >= trials:
        return 1.0
    low, high = seen / trials, 1.0
    for _ in range(_HALVINGS):
        rate = (low + high) / 2
        low, high = (rate, high) if _binomial_cdf(seen, trials, rate) > _ALPHA else (low, rate)
    return high


def _binomial_cdf(seen: int, trials: int, rate: float) -> float:
    """The binomial CDF, for a rate above seen / trials, where terms shrink from `seen` down."""
    ways = math.lgamma(trials + 1) - math.lgamma(seen + 1) - math.lgamma(trials - seen + 1)
    total = term = math.exp(ways + seen * math.log(rate) + (trials - seen) * math.log1p(-rate))
    for count in range(seen, 0, -1):
        term *= count / (trials - count + 1) * (1 - rate) / rate
        if term <= total * 1e-12:
            break
        total += term
    return total
