"""What newsd says happened, and what it will not claim."""

import json
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.aggregation.summary import plain_summary, written_summary
from newsd.core.quote import Quote
from newsd.core.reading import Figure
from newsd.stories.account import Account
from newsd.stories.figure_wording import amount, in_words
from newsd.stories.wording import describe
from newsd.text.figures import find_figures
from tests.fakes.records import NOON, a_signal, an_item
from tests.fakes.results_night import EPS, FORECAST, REVENUE, a_reading

DEAL = {"kind": "deal", "event": "Deal agreed", "period": None}


def reports(*readings):
    return [
        an_item(
            id=f"item{n}",
            publisher=f"Wire {n}",
            tickers=("QUILL",),
            published_at=NOON + timedelta(minutes=n),
            reading=reading,
        )
        for n, reading in enumerate(readings)
    ]


def but(figure, **fields):
    return figure.model_copy(update=fields)


def test_results_are_told_with_their_figures_in_either_language():
    items = reports(a_reading(EPS, REVENUE), a_reading(FORECAST, kind="guidance"))
    english, chinese = describe(items, "en"), describe(items, "zh")
    assert [english.label, *english.lines] == [
        "Q2 results: beat, guidance below",
        "EPS $1.32 (+$0.08) · revenue $4.6B (+$90M)",
        "Q3 revenue $4.2B to $4.4B, against $4.8B expected",
    ]
    assert [chinese.label, *chinese.lines] == [
        "第二季度业绩：超预期，指引低于预期",
        "每股收益 1.32美元（较预期 +0.08美元） · 营收 46亿美元（较预期 +9,000万美元）",
        "预计第三季度营收 42亿美元至44亿美元，市场预期 48亿美元",
    ]
    assert english.sources == tuple(items)


@pytest.mark.parametrize(
    ("figures", "label"),
    [
        ([], "Q2 results"),
        ([but(EPS, expected=None)], "Q2 results"),
        ([but(EPS, expected=1.32)], "Q2 results: EPS in line"),
        ([but(EPS, expected=1.32), REVENUE], "Q2 results: beat"),
        ([but(EPS, expected=1.4), REVENUE], "Q2 results: mixed"),
        ([but(EPS, value=-0.5, expected=-0.4)], "Q2 results: EPS miss"),
        ([but(EPS, name="eps_surprise", value=-0.03, expected=None)], "Q2 results: EPS miss"),
        ([but(FORECAST, expected=4.3e9)], "Q2 results"),
        ([but(FORECAST, expected=4e9)], "Q2 results: guidance above"),
        ([EPS, but(EPS, period="FY", value=5, expected=6)], "Q2 results: EPS beat"),
    ],
)
def test_the_verdict_rests_on_the_figures(figures, label):
    assert describe(reports(a_reading(*figures)), "en").label == label


@pytest.mark.parametrize(("period", "label"), [(None, "Results"), ("FY", "Full-year results")])
def test_figures_are_called_a_years_only_if_their_report_says_so(period, label):
    figure = but(EPS, period=period, expected=None)
    items = reports(a_reading(period="FY"), a_reading(figure, period=period))
    assert describe(items, "en").label == label


def test_a_figure_is_never_compared_with_another_reports_consensus():
    gaap = but(EPS, name="eps_gaap", value=0.9, expected=None)
    told = describe(reports(a_reading(gaap), a_reading(EPS, frame="preview")), "en")
    assert (told.label, told.lines) == ("Q2 results", ("GAAP EPS $0.90",))


@pytest.mark.parametrize(
    "reading",
    [
        None,
        a_reading(EPS, is_certain=False),
        a_reading(EPS, frame="opinion"),
        a_reading(EPS, role="party"),
        a_reading(kind="legal"),
    ],
)
def test_nothing_is_claimed_without_certainty(reading):
    told = describe(reports(reading), "en")
    assert (told.label, told.lines) == (None, ())


def test_a_story_is_named_by_its_furthest_stage_but_a_message_by_its_own():
    value = Figure(name="deal_value", value=2.5e9, unit="EUR")
    ended = DEAL | {"event": "Deal abandoned", "stage": "undone"}
    rumoured = DEAL | {"event": "Deal talks", "stage": "rumoured"}
    items = reports(a_reading(value, **DEAL), a_reading(**ended), a_reading(**rumoured))
    assert describe(items, "en").label == "Deal abandoned"
    assert describe([*items, *reports(a_reading(**DEAL))], "en").label == "Deal abandoned"
    first = Account(a_signal(items[0]), items).description("en")
    assert (first.label, first.lines) == ("Deal agreed", ("Deal value €2.5B",))


def test_a_suppliers_results_are_not_called_the_holdings():
    item = an_item(tickers=(), neighbours=("NVDA",), via=("QUILL",), reading=a_reading(EPS))
    assert Account(a_signal(item)).subject("en") == "QUILL (bears on NVDA)"


@pytest.mark.parametrize(
    ("figure", "words"),
    [
        ({"name": "eps", "value": -0.1, "expected": -0.125}, "EPS -$0.10 (+$0.025)"),
        ({"name": "revenue", "value": 4_625_318_000}, "revenue $4.6253B"),
        ({"name": "revenue_surprise", "value": 9e7}, "revenue beat by $90M"),
        ({"name": "eps_guidance", "value": 4, "high": 4.5}, "forecast: EPS $4 to $4.50"),
        ({"name": "share_move", "value": 7.5, "unit": "%"}, "shares +7.5%"),
        ({"name": "jobs_cut", "value": 12000, "unit": ""}, "job cuts 12,000"),
        ({"name": "fine", "value": 3e6, "unit": "CHF"}, "fine 3M CHF"),
    ],
)
def test_a_figure_in_words(figure, words):
    assert in_words(Figure(**{"unit": "USD", **figure})).en == words


@given(st.integers(1, 99_999), st.integers(-2, 9), st.sampled_from(["USD", "EUR", "JPY", "HKD"]))
def test_an_amount_reads_back_as_itself(digits, power, unit):
    value = float(f"{digits}e{power}")
    for words in amount(value, unit):
        [found] = find_figures(words)
        assert (found.value, found.unit) == (pytest.approx(value), unit)


def test_the_plain_summary_has_the_figures_and_is_not_taken_for_a_models():
    [item] = reports(a_reading(EPS, REVENUE))
    summary = plain_summary(signal := a_signal(item))
    assert summary.en.startswith("QUILL · Q2 results: beat · EPS $1.32 (+$0.08) · revenue $4.6B")
    assert "46亿美元" in summary.zh
    assert written_summary(signal.with_summary(summary)) == (None, None)


@pytest.mark.parametrize(
    ("event", "chinese"),
    [
        ("Deal agreed", "交易达成"),
        ("Trading halt T1: news pending", "交易暂停或恢复"),
        ("Novel", "并购交易"),
    ],
)
def test_an_event_without_its_own_chinese_is_named_by_its_kind(event, chinese):
    assert describe(reports(a_reading(**DEAL | {"event": event})), "zh").label == chinese


def test_an_undone_story_is_not_named_by_what_was_undone():
    undone = DEAL | {"event": None, "stage": "undone"}
    assert describe(reports(a_reading(**DEAL), a_reading(**undone)), "en").label is None


@pytest.mark.parametrize(
    ("reported", "periods"),
    [("Q1", "Q2 Q3 FY"), ("Q3", "Q4 Q1 FY"), ("Q4", "Q1 H1 FY"), (None, "Q4 Q1"), (None, "Q2 Q3")],
)
def test_the_nearest_forecast_comes_first(reported, periods):
    forecasts = [but(FORECAST, period=period) for period in reversed(periods.split())]
    told = describe(reports(a_reading(*forecasts, period=reported)), "en")
    assert [line.split()[0] for line in told.lines] == periods.replace("FY", "Full-year").split()


@pytest.mark.parametrize(
    ("later", "line"),
    [
        (but(EPS, value=1.42, expected=None), "Also reported: EPS $1.42"),
        (
            but(EPS, name="eps_adjusted", value=1.5, expected=None),
            "Also reported: adjusted EPS $1.50",
        ),
        (but(REVENUE, value=4.9e9, period=None), "Also reported: revenue $4.9B (+$390M)"),
        (but(REVENUE, value=4.613e9, expected=None), None),
        (but(EPS, value=1.3, expected=None), None),
        (but(EPS, value=5.1, period="FY"), None),
    ],
)
def test_a_later_figure_that_conflicts_is_shown_beside_the_first(later, line):
    items = reports(a_reading(EPS, REVENUE), a_reading(later), a_reading(later))
    told = describe(items, "en")
    assert told.lines == ("EPS $1.32 (+$0.08) · revenue $4.6B (+$90M)", *filter(None, [line]))
    assert told.sources == tuple(items[: len(told.lines)])


def test_there_is_no_verdict_on_a_figure_that_reports_dispute():
    items = reports(a_reading(EPS, REVENUE), a_reading(but(EPS, value=1.12)))
    assert describe(items, "en").label == "Q2 results: revenue beat"


@pytest.mark.parametrize(
    "reading", [a_reading(kind="product", is_certain=False), a_reading(kind="activist")]
)
def test_the_plain_summary_of_what_newsd_cannot_name_is_its_headline(reading):
    [item] = reports(reading)
    summary = plain_summary(a_signal(item))
    assert (summary.en, summary.zh) == (f"QUILL: {item.title}", f"QUILL。原文标题：{item.title}")


@pytest.mark.parametrize(
    ("title", "claim"),
    [
        ("Nvidia sells 200 towers", "product"),
        ("Activist Elliott takes stake in Nvidia", "management"),
    ],
)
def test_a_card_claims_no_type_that_may_be_false(newsd, title, claim):
    shown = newsd("analyze", "-", stdin=json.dumps({"title": title}).encode()).out
    assert title in shown and claim not in shown.lower()


def line_of(*titled):
    items = reports(*(reading for _, reading in titled))
    items = [but(item, title=title) for item, (title, _) in zip(items, titled, strict=True)]
    return Account(a_signal(items[0]), items).in_one_line("en")


def test_a_line_names_each_other_outlet_and_the_guidance_that_has_a_direction():
    assert line_of(
        ("Quill EPS of $1.32 beats by $0.08", a_reading(EPS)),
        ("Quill issues its outlook", a_reading()),
        ("Quill's outlook is far below estimates", a_reading()),
    ) == (
        "Q2 results: EPS beat · EPS $1.32 (+$0.08)"
        " · Quill's outlook is far below estimates (Wire 2)"
    )


def test_a_share_move_alone_does_not_stand_for_the_results():
    move = Figure(name="share_move", value=-7, unit="%")
    line = line_of(("Quill swings to a loss", a_reading()), ("Quill sinks 7%", a_reading(move)))
    assert line == "Quill swings to a loss · Shares -7% (Wire 1)"


@pytest.mark.parametrize(("minutes", "lines"), [(-5, ("Shares -7%",)), (5, ())])
def test_a_reported_move_gives_way_to_a_newer_quote(minutes, lines):
    items = reports(a_reading(Figure(name="share_move", value=-7, unit="%")))
    at = NOON + timedelta(minutes=minutes)
    quote = Quote(ticker="QUILL", price=102, last_close=100, traded_at=at)
    assert describe(items, "en", [quote]).lines == lines


def test_a_rivals_news_is_not_called_the_holdings():
    item = an_item("Norvik cuts jobs", tickers=(), neighbours=("NVDA",))
    assert Account(a_signal(item)).subject("en") == "Bears on NVDA"
