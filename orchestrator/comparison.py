"""One recording, scored from every lane that ran and from the picked lanes alone."""

from collections.abc import Collection
from dataclasses import dataclass

from newsd.aggregation.hard_rules import hard_rule_for
from newsd.aggregation.merge import merge_answers
from newsd.config.settings import Settings
from newsd.core.lanes import lane_name
from newsd.core.recording import Recording
from newsd.core.urgency import Urgency
from newsd.orchestrator.guard_rails import within_guard_rails


@dataclass(frozen=True, slots=True)
class Comparison:
    signal_id: str
    title: str
    source_kind: str
    full: Urgency
    picked: Urgency
    lanes: tuple[str, ...]
    skipped: tuple[str, ...]
    is_real_test: bool

    @property
    def downgraded(self) -> bool:
        return is_downgrade(self.full, self.picked)

    @property
    def upgraded(self) -> bool:
        return self.picked.rank > self.full.rank

    @property
    def change(self) -> str:
        without = ", ".join(map(lane_name, self.skipped))
        return f"{self.full} → {self.picked} without {without}"


def compare(recording: Recording, settings: Settings) -> Comparison:
    """Score it with and without the skipped lanes, both afresh under the present settings."""
    kind, pick = recording.source_kind, recording.orchestrator
    lanes = tuple(lane for lane in recording.lanes if settings.lane(lane).enabled)
    chosen = None if pick.error else pick.picked
    picked = within_guard_rails(chosen, kind, lanes, settings.orchestrator.pins_for(kind))
    skipped = tuple(lane for lane in lanes if lane not in picked)
    full = urgency_from(lanes, recording, settings)
    return Comparison(
        signal_id=recording.id,
        title=recording.title,
        source_kind=kind,
        full=full,
        picked=urgency_from(picked, recording, settings) if skipped else full,
        lanes=lanes,
        skipped=skipped,
        is_real_test=not (pick.error or recording.degraded or hard_rule_for(recording.facts)),
    )


def urgency_from(lanes: Collection[str], recording: Recording, settings: Settings) -> Urgency:
    answers = [answer for answer in recording.answers if answer.agent_id in lanes]
    return merge_answers(answers, settings, recording.facts).urgency if answers else Urgency.FYI


def is_downgrade(full: Urgency, picked: Urgency) -> bool:
    return full.is_alert and picked.rank < full.rank
