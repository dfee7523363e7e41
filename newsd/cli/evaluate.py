"""`newsd eval`, and its reports for a terminal."""

import asyncio
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from newsd.cli.display import out, print_json, progress_bar, say, table, warn
from newsd.cli.options import ConfigOption, JsonOption, LimitOption, LocalOption, start
from newsd.core.errors import InputError, NewsdError
from newsd.core.files import parse_file
from newsd.core.lanes import lane_name
from newsd.core.money import format_money
from newsd.core.text import count_of
from newsd.evaluation.ask.questions import Accuracy, AskReport, evaluate_ask
from newsd.evaluation.evaluator import Progress, open_evaluator
from newsd.evaluation.feeds.feed import Feed, feed_in, is_feed, read_feed, shipped_feed
from newsd.evaluation.feeds.report import FeedReport, evaluate_feed
from newsd.evaluation.labelled import LabelledExample, examples_in, sample, shipped_examples
from newsd.evaluation.metrics import AlertMetrics, Calibration, StageUsage
from newsd.evaluation.probes import ProbeReport
from newsd.evaluation.prompts import JudgeReport, SinglePromptReport
from newsd.evaluation.report import (
    EvalReport,
    evaluate,
    users_watchlist,
    watchlist_of_examples,
)
from newsd.evaluation.rows import MAX_FILE_BYTES, read_rows
from newsd.learning.rates import Rate
from newsd.pipeline.context import AppContext

_MISTAKES_SHOWN = 4
_FIGURES = ("missed", "false alerts", "AUC")
_EveryMistake = Annotated[bool, typer.Option("--mistakes", help="List every mistake.")]


class _NewsUnlessNamed(TyperGroup):
    """Makes `newsd eval [FILE]` short for `newsd eval news [FILE]`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        named = args and args[0] in (*self.commands, *ctx.help_option_names)
        return super().parse_args(ctx, args if named else ["news", *args])


app = typer.Typer(
    cls=_NewsUnlessNamed,
    help="Measure newsd against known answers.\n\n"
    "`newsd eval [FILE]` is short for `newsd eval news [FILE]`; its --help lists the options.",
)


@app.command()
def ask(
    tuning: Annotated[
        bool, typer.Option("--tuning", help="Use the questions that the rules were tuned on.")
    ] = False,
    local: LocalOption = False,
    mistakes: _EveryMistake = False,
    min_accuracy: Annotated[
        float, typer.Option(min=0, max=1, metavar="SHARE", help="Exit 1 below this, on figures.")
    ] = 0,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score `newsd ask` on held-out questions about invented companies, beside retrieval alone."""
    context = start(config)
    report = asyncio.run(evaluate_ask(context, "tuning" if tuning else "held_out", local=local))
    print_json(report) if as_json else _show_ask(report, every_mistake=mistakes)
    figures = report.structured.groups["figures"]
    if figures.right < min_accuracy * figures.of:
        raise NewsdError(f"figures right: {_accuracy(figures)}, below {min_accuracy * 100:g}%")


def _share(flag: str, what: str) -> Any:
    return typer.Option(flag, min=0, max=1, metavar="SHARE", help=f"Exit 1 above this {what}.")


_Local = Annotated[
    bool, typer.Option("--local", help="Score the local analyst, even if a model is set.")
]
_MaxMissed = Annotated[float | None, _share("--max-missed", "share of missed alerts")]
_MaxFalse = Annotated[float | None, _share("--max-false", "share of false alerts")]


@app.command()
def news(
    file: Annotated[
        Path | None,
        typer.Argument(
            help="CSV or JSON Lines: headlines with a label, or a feed with event and level. "
            "Else the sets that ship."
        ),
    ] = None,
    limit: LimitOption = 0,
    local: _Local = False,
    with_feed: Annotated[
        bool, typer.Option("--feed/--no-feed", help="With no file or limit, add the invented feed.")
    ] = True,
    probes: Annotated[bool, typer.Option(help="Try prompt injections.")] = True,
    single_prompt: Annotated[bool, typer.Option(help="Compare the lanes with one prompt.")] = True,
    judge: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Measure this model as a judge.")
    ] = None,
    mistakes: _EveryMistake = False,
    max_missed: _MaxMissed = None,
    max_false: _MaxFalse = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score the configured analyst on labelled news. Stores and sends nothing."""
    context = start(config)
    examples = parse_file(file, MAX_FILE_BYTES, _read_labelled) if file else shipped_examples()
    if isinstance(examples, Feed):
        if judge:
            raise InputError("--judge needs headlines labelled one by one, and this is a feed")
        measured = _measure_feed(context, examples, limit, local=local)
        print_json(measured) if as_json else _show_feed_alone(
            measured, shipped=False, every_mistake=mistakes
        )
        _check_feed_limits(measured, max_missed, max_false)
        return
    watched = users_watchlist(context) if file else watchlist_of_examples(examples)
    with _progress() as progress:
        evaluation = evaluate(
            context,
            sample(examples, limit),
            watched,
            local=local,
            probe=probes,
            compare=single_prompt,
            judge_model=judge,
            feed=shipped_feed() if with_feed and not (file or limit) else None,
            progress=progress,
        )
        report = asyncio.run(evaluation)
    print_json(report) if as_json else _show_news(report, shipped=not file, every_mistake=mistakes)
    _check_limit("missed alerts", report.overall.missed, max_missed)
    _check_limit("false alerts", report.overall.false_alerts, max_false)


@app.command()
def feed(
    file: Annotated[
        Path | None,
        typer.Argument(
            help="CSV or JSON Lines with ticker, published_at, headline, event and level. "
            "Else the feed that ships."
        ),
    ] = None,
    limit: Annotated[int, typer.Option(min=0, help="Only the first so many; 0 for all.")] = 0,
    local: _Local = False,
    mistakes: _EveryMistake = False,
    max_missed: _MaxMissed = None,
    max_false: _MaxFalse = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure a whole feed: is each event told, in time, and once? Stores and sends nothing."""
    context = start(config)
    labelled = parse_file(file, MAX_FILE_BYTES, read_feed) if file else shipped_feed()
    report = _measure_feed(context, labelled, limit, local=local)
    print_json(report) if as_json else _show_feed_alone(
        report, shipped=not file, every_mistake=mistakes
    )
    _check_feed_limits(report, max_missed, max_false)


def _read_labelled(data: bytes) -> Feed | list[LabelledExample]:
    rows = read_rows(data)
    return feed_in(rows) if is_feed(rows) else examples_in(rows)


@contextmanager
def _progress() -> Iterator[Progress]:
    with progress_bar() as bar:
        task = bar.add_task("", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=stage, completed=done, total=total
        )


def _measure_feed(context: AppContext, labelled: Feed, limit: int, *, local: bool) -> FeedReport:
    labelled = replace(labelled, watched=labelled.watched or users_watchlist(context))

    async def measure(progress: Progress) -> FeedReport:
        async with open_evaluator(context, (), progress, local=local) as evaluator:
            return await evaluate_feed(evaluator, labelled.first(limit) if limit else labelled)

    with _progress() as progress:
        return asyncio.run(measure(progress))


def _check_feed_limits(
    report: FeedReport, max_missed: float | None, max_false: float | None
) -> None:
    _check_limit("missed events", report.caught.complement, max_missed)
    _check_limit("repeats and noise", report.worth_it.complement, max_false)


def _check_limit(name: str, found: Rate, most: float | None) -> None:
    if most is not None and not found.count <= round(most * found.of, 6):
        raise NewsdError(f"{name} are {found.in_words}, above the limit of {most * 100:g}%")


def _show_feed_alone(report: FeedReport, *, shipped: bool, every_mistake: bool) -> None:
    _show_feed(report, shipped=shipped, every_mistake=every_mistake)
    _show_usage(report.usage)


def _show_feed(report: FeedReport, *, shipped: bool, every_mistake: bool) -> None:
    watched = f"{report.companies:,} {'company' if report.companies == 1 else 'companies'}"
    size = f"a feed of {count_of(report.items, 'item')} for {watched}"
    _show_title(report.analyst, size, shipped=shipped)
    for name, rate, meaning in (
        ("Caught", report.caught, "of the events that must be told"),
        ("In time", report.in_time, "of them, within 30 minutes of the first report"),
        ("Worth it", report.worth_it, "of the interruptions were the first on an event"),
    ):
        say(f"{name:15}{rate.in_words:16}{meaning}")
    say(f"{'Repeats':15}{report.repeats:,}")
    say(f"{'Noise':15}{report.noise:,}")
    if report.filtered * 2 > report.items:
        warn(f"{report.filtered:,} named no watched company. A name column may help.")
    if report.unanswered:
        warn(f"{report.unanswered:,} got no answer, and count as not told.")
    if report.degraded:
        warn(f"{report.degraded:,} lost a lane or used a fallback.")
    if report.caught.count < report.caught.of:
        kinds = [(kind, rate.in_words) for kind, rate in report.caught_by_kind.items()]
        _section("Caught, by kind of event", ("kind", "caught"), kinds)
    if report.mistakes and not every_mistake:
        say(f"\n--mistakes lists the {count_of(len(report.mistakes), 'mistake')}.", "dim")
    for mistake in report.mistakes if every_mistake else ():
        after = "" if mistake.minutes_after is None else f"{mistake.minutes_after:,} min in; "
        say(f"\n{mistake.fault:7}{mistake.ticker or 'market'}  {mistake.headline}")
        say(f"{'':7}{mistake.published_at:%Y-%m-%d %H:%M} UTC; {after}{mistake.cause}", "dim")


def _show_news(report: EvalReport, *, shipped: bool, every_mistake: bool) -> None:
    if report.feed:
        _show_feed(report.feed, shipped=shipped, every_mistake=every_mistake)
        print()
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
    _show_usage(report.usage)


def _show_title(analyst: str, what: str, *, shipped: bool) -> None:
    origin = " (invented and model-labelled)" if shipped else ""
    say(f"{'The local analyst' if analyst == 'local' else analyst} on {what}{origin}", "bold")


def _show_overall(report: EvalReport, *, shipped: bool) -> None:
    _show_title(report.analyst, count_of(report.items, "item"), shipped=shipped)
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
    rows = []
    for check, found in judge.checks.items():
        rates = (found.agreed, found.faults_caught, found.false_accusations)
        rows.append((check.replace("_", " "), *(r.in_words for r in rates), _decimal(found.kappa)))
    headings = ("check", "agreed", "faults caught", "false faults", "kappa")
    _section(f"{judge.model} as a judge, against the checks in code", headings, rows)
    if judge.unanswered:
        warn(f"the judge gave no answer for {judge.unanswered:,}: {judge.first_error}")


def _show_usage(usage: Mapping[str, StageUsage]) -> None:
    if not usage:
        say("\nNo model calls, no tokens, no cost.")
        return
    rows = []
    for stage, used in usage.items():
        counts = (used.calls, used.input_tokens, used.cached_tokens, used.output_tokens)
        cost = "unknown" if used.cost_usd is None else format_money(used.cost_usd)
        rows.append((stage.replace("_", " "), *(f"{count:,}" for count in counts), cost))
    _section("Tokens and cost", ("", "calls", "in", "cached", "out", "cost"), rows)


def _section(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print()
    say(title, "bold")
    out.print(table(*headings, rows=rows))


def _cells(figures: AlertMetrics) -> tuple[str, str, str]:
    return figures.missed.in_words, figures.false_alerts.in_words, _decimal(figures.auc)


def _decimal(value: float | None) -> str:
    return "–" if value is None else f"{value:.2f}"


def _show_ask(report: AskReport, *, every_mistake: bool) -> None:
    scores = (report.structured, report.retrieval_only)
    title = f"{report.split.replace('_', '-')} questions, {report.model or 'no model'}"
    grid = table(title, "newsd ask", "retrieval only")
    grid.add_row("all", *(_accuracy(score.overall) for score in scores))
    for group in report.structured.groups:
        grid.add_row(f"  {group}", *(_accuracy(score.groups[group]) for score in scores))
    for kind in report.structured.errors | report.retrieval_only.errors:
        grid.add_row(kind, *(str(score.errors.get(kind, 0)) for score in scores))
    grid.add_row("tokens", *(f"{score.tokens:,}" for score in scores))
    grid.add_row("median latency", *(f"{score.median_ms:.0f} ms" for score in scores))
    out.print(grid)
    for mistake in report.structured.mistakes if every_mistake else ():
        say(f"\n{mistake.question}\n  {mistake.kind} ({mistake.expected}): {mistake.answer}")


def _accuracy(share: Accuracy) -> str:
    return f"{share.right / share.of:.1%} ({share.right} of {share.of})"
