"""Fingerprints of the config that a replay ran under. A skip approval holds while they match."""

import hashlib
import json
from collections.abc import Mapping

from newsd.agents.prompts import SECOND_PASS, instructions_for
from newsd.config.settings import Settings
from newsd.orchestrator import picker
from newsd.store.skip_approvals import SkipApproval

# Stands for the local analyst's rules and fitted models, and for the local picker. Give it a new
# value when a change alters their scores or picks: approvals earned under the old ones then lapse.
LOCAL_ANALYST_VERSION = "5"


def config_fingerprint(settings: Settings) -> dict[str, str]:
    """A digest of each setting that a skip approval rests on, so that a change can be named."""
    pins = settings.orchestrator.pins
    kinds = settings.orchestrator.source_kinds
    parts = {
        **_prompts_and_models(settings),
        "weights": {
            lane: float(weight)
            for lane in settings.lane_ids
            if (weight := settings.lane(lane).weight) != 1
        },
        "urgency rule": settings.aggregation.urgency_rule,
        "pins": {kind: sorted(set(lanes)) for kind, lanes in pins.items() if lanes},
        "source kinds": None if kinds is None else sorted(set(kinds)),
    }
    return {name: json_digest(part) for name, part in parts.items()}


def prompts_and_models_digest(settings: Settings) -> str:
    """One digest of the prompts and models. Weights and rules are left out: replay redoes them."""
    return json_digest(_prompts_and_models(settings))


def why_unapproved(approval: SkipApproval | None, fingerprint: Mapping[str, str]) -> str | None:
    """Why lanes may not be skipped under this config fingerprint, or None if they may."""
    if approval is None:
        return "no replay has approved skipping yet"
    if approval.withdrawn_at:
        when = f"{approval.withdrawn_at:%Y-%m-%d %H:%M} UTC"
        return f"its skip approval was withdrawn at {when}, as {approval.withdrawn_because}"
    if changed := [name for name in fingerprint if approval.terms.get(name) != fingerprint[name]]:
        return f"the {' and '.join(changed)} changed after the replay that approved skipping"
    return None


def _prompts_and_models(settings: Settings) -> dict[str, object]:
    llm, lanes = settings.llm, sorted(settings.lane_ids)
    if llm is None:
        return {"prompts": lanes, "models": LOCAL_ANALYST_VERSION}
    models = {lane: settings.model_for(lane) for lane in lanes}
    is_local = settings.orchestrator.picker == "local"
    return {
        "prompts": [
            *(instructions_for(lane, settings.lane(lane).prompt) for lane in lanes),
            None if is_local else picker.instructions_for(lanes),
            None if llm.second_pass == "off" else (llm.second_pass, SECOND_PASS),
        ],
        "models": [
            {lane: model for lane, model in models.items() if model != llm.model},
            llm.model,
            [LOCAL_ANALYST_VERSION] if is_local else settings.orchestrator.model or llm.model,
            llm.temperature,
            llm.reasoning_effort,
            *([llm.extra_body] if llm.extra_body else []),
        ],
    }


def json_digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]
