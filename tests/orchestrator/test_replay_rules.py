"""Replay's arithmetic, on invented recordings."""

import math
import tomllib
from datetime import timedelta
from itertools import chain, combinations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsd.config.settings import Settings
from newsd.core.item import Facts
from newsd.core.recording import CallerCost, Recording, silent_tier
from newsd.core.signal import Pick
from newsd.core.urgency import Urgency
from newsd.orchestrator.fingerprint import config_fingerprint, prompts_and_models_digest
from newsd.orchestrator.replay import replay, upper_95
from tests.fakes.records import NOON, an_answer

LANES = ("signalscope", "macromind", "sectorscan", "policyradar")
PINNED = ("sectorscan", "policyradar")
HARMLESS = (0.7, 0.1, 0.7, 0.7)
NEEDS_MACROMIND = (0.1, 0.7, 0.7, 0.1)
NEEDS_SIGNALSCOPE = (0.7, 0.1, 0.7, 0.1)
ROUTINE = (0.1, 0.1, 0.1, 0.1)


def recording(impacts, kind="yahoo", picked=PINNED, error=None, confidence=0.8, local=(), **fields):
    return Recording(
        **{
            "id": "sig",
            "created_at": NOON,
            "fingerprint": prompts_and_models_digest(Settings()),
            **fields,
        },
        title="Invented",
        source_kind=kind,
        orchestrator=Pick(mode="shadow", picked=picked, local_only=bool(local), error=error),
        lanes=LANES,
        answers=[an_answer(*each, confidence) for each in zip(LANES, impacts, strict=True)],
        local_answers=[an_answer(*each, confidence) for each in zip(LANES, local, strict=False)],
    )


def replayed(recordings, min_alerts=1, **config):
    return replay(recordings, Settings(**config), min_alerts)


def test_a_flash_that_falls_to_an_alert_is_a_downgrade_but_a_fallen_digest_is_not():
    flash, digest = recording((0.9, 0.9, 0.7, 0.7)), recording((0.4, 0.4, 0.1, 0.1))
    report = replayed([flash, digest])
    assert (report.alerts, report.downgraded, report.passed) == (1, 1, False)
    assert report.downgrade_examples[0].change == "FLASH → ALERT without SignalScope, MacroMind"


def test_an_upgrade_is_counted_and_fails_nothing():
    report = replayed([recording((0.1, 0.1, 0.9, 0.9), confidence=0.5)], min_alerts=0)
    assert (report.upgraded, report.passed) == (1, True)


@pytest.mark.parametrize(
    "flaw", [{"error": "timeout"}, {"degraded": True}, {"facts": Facts(halt_code="T1")}]
)
def test_an_alert_that_did_not_test_the_pick_is_no_evidence(flaw):
    report = replayed([recording(HARMLESS, **flaw)])
    assert (report.alerts, report.tested_alerts, report.passed) == (1, 0, False)
    assert report.downgrade_rate_upper_95 == 1


def test_a_degraded_alert_that_falls_still_fails_the_replay():
    report = replayed([recording(HARMLESS), recording(NEEDS_MACROMIND, degraded=True)])
    assert not report.passed
    assert report.downgrade_rate_upper_95 == pytest.approx(upper_95(1, 2), abs=1e-6)


def test_a_signal_that_really_skipped_lanes_is_left_out():
    report = replayed([recording(HARMLESS, skipped_lanes=["sentimentpulse"])])
    assert (report.signals, report.ignored, report.passed) == (0, 1, False)


def test_a_lane_since_disabled_counts_on_neither_side():
    report = replayed([recording(NEEDS_MACROMIND)], lanes={"macromind": {"enabled": False}})
    assert (report.alerts, report.downgraded, report.calls_saved) == (0, 0, 1)


def test_each_kind_has_a_verdict_and_only_the_wanted_ones_count():
    traffic = [recording(NEEDS_MACROMIND), recording(HARMLESS, "sec"), recording(ROUTINE, "rss")]
    report = replayed(traffic, orchestrator={"source_kinds": ["sec"]})
    verdicts = {kind: each.outcome for kind, each in report.by_source_kind.items()}
    assert verdicts == {"yahoo": "fail", "sec": "pass", "rss": "too little evidence"}
    assert (report.passed, report.signals) == (True, 1)


def test_savings_are_those_of_the_skipped_lanes_alone():
    bills = {
        "signalscope": CallerCost(tokens=100, usd=0.25),
        "macromind": CallerCost(tokens=20),
        "sectorscan": CallerCost(tokens=7000, usd=9),
        "orchestrator": CallerCost(tokens=3, usd=0.01),
    }
    report = replayed([recording(ROUTINE, bills=bills)] * 2)
    assert (report.calls_saved, report.tokens_saved, report.usd_saved) == (4, 240, 0.5)
    assert (report.unpriced_calls_saved, report.pick_tokens, report.pick_usd) == (2, 6, 0.02)


@pytest.mark.parametrize(
    ("pick_cost", "net", "is_a_gain"),
    [
        (None, "2 calls, 200 tokens and $0.50", True),
        (CallerCost(tokens=900, usd=0.1), "1 call, -700 tokens and $0.40", True),
        (CallerCost(tokens=50, usd=2), "1 call, 150 tokens and -$1.50", False),
        (CallerCost(tokens=200), "1 call and 0 tokens", False),
    ],
)
def test_the_verdict_gives_the_saving_net_of_the_picks(pick_cost, net, is_a_gain):
    bills = dict.fromkeys(LANES, CallerCost(tokens=100, usd=0.25))
    bills |= {"orchestrator": pick_cost} if pick_cost else {}
    verdict = replayed([recording(HARMLESS, bills=bills)]).verdict
    assert verdict.endswith(f"the net saving, picks included, is {net}")
    assert ("nothing to gain" not in verdict) == is_a_gain


def test_a_signal_is_silent_if_it_is_a_repeat_or_is_held():
    assert silent_tier(Urgency.ALERT, None, is_repeat=True) is Urgency.ALERT
    assert silent_tier(Urgency.ALERT, Urgency.DIGEST, is_repeat=False) is Urgency.ALERT
    assert silent_tier(Urgency.ALERT, None, is_repeat=False) is None


def test_only_an_interruption_can_be_downgraded():
    repeat = recording(NEEDS_MACROMIND, silent_at="ALERT")
    floored = recording(NEEDS_MACROMIND, topic_floor={"topic": "chips", "urgency": "ALERT"})
    report = replayed([repeat, floored])
    assert (report.alerts, report.downgraded, report.passed) == (1, 0, True)
    # Silent as a DIGEST under the weights of the day, but an interruption under today's.
    assert replayed([recording(NEEDS_MACROMIND, silent_at="DIGEST")]).downgraded == 1


def test_a_local_only_pick_is_scored_from_the_local_answers_until_a_lane_is_pinned():
    traffic = [recording(HARMLESS, local=ROUTINE), recording(ROUTINE, local=ROUTINE)]
    report = replayed(traffic)
    assert (report.local_only, report.calls_saved, report.downgraded) == (2, 8, 1)
    assert report.downgrade_examples[0].change == "ALERT → FYI without the model"

    pinned = replayed(traffic, **tomllib.loads(report.advice.config))
    assert (pinned.passed, pinned.local_only) == (True, 0)
    assert pinned.calls_saved == report.advice.calls_saved == 4


def test_picks_under_other_models_are_replayed_only_if_there_are_no_others():
    old, older = (recording(NEEDS_MACROMIND, fingerprint=each) for each in ("old", "older"))
    report = replayed([older, old])
    assert (report.passed, report.is_current, report.outdated) == (False, False, 1)
    report = replayed([older, recording(HARMLESS), old])
    assert (report.passed, report.signals, report.outdated_downgraded) == (True, 1, 2)


def test_picks_made_under_a_removed_pin_pass_but_are_not_current():
    traffic = [recording(HARMLESS, extra_pins=["macromind"]), recording(HARMLESS)]
    report = replayed(traffic, min_alerts=2)
    assert (report.passed, report.current_alerts) == (True, 1)
    assert replayed(traffic, orchestrator={"pins": {"yahoo": ["macromind"]}}).current_alerts == 2


def test_pins_chosen_early_are_checked_late_and_join_those_in_the_config():
    traffic = [recording(NEEDS_MACROMIND)] * 3
    advice = replayed(traffic, orchestrator={"pins": {"odd kind": ["signalscope"]}}).advice
    assert advice.pins == {"yahoo": ("macromind",)}
    assert (advice.earlier_alerts, advice.later_alerts, advice.later_downgraded) == (2, 1, 0)
    pins = tomllib.loads(advice.config)["orchestrator"]["pins"]
    assert pins == {"odd kind": ["signalscope"], "yahoo": ["macromind"]}


@pytest.mark.parametrize("size", [3, 300, 999])
def test_the_later_alerts_have_no_say_in_the_choice(size):
    late = size // 4 or 1
    traffic = [recording(NEEDS_MACROMIND)] * (size - late) + [recording(NEEDS_SIGNALSCOPE)] * late
    advice = replayed(traffic).advice
    assert (advice.pins, advice.later_downgraded) == ({"yahoo": ("macromind",)}, late)
    assert advice.pins_for_all == {"yahoo": ("signalscope", "macromind")}
    assert advice.earlier_alerts + advice.later_alerts == size
    assert advice.earlier_alerts == pytest.approx(size * 2 / 3, rel=0.02)


invented_traffic = st.lists(
    st.builds(
        recording,
        st.tuples(*[st.sampled_from([0.1, 0.4, 0.7, 0.9])] * 4),
        kind=st.sampled_from(["yahoo", "sec"]),
        picked=st.sampled_from([PINNED, (*PINNED, "signalscope")]),
        confidence=st.sampled_from([0.5, 0.8]),
        created_at=st.just(NOON + timedelta(days=1)),
    ),
    min_size=2,
    max_size=8,
)


@settings(max_examples=40)
@given(invented_traffic, st.sampled_from(["corroborated", "mean"]))
def test_the_search_agrees_with_replaying_under_every_choice_of_pins(traffic, rule):
    def under(pins):
        return replayed(traffic, orchestrator={"pins": pins}, aggregation={"urgency_rule": rule})

    subsets = list(chain.from_iterable(combinations(LANES[:2], size) for size in range(3)))
    tried = [(a + b, under({"yahoo": a, "sec": b})) for a, b in product(subsets, repeat=2)]
    report = under({})

    assert bool(report.advice) == bool(report.downgraded)
    if report.advice:
        pasted = under(tomllib.loads(report.advice.config)["orchestrator"]["pins"])
        assert (pasted.downgraded, pasted.calls_saved) == (0, report.advice.calls_saved)
        fewest = min(len(pins) for pins, each in tried if not each.downgraded)
        assert sum(map(len, report.advice.pins_for_all.values())) == fewest
    for point in report.trade_offs:
        actual = under(point.pins)
        assert (actual.downgraded, actual.calls_saved) == (point.alerts_lost, point.calls_saved)
    for _, each in tried:
        assert any(
            point.alerts_lost <= each.downgraded and point.calls_saved >= each.calls_saved
            for point in report.trade_offs
        )


@given(st.integers(0, 60), st.integers(1, 200))
def test_at_the_bound_so_few_downgrades_would_be_seen_one_time_in_twenty(seen, unseen):
    trials = seen + unseen
    rate = upper_95(seen, trials)
    terms = (math.comb(trials, k) * rate**k * (1 - rate) ** (trials - k) for k in range(seen + 1))
    assert sum(terms) == pytest.approx(0.05, abs=1e-6)


def test_the_bound_copes_with_large_counts():
    assert upper_95(0, 100_000) == pytest.approx(3 / 100_000, rel=0.01)
    assert upper_95(50_000, 100_000) == pytest.approx(0.5026, abs=1e-4)


@pytest.mark.parametrize(
    ("change", "part"),
    [
        ({"llm": {"model": "other"}}, "models"),
        ({"orchestrator": {"model": "other"}}, "models"),
        ({"orchestrator": {"picker": "model"}}, None),
        ({"lanes": {"macromind": {"model": "other"}}}, "models"),
        ({"lanes": {"macromind": {"prompt": "Rates?"}}}, "prompts"),
        ({"lanes": {"macromind": {"enabled": False}}}, "prompts"),
        ({"llm": {"model": "m", "second_pass": "alerts"}}, "prompts"),
        ({"lanes": {"macromind": {"weight": 2}}}, "weights"),
        ({"aggregation": {"urgency_rule": "mean"}}, "urgency rule"),
        ({"orchestrator": {"pins": {"sec": ["macromind"]}}}, "pins"),
        ({"orchestrator": {"source_kinds": ["sec"]}}, "source kinds"),
        ({"orchestrator": {"mode": "active", "model": "m", "pins": {"sec": []}}}, None),
        ({"lanes": {"macromind": {"weight": 1, "model": "m"}}, "summary": {"model": "s"}}, None),
    ],
)
def test_a_licence_rests_on_what_shapes_a_tier_and_on_nothing_else(change, part):
    before, after = Settings(llm={"model": "m"}), Settings(**{"llm": {"model": "m"}, **change})
    changed = [
        name
        for name, digest in config_fingerprint(after).items()
        if config_fingerprint(before)[name] != digest
    ]
    assert changed == ([part] if part else [])
    assert (prompts_and_models_digest(before) != prompts_and_models_digest(after)) == (
        part in ("models", "prompts")
    )
