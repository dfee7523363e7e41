"""Which recorded lane results stand under the other config, and which are asked again. Pure."""

from collections.abc import Iterable, Mapping, Sequence

from newsd.agents.prompts import SECOND_PASS, instructions_for
from newsd.config.settings import Settings
from newsd.core.signal import LaneResult, Signal
from newsd.core.source_state import SourceState
from newsd.orchestrator.fingerprint import json_digest
from newsd.orchestrator.plan import ACTIVE
from newsd.pipeline.context import AppContext
from newsd.pipeline.rescoring import is_answer_of

# The keys of `[llm]` that can change a model's answer, besides the model's name.
_IN_A_REQUEST = {
    "base_url",
    "output",
    "max_output_tokens",
    "temperature",
    "reasoning_effort",
    "extra_body",
}


class LaneChanges:
    def __init__(
        self, current: AppContext, other: AppContext, states: Mapping[str, SourceState]
    ) -> None:
        self.ours, self._theirs = ours, theirs = current.settings, other.settings
        before, self.ids = _request_ids(ours), _request_ids(theirs)
        callers = (*theirs.lane_ids, *self.ids)
        self.unchanged = {each for each in callers if before.get(each) == self.ids.get(each)}
        """The callers whose requests are the same under both configs."""
        self.enabled = other.enabled_lanes(states)
        self._added = set(self.enabled) - set(current.enabled_lanes(states))
        picks = [(each.orchestrator.mode, each.orchestrator.picker) for each in (ours, theirs)]
        self._stops_skipping = ours.orchestrator.mode == ACTIVE and picks[0] != picks[1]
        self._has_same_options = _options(ours) == _options(theirs)
        self.asks_the_same = before == self.ids and _second_pass(ours) == _second_pass(theirs)

    def split(self, recorded: Signal | None) -> tuple[list[LaneResult], Sequence[str]]:
        """The recorded results that stand, and the lanes to run. A recorded pick stands too."""
        if recorded is None:
            return [], self.enabled
        if recorded.is_local_only and self.ours.llm:
            if self._stops_skipping or self._added:
                return [], self.enabled
            lanes: Sequence[str] = self._theirs.lane_ids
            return [each for each in recorded.agents_breakdown if each.agent_id in lanes], []
        results = {each.agent_id: each for each in recorded.agents_breakdown}
        skipped = recorded.skipped_lanes if self._stops_skipping else ()
        wanted = {*results, *self._added, *skipped}
        lanes = [lane for lane in self._theirs.lane_ids if lane in wanted] or self.enabled
        kept = {
            lane: results[lane] for lane in lanes if lane in results and self._stands(results[lane])
        }
        return list(kept.values()), [lane for lane in lanes if lane not in kept]

    def needs_no_calls(self, missing: Sequence[str]) -> bool:
        """Whether the recorded results suffice, so that no lane or second pass must run."""
        return not missing and (self.asks_the_same or _second_pass(self._theirs) == "off")

    def in_order(self, results: Iterable[LaneResult]) -> list[LaneResult]:
        return sorted(results, key=lambda result: self._theirs.lane_ids.index(result.agent_id))

    def _stands(self, result: LaneResult) -> bool:
        """Whether the result can be kept. A failure can, as the other config would share it."""
        if result.draft and not self.asks_the_same:
            return False  # it is a second answer, and rests on drafts that change
        return result.agent_id in self.unchanged or (
            self._has_same_options and is_answer_of(result, self._theirs)
        )


def _request_ids(settings: Settings) -> dict[str, str]:
    """By caller, a digest of all that a config puts in a request. Empty with no model.

    The evidence is left out, so that a new quote does not make a saved answer look stale.
    """
    if settings.llm is None:
        return {}
    prompts = {
        lane: instructions_for(lane, settings.lane(lane).prompt) for lane in settings.lane_ids
    }
    first = {
        lane: json_digest([_options(settings), settings.model_for(lane), prompt])
        for lane, prompt in prompts.items()
    }
    # A second pass shows each lane the others' drafts, so it rests on all of their requests.
    return first | {f"{lane}:second": json_digest([first, SECOND_PASS]) for lane in first}


def _options(settings: Settings) -> object:
    llm = settings.llm
    return llm and llm.model_dump(mode="json", include=_IN_A_REQUEST, exclude_defaults=True)


def _second_pass(settings: Settings) -> str:
    return settings.llm.second_pass if settings.llm else "off"
