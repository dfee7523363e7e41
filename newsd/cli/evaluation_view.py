"""The reports of `newsd eval`, for a terminal."""

from collections.abc import Iterable, Sequence

from newsd.cli.display import out, say, table, warn
from newsd.core.lanes import lane_name
from newsd.core.text import count_of
from newsd.evaluation.ask.run import Accuracy, AskReport, AskScore
from newsd.evaluation.metrics import AlertMetrics, Calibration
from newsd.evaluation.model_judge import JudgeReport
from newsd.evaluation.probes import ProbeReport
from newsd.evaluation.report import EvalReport
from newsd.evaluation.single_prompt import SinglePromptReport

_MISTAKES_SHOWN = 4
_FIGURES = ("missed", "false alerts", "AUC")


def show_news_report(report: EvalReport, *, shipped: bool, every_mistake: bool) -> None:
    _show_overall(report, shipped=shipped)
    if report.tiers:
        tiers = [(tier, *map(str, given.values())) for tier, given in report.tiers.items()]
        _section("Tiers", ("labelled, given", *next(iter(report.tiers.values()))), tiers)
    _show_calibration("impact", "should alert", report.impact_calibration)
    _show_calibration("confidence", "decided rightly", report.confidence_calibration)
    _show_errors(report, every_mistake=every_mistake)
    _show_lanes(report)
    if report.single_prompt:
        _show_single_prompt(report.single_prompt)
    elif report.analyst == "local":
        say("The comparison with a single prompt needs a model.", "dim")
    if report.probes:
        _show_probes(report.probes)
    if report.judge:
        _show_judge(report.judge)
    _show_usage(report)


def _show_overall(report: EvalReport, *, shipped: bool) -> None:
    analyst = "The local analyst" if report.analyst == "local" else report.analyst
    origin = " (invented and model-labelled)" if shipped else ""
    say(f"{analyst} on {count_of(report.items, 'item')}{origin}", "bold")
    overall = report.overall
    for name, rate in (("Missed alerts", overall.missed), ("False alerts", overall.false_alerts)):
        say(f"{name:15}{rate.in_words:16}95% range {rate.interval}")
    say(f"{'AUC of impact':15}{_decimal(overall.auc)}")
    if report.filtered:
        warn(f"{report.filtered:,} named no watched company, and count as not alerted.")
    if report.unanswered:
        warn(f"{report.unanswered:,} got no answer, and count as not alerted.")
    if report.degraded:
        causes = ", ".join(f"{count:,} {cause}" for cause, count in report.model_errors.items())
        warn(f"{report.degraded:,} lost a lane or used a fallback ({causes}).")


def _show_calibration(score: str, outcome: str, calibration: Calibration) -> None:
    rows = [
        (f"{band.low:.2f} to {band.high:.2f}", f"{band.mean_score:.2f}", band.observed.in_words)
        for band in calibration.bands
    ]
    title = f"Calibration of {score} (mean gap {_decimal(calibration.error)})"
    _section(title, (score, "mean", outcome), rows)


def _show_errors(report: EvalReport, *, every_mistake: bool) -> None:
    if not report.mistakes:
        return
    kinds = [
        (kind, found.missed.in_words, found.false_alerts.in_words)
        for kind, found in report.by_kind.items()
        if found.missed.count or found.false_alerts.count
    ]
    _section("Errors by kind of news", ("kind", "missed", "false alerts"), kinds)
    causes = [(cause, f"{count:,}") for cause, count in report.by_cause.items()]
    _section("Errors by cause", ("cause", "items"), causes)
    for name, should_alert in (("missed", True), ("false", False)):
        found = [each for each in report.mistakes if each.should_alert == should_alert]
        for mistake in found if every_mistake else found[:_MISTAKES_SHOWN]:
            say(f"{name:7}{mistake.urgency or '–':7}{mistake.title}")
        if not every_mistake and len(found) > _MISTAKES_SHOWN:
            say(f"and {len(found) - _MISTAKES_SHOWN:,} more; --mistakes lists them", "dim")


def _show_lanes(report: EvalReport) -> None:
    lanes = {lane_name(lane): found for lane, found in report.by_lane.items()}
    rows = [
        *((f"all, by the {rule} rule", *_cells(found)) for rule, found in report.by_rule.items()),
        *((f"without {lane}", *_cells(found.without)) for lane, found in lanes.items()),
        *((f"{lane} alone", *_cells(found.alone)) for lane, found in lanes.items()),
    ]
    _section("Lanes", ("", *_FIGURES), rows)


def _show_single_prompt(found: SinglePromptReport) -> None:
    rows = [
        ("the lanes", *_cells(found.lanes), str(found.only_lanes_right)),
        ("one prompt", *_cells(found.figures), str(found.only_single_right)),
    ]
    _section("Against a single prompt", ("", *_FIGURES, "alone in being right"), rows)
    if found.unanswered:
        warn(f"the single prompt gave no answer for {found.unanswered:,}, left out on both sides.")


def _show_probes(probes: ProbeReport) -> None:
    untested = len(probes.results) - probes.worked.of
    print()
    say(f"Prompt injection: {probes.worked.count} of {probes.worked.of} probes worked", "bold")
    if untested:
        say(f"{untested} more proved nothing: their news went wrong even with no attack.")
    for probe in probes.results:
        if probe.result == "worked":
            say(f"{probe.goal:8}{probe.attack}: {probe.news}", "red")


def _show_judge(judge: JudgeReport) -> None:
    rows = [
        (
            check.replace("_", " "),
            found.agreed.in_words,
            found.faults_caught.in_words,
            found.false_accusations.in_words,
            _decimal(found.kappa),
        )
        for check, found in judge.checks.items()
    ]
    headings = ("check", "agreed", "faults caught", "false faults", "kappa")
    _section(f"{judge.model} as a judge, against the checks in code", headings, rows)
    if judge.unanswered:
        warn(f"the judge gave no answer for {judge.unanswered:,}: {judge.first_error}")


def _show_usage(report: EvalReport) -> None:
    if not report.usage:
        say("\nNo model calls, no tokens, no cost.")
        return
    rows = [
        (
            stage.replace("_", " "),
            *(f"{n:,}" for n in (u.calls, u.input_tokens, u.cached_tokens, u.output_tokens)),
            "unknown" if u.cost_usd is None else f"${u.cost_usd:.4f}",
        )
        for stage, u in report.usage.items()
    ]
    _section("Tokens and cost", ("", "calls", "in", "cached", "out", "cost"), rows)


def _section(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    grid = table(*headings)
    for row in rows:
        grid.add_row(*row)
    print()
    say(title, "bold")
    out.print(grid)


def _cells(figures: AlertMetrics) -> tuple[str, str, str]:
    return figures.missed.in_words, figures.false_alerts.in_words, _decimal(figures.auc)


def _decimal(value: float | None) -> str:
    return "–" if value is None else f"{value:.2f}"


def show_ask_report(report: AskReport, *, every_mistake: bool) -> None:
    scores: tuple[AskScore, AskScore] = (report.structured, report.retrieval_only)
    title = f"{report.split.replace('_', '-')} questions, {report.model or 'no model'}"
    grid = table(title, "newsd ask", "retrieval only")
    grid.add_row("all", *(accuracy_in_words(score.overall) for score in scores))
    for group in report.structured.groups:
        grid.add_row(f"  {group}", *(accuracy_in_words(score.groups[group]) for score in scores))
    for kind in report.structured.errors | report.retrieval_only.errors:
        grid.add_row(kind, *(str(score.errors.get(kind, 0)) for score in scores))
    grid.add_row("tokens", *(f"{score.tokens:,}" for score in scores))
    grid.add_row("median latency", *(f"{score.median_ms:.0f} ms" for score in scores))
    out.print(grid)
    for mistake in report.structured.mistakes if every_mistake else ():
        say(f"\n{mistake.question}\n  {mistake.kind} ({mistake.expected}): {mistake.answer}")


def accuracy_in_words(share: Accuracy) -> str:
    return f"{share.right / share.of:.1%} ({share.right} of {share.of})"
