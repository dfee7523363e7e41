"""As much of a signal as is needed to score it again from fewer lanes."""

from typing import Annotated, Self

from pydantic import AwareDatetime, Field, model_validator

from newsd.core.item import Facts
from newsd.core.lanes import LaneAnswer
from newsd.core.record import Record
from newsd.core.signal import Pick, Signal, TopicFloor, UrgencyReason, answers_in
from newsd.core.urgency import Urgency

_Quantity = Annotated[int, Field(ge=0, le=10**12)]


def silent_tier(urgency: Urgency, held_to: str | None, *, is_repeat: bool) -> Urgency | None:
    """A signal's tier, if it interrupted nobody: its story was told, or a ticker's rule held it."""
    return urgency if is_repeat or held_to else None


class CallerCost(Record):
    """All that one caller paid for on one item, retries and second passes included."""

    tokens: _Quantity = 0
    usd: Annotated[float, Field(ge=0, le=1e9)] | None = None
    """None when the model's price is not known."""


class Recording(Record):
    id: str
    created_at: AwareDatetime
    title: str
    source_kind: str
    facts: Facts = Facts()
    hard_rule: str | None = None
    urgency_reason: UrgencyReason | None = None
    topic_floor: TopicFloor | None = None
    silent_at: Urgency | None = None
    """See `silent_tier`."""
    degraded: bool = False
    fingerprint: str | None = None
    extra_pins: tuple[str, ...] = ()
    orchestrator: Pick
    lanes: tuple[str, ...]
    """Those that ran, whether or not they answered."""
    skipped_lanes: tuple[str, ...] = ()
    answers: tuple[LaneAnswer, ...]
    local_answers: tuple[LaneAnswer, ...] = ()
    """The local analyst's, if the pick was `local_only` and the model was asked all the same."""
    bills: dict[str, CallerCost] = Field(default_factory=dict)
    """By lane id, and under `orchestrator` for the pick."""

    @model_validator(mode="after")
    def _one_answer_a_lane(self) -> Self:
        answered = {answer.agent_id for answer in self.answers}.intersection(self.lanes)
        if len(answered) < len(self.answers) or len(set(self.lanes)) < len(self.lanes):
            raise ValueError("each answer must come from a different one of its lanes")
        return self

    @property
    def ran_in_full(self) -> bool:
        """Otherwise its pick was acted on, and there is nothing to compare that with."""
        is_local_only = self.orchestrator.local_only and not self.local_answers
        return not (self.skipped_lanes or is_local_only)

    @classmethod
    def of(cls, signal: Signal, pick: Pick) -> Self:
        return cls(
            id=signal.id,
            created_at=signal.created_at,
            title=signal.item.title,
            source_kind=signal.item.source_kind,
            facts=signal.item.facts,
            hard_rule=signal.hard_rule,
            urgency_reason=signal.urgency_reason,
            topic_floor=signal.topic_floor,
            silent_at=silent_tier(signal.urgency, signal.held_to, is_repeat=signal.repeat_of_told),
            degraded=signal.degraded,
            fingerprint=signal.fingerprint,
            extra_pins=signal.extra_pins,
            orchestrator=pick,
            lanes=tuple(result.agent_id for result in signal.agents_breakdown),
            skipped_lanes=signal.skipped_lanes,
            answers=tuple(answers_in(signal.agents_breakdown)),
            local_answers=signal.local_answers,
        )
