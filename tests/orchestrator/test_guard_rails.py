"""Whatever is chosen, the guard rails hold."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.config.settings import OrchestratorSettings
from newsd.core.lanes import LANES
from newsd.orchestrator.plan import is_audited, plan_for, within_guard_rails
from newsd.store.skip_approvals import SkipApproval
from tests.fakes.records import NOON, an_item

ALL = tuple(LANES)
DESIGNED_PINS = {
    "econ_calendar": {"macromind", "sectorscan"},
    "official": {"macromind", "sectorscan"},
    "rss": {"macromind"},
    "sec": {"sectorscan"},
    "yahoo": {"sectorscan"},
    "press_release": {"sectorscan"},
    "reddit": {"sentimentpulse"},
    "stocktwits": {"sentimentpulse"},
    "youtube": {"sentimentpulse"},
    "halts": set(),
}
APPROVAL = SkipApproval(granted_at=NOON, terms={}, lanes=ALL)
UNAUDITED = an_item(id="item2")

kinds = st.sampled_from(list(DESIGNED_PINS))
choices = st.lists(st.sampled_from(ALL) | st.text(max_size=5))
enabled_lanes = st.lists(st.sampled_from([*ALL, "mine"]), min_size=1, unique=True)
pins = st.lists(st.sampled_from(ALL), max_size=2)


@given(choices, kinds, enabled_lanes, pins)
def test_no_pick_drops_a_pin_or_runs_a_disabled_lane(chosen, kind, enabled, extra):
    picked = within_guard_rails(chosen, kind, enabled, extra)

    must_run = {"policyradar", "mine", *DESIGNED_PINS[kind], *extra, *chosen} & set(enabled)
    assert set(picked) == (must_run if len(must_run) >= 2 else set(enabled))
    assert list(picked) == [lane for lane in enabled if lane in picked]


@given(kinds, enabled_lanes, pins)
def test_after_an_error_every_enabled_lane_runs(kind, enabled, extra):
    assert within_guard_rails(None, kind, enabled, extra) == tuple(enabled)


@given(choices, kinds, enabled_lanes, pins)
def test_passing_a_pick_through_again_changes_nothing(chosen, kind, enabled, extra):
    picked = within_guard_rails(chosen, kind, enabled, extra)
    assert within_guard_rails(picked, kind, enabled, extra) == picked


@given(choices, kinds, enabled_lanes, pins, st.uuids())
def test_what_runs_is_what_was_picked_or_else_everything(chosen, kind, enabled, extra, id_):
    settings = OrchestratorSettings(mode="active", pins={kind: extra})
    plan = plan_for(an_item(id=id_.hex, source_kind=kind), enabled, settings, APPROVAL)
    pick = plan.pick(chosen)

    ran = set(enabled) - set(plan.skipped_by(pick))
    assert ran == set(enabled if is_audited(id_.hex) else pick.picked)
    assert set(plan.at_once) <= ran


@pytest.mark.parametrize(
    ("settings", "licence"),
    [
        ({"mode": "shadow"}, APPROVAL),
        ({"mode": "active"}, None),
        ({"mode": "active", "source_kinds": ["sec"]}, APPROVAL),
    ],
)
def test_skipping_needs_the_mode_the_licence_and_the_kind(settings, licence):
    assert plan_for(UNAUDITED, ALL, OrchestratorSettings(mode="active"), APPROVAL).skippable
    plan = plan_for(UNAUDITED, ALL, OrchestratorSettings(**settings), licence)
    assert (plan.mode, plan.skippable) == ("shadow", ())


def test_a_lane_that_the_replay_never_saw_is_not_skipped():
    licence = APPROVAL.model_copy(update={"lanes": set(ALL) - {"sentimentpulse"}})
    plan = plan_for(UNAUDITED, ALL, OrchestratorSettings(mode="active"), licence)
    assert plan.skippable == ("signalscope", "sectorscan")


def test_one_item_in_ten_is_audited():
    assert 900 < sum(is_audited(f"item{number}") for number in range(10_000)) < 1100
