"""What newsd concluded about an item, and how."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from enum import StrEnum
from typing import Literal, Self

from pydantic import Field

from newsd.core.feedback import Proposal
from newsd.core.item import Item
from newsd.core.lanes import LaneAnswer, SignalType, TickerLink
from newsd.core.market import MarketSession
from newsd.core.record import Record
from newsd.core.urgency import Urgency

Backend = Literal["llm", "local"]


class UrgencyReason(StrEnum):
    MEAN = "mean"
    TWO_LANES = "two_lanes"
    STRONG_LANE = "strong_lane"
    POLICY_SHOCK = "policy_shock"
    SINGLE_LANE = "single_lane"
    HARD_RULE = "hard_rule"
    REMINDER = "reminder"
    COMMENTARY = "commentary"
    TOPIC = "topic"


REASONS = {
    UrgencyReason.MEAN: "the lanes' weighted mean",
    UrgencyReason.TWO_LANES: "two confident lanes agree",
    UrgencyReason.STRONG_LANE: "one tier below the strongest confident lane",
    UrgencyReason.POLICY_SHOCK: "a policy or macro shock",
    UrgencyReason.SINGLE_LANE: "held down, as only one lane sees anything",
    UrgencyReason.HARD_RULE: "a fact that always alerts",
    UrgencyReason.REMINDER: "held down, as the event has not happened yet",
    UrgencyReason.COMMENTARY: "held down, as it is commentary and reports nothing new",
    UrgencyReason.TOPIC: "the floor of a topic",
}


class OwnNews(StrEnum):
    """The hard rules that rest on a reading or a price, as a signal names them."""

    RESULTS = "the company's own results"
    LEADERS = "a change of chief executive or finance chief"
    BID = "an agreed bid for the company"
    MOVE = "a large move in the price"
    FED = "a rate decision by the Federal Reserve"


class Timing(StrEnum):
    """How an item reached us, which decides whether its signal may be sent."""

    LIVE = "live"
    LATE = "late"
    """Published while its source was out of reach: sent, and marked."""
    OLD = "old"
    """Past `max_age_h` when first seen: scored locally, not sent."""
    OFFLINE = "offline"
    """Read from a file by `newsd analyze`: not sent."""

    @property
    def may_alert(self) -> bool:
        return self in (Timing.LIVE, Timing.LATE)

    def tells(self, later: "Timing") -> bool:
        """Whether a signal with this timing counts as told, for a later item of its story.

        The records of a file are live to each other, and nothing to the news from the sources.
        An old signal goes only in a digest, so it spares no live one.
        """
        if Timing.OFFLINE in (self, later):
            return self is later
        return self.may_alert or later is Timing.OLD


MAY_ALERT = tuple(timing for timing in Timing if timing.may_alert)


class WebCitation(Record):
    title: str
    url: str


class Draft(Record):
    """A lane's first answer, kept when a second pass replaces it."""

    impact_score: float
    confidence_score: float
    reasoning: str


class LaneResult(Record):
    """One lane's result for an item. The fields of its answer are null if it gave none."""

    agent_id: str
    signal_type: SignalType | None = None
    urgency: Urgency | None = None
    impact_score: float | None = None
    confidence_score: float | None = None
    tickers_linked: tuple[TickerLink, ...] | None = None
    reasoning: str | None = None
    backend: Backend
    latency_ms: int
    error: str | None = None
    """Why the model failed, kept even when a fallback answered."""
    model: str | None = None
    prompt_version: str | None = None
    cost_usd: float | None = None
    """None for the local analyst, and for a model of unknown price."""
    draft: Draft | None = None
    sources: tuple[WebCitation, ...] = ()
    """What the lane was shown as corroboration."""

    @classmethod
    def of(cls, answer: LaneAnswer, **how: object) -> Self:
        return cls.model_validate({**answer.__dict__, **how})

    @property
    def answer(self) -> LaneAnswer | None:
        return None if self.impact_score is None else LaneAnswer.model_validate(self.__dict__)


def answers_in(results: Iterable[LaneResult]) -> list[LaneAnswer]:
    """The answers of the lanes that gave one."""
    return [answer for result in results if (answer := result.answer)]


class Pick(Record):
    """The orchestrator's choice of lanes, after the guard rails."""

    mode: str
    picked: tuple[str, ...]
    local_only: bool = False
    """No model is needed at all. `picked` is then what a model would be asked, after a pin."""
    error: str | None = None

    @property
    def in_words(self) -> str:
        return "local_only" if self.local_only else ",".join(self.picked)


class Summary(Record):
    en: str
    zh: str


class TopicFloor(Record):
    topic: str
    urgency: Urgency


class TickerRule(Record):
    """A ticker's rule, as it applies to one signal."""

    min_urgency: Urgency | None = None
    muted: bool = False
    """The signal's type is among the ticker's `mute_types`."""

    def tier_for(self, urgency: Urgency) -> Urgency | None:
        """The tier at which it is told. An alert under the bar waits for the digest."""
        if self.muted:
            return None
        if self.min_urgency is None or urgency.rank >= self.min_urgency.rank:
            return urgency
        return Urgency.DIGEST if urgency.is_alert else None


class Signal(Record):
    id: str
    item: Item
    created_at: datetime
    market_session: MarketSession
    """In the US."""
    listing_session: MarketSession | None = None
    """Where the item's own company trades. None on signals from before it was kept."""
    signal_type: SignalType
    urgency: Urgency
    urgency_reason: UrgencyReason
    impact_score: float
    confidence_score: float
    tickers_linked: tuple[TickerLink, ...]
    reasoning: str
    summary_en: str | None = None
    summary_zh: str | None = None
    degraded: bool
    timing: Timing
    late: bool = False
    hard_rule: str | None = None
    """The fact that guarantees an ALERT, whether or not the lanes needed the lift."""
    topic_floor: TopicFloor | None = Field(None, exclude_if=lambda floor: floor is None)
    """The least that one of its topics guarantees, whether or not the lanes needed the lift."""
    ticker_rules: dict[str, TickerRule] = Field({}, exclude_if=lambda rules: not rules)
    """By ticker, those of the user's rules that bear on it."""
    story_update: str | None = None
    """What changed, when its story has alerted before."""
    repeat_of_told: bool = False
    """Its story was already sent at this tier, so it is not sent."""
    feedback: Proposal | None = None
    """What the user's earlier votes made of it."""
    agents_breakdown: tuple[LaneResult, ...]
    skipped_lanes: tuple[str, ...] = ()
    """Enabled, but left out by the orchestrator in active mode."""
    orchestrator: Pick | None = None
    local_answers: tuple[LaneAnswer, ...] = Field((), exclude_if=lambda answers: not answers)
    """What a `local_only` pick would have given, when the model was asked all the same."""
    fingerprint: str | None = None
    """A digest of the prompts and models in use, by which `replay` tells current evidence."""
    extra_pins: tuple[str, ...] = ()
    """The lanes that the config pinned for this kind of source at the time."""

    @property
    def is_scored_locally(self) -> bool:
        """No lane's answer came from a model, for whatever reason."""
        return all(lane.backend == "local" for lane in self.agents_breakdown)

    @property
    def is_local_only(self) -> bool:
        """Its pick was `local_only`, and no model was asked."""
        return bool(self.orchestrator and self.orchestrator.local_only and not self.local_answers)

    @property
    def is_official(self) -> bool:
        """Its hard rule is a grave filing or a halt. Results and the like can wait for morning."""
        return bool(self.hard_rule) and self.hard_rule not in list(OwnNews)

    def tier_for(self, tickers: Sequence[str]) -> Urgency | None:
        """The highest tier at which any of these tickers' rules lets it be told, if any does."""
        if not tickers or not all(ticker in self.ticker_rules for ticker in tickers):
            return self.urgency
        tiers = (self.ticker_rules[ticker].tier_for(self.urgency) for ticker in tickers)
        return max(filter(None, tiers), key=lambda tier: tier.rank, default=None)

    @property
    def told_as(self) -> Urgency:
        """Its urgency, unless the rules of all its tickers hold it lower."""
        return self.tier_for(self.item.touches) or Urgency.FYI

    @property
    def held_to(self) -> Urgency | None:
        return None if self.told_as is self.urgency else self.told_as

    def rules_in_words(self) -> Iterator[str]:
        """Each of the user's rules that changed how it is told."""
        if self.topic_floor and self.urgency_reason is UrgencyReason.TOPIC:
            yield f"The topic {self.topic_floor.topic} lifts it to {self.urgency}."
        for ticker, rule in self.ticker_rules.items():
            if rule.muted:
                yield f"The rule for {ticker} mutes {self.signal_type}."
            elif rule.tier_for(self.urgency) is not self.urgency:
                yield f"The rule for {ticker} has min_urgency {rule.min_urgency}."

    def with_summary(self, summary: Summary) -> Self:
        return self.model_copy(update={"summary_en": summary.en, "summary_zh": summary.zh})

    def with_pick(self, pick: Pick) -> Self:
        return self.model_copy(update={"orchestrator": pick})


class PastSignal(Record):
    """As much of an earlier signal as the orchestrator is told."""

    published_at: datetime
    title: str
    urgency: Urgency
    signal_type: SignalType

    @classmethod
    def of(cls, signal: Signal) -> Self:
        return cls(
            published_at=signal.item.published_at,
            title=signal.item.title,
            urgency=signal.urgency,
            signal_type=signal.signal_type,
        )


def signal_id_for(item_id: str) -> str:
    """The signal's id, derived from the item's so that scoring it again gives the same one."""
    return f"sig_{item_id}"
