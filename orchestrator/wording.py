"""A replay's report as plain tables and sentences, which the terminal and the page both show."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from newsd.core.lanes import lane_name
from newsd.core.money import format_money
from newsd.core.text import count_of, one_line, shorten
from newsd.orchestrator.report import Comparison, Counts, Pins, ReplayOutcome, ReplayReport

_COUNTS = ("signals", "alerts", "tested", "fell", "rose", "calls saved")


class TextTable(NamedTuple):
    headings: tuple[str, ...]
    rows: list[tuple[str, ...]]


class Suggestion(NamedTuple):
    text: str
    config: str


def headline(report: ReplayReport) -> str:
    if report.passed and not report.calls_saved:
        return f"NO GAIN: {report.verdict}."
    return f"{'PASS' if report.passed else 'FAIL'}: {report.verdict}."


def tables(report: ReplayReport) -> list[TextTable]:
    kinds = [
        (_plain(kind) + ("" if each.covered else " (not counted)"), *_cells(each), each.outcome)
        for kind, each in report.by_source_kind.items()
    ]
    lanes = [
        (_plain(lane_name(lane)), *_cells(each)) for lane, each in report.by_skipped_lane.items()
    ]
    both = (
        TextTable(("source kind", *_COUNTS, "verdict"), kinds),
        TextTable(("skipped lane", *_COUNTS), lanes),
    )
    return [table for table in both if table.rows]


def example(comparison: Comparison) -> str:
    what = _plain(f"{comparison.change}: {comparison.title}")
    return f"{what} ({_plain(comparison.source_kind)})"


def findings(report: ReplayReport) -> Iterator[str]:
    if report.outdated:
        fell = f", of which {report.outdated_downgraded:,} fell" * bool(report.outdated_downgraded)
        yield f"Left out {count_of(report.outdated, 'signal')} from other prompts or models{fell}."
    if not (report.first_at and report.last_at):
        yield "No recorded signal has both a pick and every lane's answer."
        return
    period = f"{report.first_at:%Y-%m-%d} to {report.last_at:%Y-%m-%d}"
    yield f"Replayed {count_of(report.signals, 'signal')}, from {period}."
    if not report.is_current:
        yield "They were recorded under other prompts or models than today's."
    if report.ignored:
        yield f"Left out {count_of(report.ignored, 'signal')} on which lanes were really skipped."
    for verb, count, examples in (
        ("fell", report.downgraded, report.downgrade_examples),
        ("rose", report.upgraded, report.upgrade_examples),
    ):
        if count > len(examples):
            yield f"Of the {count:,} that {verb}, the first {len(examples)} are listed."
    if report.local_only:
        yield f"The local analyst alone would answer {count_of(report.local_only, 'signal')}."
    if report.tested_alerts or report.downgraded:
        bound = f"{report.downgrade_rate_upper_95:.2%}"
        yield f"With 95% confidence, skipping lowers at most {bound} of alerts."
    if report.calls:
        share = f"{report.calls_saved:,} of {report.calls:,} lane calls"
        yield f"Skipping would save {share}{_worth(report)}."
    if report.pick_tokens:
        price = f" and {format_money(report.pick_usd)}" if report.pick_usd else ""
        yield f"The picks themselves cost {count_of(report.pick_tokens, 'token')}{price}."


def suggestions(report: ReplayReport) -> Iterator[Suggestion]:
    if advice := report.advice:
        earlier = f"the earlier {count_of(advice.earlier_alerts, 'alert')}"
        later = f"the later {count_of(advice.later_alerts, 'alert')}"
        chosen = f"These extra pins would have kept {earlier}: {pins_in_words(advice.pins)}."
        if advice.later_downgraded:
            check = (
                f"They did not hold: {advice.later_downgraded:,} of {later} still fell. "
                "The pins below cover every alert on record, so none has checked them."
            )
        elif advice.later_alerts:
            check = f"They held on {later}."
        else:
            check = "There is no later alert to check them on."
        saving = f"With them, skipping would save {count_of(advice.calls_saved, 'call')}."
        yield Suggestion(f"{chosen} {check} {saving}", advice.config)
    safe = [
        kind for kind, each in report.by_source_kind.items() if each.outcome is ReplayOutcome.PASS
    ]
    if safe and not report.passed:
        text = "To skip only where it has proved safe, add this under [orchestrator]:"
        yield Suggestion(text, f"source_kinds = {json.dumps(safe, ensure_ascii=False)}\n")


def pins_in_words(pins: Pins) -> str:
    parts = (f"{', '.join(map(lane_name, lanes))} on {kind}" for kind, lanes in pins.items())
    return _plain("; ".join(parts)) or "none"


def _cells(counts: Counts) -> Iterator[str]:
    shown = (counts.signals, counts.alerts, counts.tested_alerts, counts.downgraded)
    return (f"{count:,}" for count in (*shown, counts.upgraded, counts.calls_saved))


def _worth(report: ReplayReport) -> str:
    if not report.tokens_saved:
        return ""
    tokens, unpriced = count_of(report.tokens_saved, "token"), report.unpriced_calls_saved
    if unpriced and not report.usd_saved:
        return f": {tokens}, at a price that is not known"
    besides = f", besides {count_of(unpriced, 'call')} of unknown price" if unpriced else ""
    return f": {tokens} and {format_money(report.usd_saved)}{besides}"


def _plain(text: str) -> str:
    """One short line without control characters, as an imported file has not been cleaned."""
    return shorten(one_line(text), 400)
