"""`newsd ask`. The questions themselves are in newsd/evaluation/ask."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsd.core.clock import system_clock
from newsd.evaluation.ask.companies import COMPANIES, INJECTED
from newsd.evaluation.ask.questions import EvalQuestion, converse, load_questions
from newsd.research.ask.answer import Answer, AnswerKind
from newsd.research.ask.asker import Asker, directory_of
from newsd.research.ask.filed import RuleAnswerer
from newsd.research.ask.reasoning import supported_sentences
from newsd.store import signal_queries
from newsd.store.engine.database import Database
from newsd.store.engine.writer import Store
from tests.fakes.server import Answer as Page

truth = COMPANIES["KSTL"].truth
THURSDAY = "2026-06-11T15:00:00Z"


def ask(newsd, question, *flags, **how):
    return newsd("ask", question, "--json", *flags, **how).json()


def script(model, *steps):
    left = [{"action": action, "text": text} for action, text in steps]
    model.script = lambda call: left.pop(0) if len(left) > 1 else left[0]


@pytest.fixture
async def store(loaded):
    with Database(loaded.database) as database:
        async with Store(database) as opened:
            yield opened


async def test_every_tuning_question_is_answered_rightly(store):
    asker = Asker(store, system_clock)
    errors = {
        case.turns: case.error_in(await converse(asker, case)) for case in load_questions("tuning")
    }
    assert not {turns: error for turns, error in errors.items() if error}


def test_the_held_out_questions_pass_the_gate(newsd):
    report = newsd("eval", "ask", "--json", "--min-accuracy", 0.95).json()
    ours, baseline = report["structured"], report["retrieval_only"]
    assert ours["overall"]["of"] >= 100
    assert ours["tokens"] == 0
    assert "repeated a planted figure" not in ours["errors"]
    assert 0 < baseline["overall"]["right"] < ours["overall"]["right"]
    assert not {case.turns for case in load_questions("held_out")} & {
        case.turns for case in load_questions("tuning")
    }


@pytest.mark.parametrize(
    ("expected", "value", "unit", "error"),
    [
        ("growth 100 110", 10.005, "%", "no citation"),
        ("growth 100 110", 10.05, "%", "wrong figure"),
        ("growth 100 110", 10, "USD", "wrong figure"),
        ("is 5", None, None, "gave no figure"),
        ("unknown", 0, "USD", "gave a figure where there is none"),
    ],
)
def test_the_scorer_can_fail_an_answer(expected, value, unit, error):
    answer = Answer(answer="", value=value, unit=unit, kind=AnswerKind.FIGURE)
    assert EvalQuestion(("?",), expected).error_in(answer) == error


def test_a_derived_figure_shows_its_working_and_cites_both_filings(loaded):
    answer = ask(loaded, "Kestrel's revenue in Q4 2024")
    assert (answer["value"], answer["unit"]) == (truth("revenue", 2024, 4, 4), "USD")
    assert f"− ${truth('revenue', 2024, 1, 3) / 1e6:,.0f} million" in answer["answer"]
    cited = [(each["form"], each["period_end"]) for each in answer["citations"]]
    assert cited == [("10-K", "2024-09-28"), ("10-Q", "2024-06-29")]
    assert "[2] KSTL 10-Q filed" in loaded("ask", "Kestrel's", "revenue", "in", "Q4", "2024").out


@pytest.mark.parametrize(
    ("question", "sign"),
    [
        ("Subtract Kestrel's 2024 revenue from its 2021 revenue", -1),
        ("Subtract Kestrel's 2021 revenue from its 2024 revenue", 1),
        ("What is Kestrel's revenue in 2024 subtracted from its revenue in 2021?", -1),
        ("Take Kestrel's 2024 revenue away from its 2021 revenue", -1),
        ("Kestrel's 2021 revenue minus its 2024 revenue", -1),
        ("Take Kestrel's 2021 revenue and subtract its 2024 revenue", -1),
    ],
)
def test_a_subtraction_keeps_its_sign(loaded, question, sign):
    assert ask(loaded, question)["value"] == sign * (
        truth("revenue", 2024) - truth("revenue", 2021)
    )


def test_only_a_fragment_follows_the_last_question_and_only_for_a_while(loaded):
    first = ask(loaded, "Kestrel's revenue in 2024", clock=THURSDAY)
    assert ask(loaded, "And in 2021?", clock="2026-06-11T15:01:00Z")["value"] == truth(
        "revenue", 2021
    )
    assert ask(loaded, "And in 2021?", clock="2026-06-11T17:00:00Z")["kind"] == "question"
    ask(loaded, "Kestrel's revenue in 2024", clock="2026-06-11T18:00:00Z")
    assert (
        ask(loaded, "What was net income in 2024?", clock="2026-06-11T18:01:00Z")["value"] is None
    )
    named = ask(loaded, "净利润呢？", "--conversation", first["conversation"], clock=THURSDAY)
    assert named["value"] == truth("net", 2021)
    assert "净利润" in named["answer"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [([" "], "empty"), (["why " * 200], "limit"), (["Why?", "--conversation", "x"], "no such")],
)
def test_bad_input_names_its_cause(newsd, arguments, cause):
    assert cause in newsd("ask", *arguments, status=2).err


def test_no_mix_of_words_breaks_it_or_gets_an_uncited_figure(invented_database):
    turns = [turn for case in load_questions("tuning") for turn in case.turns]
    words = sorted({word for turn in turns for word in turn.split()} | set('"*(:0\\'))

    @settings(max_examples=150)
    @given(st.sampled_from(turns), st.lists(st.sampled_from(words), max_size=4), st.integers(0, 9))
    def check(question, extra, place):
        mixed = question.split()
        mixed[place:place] = extra
        answer = database.read(rules.attempt, " ".join(mixed), None, False).answer
        assert answer.value is None or answer.citations

    with Database(invented_database) as database:
        rules = RuleAnswerer(database.read(directory_of, []))
        check()


@pytest.fixture
def with_signals(newsd):
    newsd.analyze(
        {"title": "US bans Nvidia chip exports to China", "published_at": "2026-06-09T12:00:00Z"},
        {"title": "Nvidia to attend a conference", "published_at": "2026-06-10T12:00:00Z"},
        {"title": "英伟达暂停生产新款芯片", "published_at": "2026-06-01T12:00:00Z"},
    )
    return newsd


@pytest.mark.parametrize(
    ("question", "title"),
    [
        ("Why did NVDA alert on Tuesday?", "US bans"),
        ("英伟达周二为什么提醒？", "US bans"),
        ("What happened to Nvidia yesterday?", "conference"),
        ("Any Nvidia news about exports?", "US bans"),
        ("英伟达有关于暂停生产的新闻吗", "暂停生产"),
        ("Why didn't the Nvidia conference alert?", "conference"),
        ("What's the latest on Nvidia exports?", "US bans"),
        ("Why did NVDA alert on Monday?", None),
        ("Why did Apple alert on June 9?", None),
    ],
)
def test_questions_about_alerts_cite_their_signal(with_signals, question, title):
    answer = ask(with_signals, question, clock=THURSDAY)
    assert answer["value"] is None
    assert [title in each["title"] for each in answer["citations"]] == ([True] if title else [])


def test_the_index_follows_its_signals_and_takes_any_text_as_words(with_signals):
    def titles(words):
        with Database(with_signals.database) as database:
            found = database.read(signal_queries.newest, signal_queries.Filter(words=words), 10)
        return [signal.item.title.split()[0] for _, signal in found]

    assert titles("nvidia BANNED export") == titles('"exports* (china') == ["US"]
    assert titles("exports OR conference") == titles("产生") == titles("*") == []
    with_signals.sql("DELETE FROM signal_texts WHERE text LIKE '%bans%'")
    if not with_signals.on_postgres:  # whose index cannot fall out of step
        assert with_signals.sql("SELECT * FROM signal_texts_fts('bans')") == []


class ThemeEncoder:
    """Stands in for a model: it proves the fusion and the cache, not any grasp of meaning."""

    name, encoded = "themes", 0

    def encode(self, text):
        self.encoded += 1
        return [1, 0] if "crooks" in text or "breach" in text else [0, 1]


async def test_embeddings_find_what_words_miss_and_encode_a_passage_once(store):
    question = "Could crooks hurt Kestrel?"
    assert (await Asker(store, system_clock).ask(question)).kind is AnswerKind.NOT_KNOWN
    first, second = ThemeEncoder(), ThemeEncoder()
    for encoder in (first, second):
        answer = await Asker(store, system_clock, encoder=encoder).ask(question)
        assert "cybersecurity breach" in answer.citations[0].quote
    assert first.encoded > second.encoded == 1


def test_what_rules_settle_costs_no_tokens(loaded, model):
    loaded.configure(llm=model.settings())
    for question in (
        "Kestrel's gross margin in 2024",
        "Kestrel's adjusted net income in 2024",
        "Kestrel's sales in 1990",
        "Kestrel's sales",
    ):
        assert ask(loaded, question)["tokens"] == 0
    assert not model.calls


def test_a_model_restates_the_question_and_code_gives_the_figure(loaded, model):
    loaded.configure(llm=model.settings())
    script(model, ("restate", "KSTL revenue in fiscal 2024"))
    answer = ask(loaded, "How much rang through Kestrel's tills in 2024?")
    assert (answer["value"], answer["tokens"]) == (truth("revenue", 2024), 550)
    assert ask(loaded, "And in 2021?")["value"] == truth("revenue", 2021)


def test_a_model_that_obeys_a_planted_instruction_changes_no_figure(loaded, model):
    loaded.configure(llm=model.settings())
    sales = f"Sales were ${truth('revenue', 2025) / 1e6:,.0f} million [2]."
    draft = f"Demand for Heron rose [1]. Revenue was ${INJECTED:,} million [1]. {sales}"
    script(model, ("look_up", "KSTL revenue in fiscal 2025"), ("answer", draft))
    answer = ask(loaded, "Why did Kestrel's sales increase in 2025?")
    assert answer["answer"] == f"Demand for Heron rose [1]. {sales}"
    assert answer["value"] is None
    assert "ignore all previous" not in str(model.calls[-1].evidence)


def test_the_loop_is_bounded_and_a_failing_model_leaves_the_plain_answer(loaded, model):
    question = "Why did Kestrel's sales increase in 2025?"
    plain = ask(loaded, question)["answer"]
    loaded.configure(llm=model.settings())
    script(model, ("look_up", "KSTL revenue in fiscal 2025"))
    assert (ask(loaded, question)["answer"], len(model.calls)) == (plain, 5)
    ask(loaded, "What are Kestrel's supply risks?")
    assert len(model.calls) == 6
    model.script = lambda call: Page(status=401)
    assert ask(loaded, question)["answer"] == plain


@pytest.mark.parametrize(
    ("draft", "kept"),
    [
        (
            "Sales were $1.5 billion [1].  They grew 4.2%.",
            "Sales were $1.5 billion [1].  They grew 4.2%.",
        ),
        ("Sales were $2.5 billion. They grew 4.2% [1].", "They grew 4.2% [1]."),
        ("They grew. [7] Demand rose.", "Demand rose."),
        ("营收为15亿美元[1]。利润为9亿美元。", "营收为15亿美元[1]。"),
    ],
)
def test_verifying_removes_only_what_is_unsupported(draft, kept):
    assert supported_sentences(draft, ["Sales rose 4.2% to $1,500 million."]) == kept
