"""Merging the figures of a story's items."""

from datetime import UTC, datetime, timedelta
from itertools import count

from newsd.core.item import Item
from newsd.core.reading import EventKind, Frame, Reading, Role
from newsd.reading.figures import figures_in
from newsd.stories.facts import facts_of, figures_of

_minutes = count()


def report(title, publisher="Wire", source_kind="rss", **reading):
    """An item that is later than every one made before it."""
    at = datetime(2026, 6, 9, tzinfo=UTC) + timedelta(minutes=next(_minutes))
    reading = {"ticker": "QUILL", "kind": EventKind.RESULTS, **reading}
    return Item(
        id=title,
        title=title,
        source=source_kind,
        source_kind=source_kind,
        publisher=publisher,
        published_at=at,
        first_seen_at=at,
        story_id="story",
        reading=Reading(**reading, figures=figures_in(title, reading["kind"])),
    )


def merged(*items):
    return [(f.name, f.value, f.expected, item.publisher) for f, item in figures_of(items)]


def test_a_consensus_wins_and_then_the_more_official_source():
    assert merged(
        report("Quill reports Q2 revenue of $4.6B, net income of $1B", "Blog"),
        report("Quill reports Q2 revenue of $4.61B, net income of $1.02B", "SEC", "sec"),
        report("Quill EPS of $1.32, revenue of $4.6B beats by $90M"),
    ) == [
        ("revenue", 4.6e9, 4.51e9, "Wire"),
        ("profit", 1.02e9, None, "SEC"),
        ("eps", 1.32, None, "Wire"),
    ]


def test_a_figure_is_replaced_by_its_own_publisher_or_by_any_correction():
    wrong = report("Quill EPS of $1.23 beats by $0.01")
    assert merged(wrong, report("Quill EPS of $1.32 beats by $0.10", "Blog"))[0][1] == 1.23
    assert merged(report("Quill EPS of $1.32 beats by $0.10"), wrong)[0][1] == 1.32
    assert merged(wrong, report("CORRECTED-Quill EPS of $1.32")) == [("eps", 1.32, None, "Wire")]
    assert merged(wrong, report("CORRECTED-Quill EPS of $1.32", "Blog"))[0][1] == 1.32


def test_a_later_rounding_is_no_correction():
    items = report("Quill Q2 revenue $4.61B"), report("Quill Q2 revenue $4.6B")
    assert merged(*items) == [("revenue", 4.61e9, None, "Wire")]


def test_only_reports_of_fact_about_the_company_count():
    assert merged(
        report("Quill EPS of $9", frame=Frame.PREVIEW),
        report("Quill EPS of $8", role=Role.MENTIONED),
        report("Quill EPS of $7", source_kind="reddit"),
        report("Quill EPS of $6").model_copy(update={"reading": None}),
        report("Quill Q2 revenue $4.6B"),
        report("Norvik EPS of $5", ticker="NRVK"),
    ) == [("revenue", 4.6e9, None, "Wire")]


def test_a_deals_terms_count_from_either_side():
    bid = report("Norvik to buy Quill for $4B", kind=EventKind.DEAL, role=Role.PARTY)
    assert merged(bid) == [("deal_value", 4e9, None, "Wire")]


def test_facts_name_each_end_of_a_range_and_each_period():
    first, second = report("Quill sees Q3 EPS $1.10-$1.20"), report("Quill sees FY EPS $5")
    assert [(fact.name, fact.value, fact.item_id) for fact in facts_of([first, second])] == [
        ("eps_guidance_q3_low", 1.1, first.id),
        ("eps_guidance_q3_high", 1.2, first.id),
        ("eps_guidance_fy", 5, second.id),
    ]
