from datetime import timedelta
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import feedback as simulation
from newsd.config.settings import FeedbackSettings
from newsd.core.feedback import Verdict
from newsd.learning.feedback import consult, vote, vote_record_of
from newsd.learning.precedents import PrecedentScorer
from newsd.store.engine.database import Database
from tests.fakes.records import NOON, a_signal, an_item

SETTINGS = FeedbackSettings()
RATING = "Broker lifts its price target"
_ids = count()


def news(title=RATING, *, ticker="NVDA", kind="analyst_rating", impact=0.65, days_ago=0, **fields):
    at = NOON - timedelta(days=days_ago)
    item = an_item(title, id=f"item{next(_ids)}", tickers=tuple(ticker.split()), published_at=at)
    return a_signal(item, impact, signal_type=kind, **fields).model_copy(update={"item": item})


class Memory:
    def __init__(self, database):
        self.database = database

    def vote(self, verdict, times=1, reason="", *, days_ago=8, **about):
        for signal in (news(days_ago=days_ago, **about) for _ in range(times)):
            self.database.write(vote, signal, Verdict(verdict), reason, signal.created_at)

    def on(self, *title, **about):
        return self.database.read(consult, SETTINGS, news(*title, **about)).feedback


@pytest.fixture
def memory(tmp_path):
    with Database(tmp_path / "newsd.db") as database:
        yield Memory(database)


def test_it_acts_only_once_there_are_enough_cases(memory):
    assert memory.on() is None
    memory.vote("noise", 3)
    assert (memory.on().acted, memory.on().held_back_by) == (False, "there are too few votes yet")
    memory.vote("noise")
    assert memory.on().acted and len(memory.on().cases) == 4


def test_the_first_week_automates_nothing(memory):
    memory.vote("noise", 12, days_ago=6)
    assert not memory.on().acted and memory.on(days_ago=-1).acted


def test_a_sure_model_with_no_precedent_only_proposes(memory):
    memory.vote("noise", 12)
    for proposal in (memory.on(ticker="AAPL"), memory.on(ticker="NVDA AAPL")):
        assert proposal.model_confidence > 0.9
        assert (proposal.confidence, proposal.acted) == (0.4, False)


def test_lanes_that_disagree_with_the_precedents_hold_it_to_a_half(memory):
    memory.vote("noise", 12)
    assert (memory.on(impact=0.84).confidence, memory.on(impact=0.84).acted) == (0.5, False)


def test_a_shared_kind_alone_mutes_nothing(memory):
    memory.vote("noise", 12)
    assert memory.on("Another broker cuts its target").acted
    assert not memory.on("Short seller alleges fraud").acted
    assert not memory.on(story_update="a denial").acted


PURCHASES = (
    "Nvidia to acquire Aldine",
    "Nvidia agrees to buy Borealis",
    "Nvidia acquires chip designer Corvus",
    "Nvidia's acquisition of Dunmore is announced",
    "Nvidia will purchase Elmway for $90 million",
)


def mark_purchases_as_noise(memory):
    for title in PURCHASES:
        memory.vote("noise", title=title, kind="merger")


def test_the_same_event_in_other_words_is_muted_until_one_was_needed(memory):
    mark_purchases_as_noise(memory)
    assert memory.on("Nvidia snaps up Fairlead", kind="merger").acted
    memory.vote("useful", reason="I needed this", title="A pact with Gantry", kind="merger")
    assert not memory.on("Nvidia snaps up Fairlead", kind="merger").acted


def test_a_click_on_an_unlike_headline_blocks_a_mute_only_as_the_last_word(memory):
    unlike = {"title": "Nvidia's campus opens to visitors", "kind": "merger"}
    memory.vote("useful", 3, days_ago=9, **unlike)
    mark_purchases_as_noise(memory)
    assert memory.on("Nvidia to acquire Fairlead", kind="merger").acted
    assert not memory.on(unlike["title"], kind="merger").acted
    memory.vote("useful", days_ago=1, **unlike)
    assert not memory.on("Nvidia to acquire Fairlead", kind="merger").acted


def test_a_word_shared_with_one_case_is_no_ground(memory):
    mark_purchases_as_noise(memory)
    proposal = memory.on("The chip shortage, explained", kind="merger")
    assert not proposal.acted and "little in common" in proposal.held_back_by


def test_an_event_never_marked_as_noise_is_not_muted(memory):
    memory.vote("noise", 8, title="Customers sue Nvidia over prices", kind="legal")
    assert memory.on("Gamers sue Nvidia", kind="legal").acted
    proposal = memory.on("Nvidia charged with fraud as customers sue", kind="legal")
    assert not proposal.acted and "never marked" in proposal.held_back_by


def test_other_tickers_help_a_user_who_also_says_what_is_useful(memory):
    memory.vote("noise", 12, ticker="AAPL")
    memory.vote("noise", 2)
    assert not memory.on().acted
    memory.vote("useful", 10, title="Results beat estimates", kind="earnings")
    assert memory.on().acted and not memory.on(ticker="MSFT").acted
    memory.vote("useful", reason="I needed this", days_ago=9, title="Rare double downgrade")
    assert memory.on() is None


def test_a_topic_that_cuts_across_kinds_is_learned(memory):
    memory.vote("useful", 10, title="Results beat estimates", kind="earnings")
    for kind in ("product", "legal", "merger", "capital"):
        memory.vote("noise", title="Cramer shouts about gaming laptops tonight", kind=kind)
    about = {"title": "Morning television host Cramer praises robots", "kind": "supply_chain"}
    assert memory.on(**about) is None
    for thing in ("phones", "watches", "films", "music", "cars", "tablets", "maps"):
        memory.vote("noise", title=f"Cramer on {thing}", ticker="AAPL", kind="product")
    assert memory.on(**about).acted


def test_flash_is_never_muted_but_a_hard_rule_read_from_the_press_may_be(memory):
    memory.vote("noise", 12)
    assert (
        memory.on(urgency="FLASH") is None
        and memory.on(hard_rule="the company's own results").acted
    )


@pytest.mark.parametrize(("noise", "title"), [(11, "Rare double downgrade"), (230, RATING)])
def test_noise_votes_cannot_crowd_out_the_one_that_was_needed(memory, noise, title):
    memory.vote("useful", reason="I needed this", days_ago=9, title=title)
    memory.vote("noise", noise)
    proposal = memory.on()
    assert not proposal.acted and [case.reason for case in proposal.contrary] == ["I needed this"]


def test_old_cases_fade(memory):
    memory.vote("noise", 6, days_ago=200)
    assert memory.on(days_ago=190).acted and not memory.on().acted


def test_an_accepted_proposal_covers_its_kind_but_no_results_that_were_filed_under_it(memory):
    memory.database.write(vote, news(kind="earnings"), Verdict.NOISE, "", NOON, "muted")
    assert memory.on("Another broker cuts its target", kind="earnings").by_request
    results = {"kind": "earnings", "hard_rule": "the company's own results"}
    for proposal in (
        memory.on("Nvidia reports first-quarter revenue of $44 billion", **results),
        memory.on(kind="earnings", ticker="NVDA AAPL"),
        memory.on(kind="legal"),
    ):
        assert not (proposal and proposal.acted)


def test_missed_news_raises_its_like_but_not_all_routine_news(memory):
    about = {"kind": "routine_news", "impact": 0.3}
    memory.vote("missed", 5, title="Nvidia books more wafer capacity", **about)
    assert memory.on("Nvidia seeks extra wafer capacity", **about).adjustment == "raised"
    assert memory.on("Three reasons to admire Nvidia", **about) is None


VOTES = st.tuples(
    st.sampled_from(Verdict), st.sampled_from([RATING, "Chief quits"]), st.integers(0, 300)
)


@given(st.lists(VOTES, max_size=25), st.sampled_from(["muted", "raised"]))
def test_a_proposal_never_exceeds_its_model_or_its_evidence(votes, action):
    cases = [vote_record_of(news(t), v, "", NOON - timedelta(days=age)) for v, t, age in votes]
    bench = PrecedentScorer(SETTINGS, NOON, NOON - timedelta(days=300))
    if proposal := bench.propose(news(), action, [cases], cases):
        evidence = proposal.evidence_confidence if proposal.cases else 0.4
        assert proposal.confidence <= min(proposal.model_confidence, evidence)
        assert not proposal.acted or (proposal.confidence >= 0.75 and proposal.precedents >= 4)


def test_a_simulated_user_over_eleven_invented_weeks():
    """The user is simulated, slips now and then, and comes to want one kind of noise."""
    stories = [
        ("NVDA", "merger", "Nvidia buys a start-up in {}"),
        ("AAPL", "legal", "Apple faces a lawsuit in {}"),
        ("AAPL", "earnings", "Apple's results beat estimates in {}"),
    ]
    places = ["Oslo", "Lima", "Perth", "Turin", "Osaka", "Quito", "Accra"]
    signals = [
        news(title.format(places[day % 7]), ticker=ticker, kind=kind, days_ago=77 - day)
        for day in range(77)
        for ticker, kind, title in stories
    ]
    on, off = (
        simulation.replay(signals, simulation.USERS["A"], settings, seed=1)
        for settings in (SETTINGS, FeedbackSettings(enabled=False))
    )
    assert not any(alert.muted for alert in [*off, *(a for a in on if a.week == 1)])
    noise = simulation.recurring_noise(on)
    assert len(noise) == 28 and sum(alert.muted for alert in noise) >= 0.9 * len(noise)
    # Nothing can foresee a change of mind, but one override is enough.
    assert [alert.week for alert in on if alert.wanted and alert.muted] == [6]
