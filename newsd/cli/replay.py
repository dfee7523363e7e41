"""`newsd replay`."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import Annotated, TextIO

import typer

from newsd.cli.display import out, print_json, progress_bar, say, table
from newsd.cli.options import ConfigOption, JsonOption, open_database, start
from newsd.core.errors import InputError
from newsd.core.recording import Recording
from newsd.orchestrator import wording
from newsd.orchestrator.import_export import export_recordings, import_recordings
from newsd.orchestrator.page import report_page
from newsd.orchestrator.replay import replay as replay_recordings
from newsd.orchestrator.report import ReplayReport
from newsd.orchestrator.what_if import read_period, with_overrides
from newsd.pipeline.context import AppContext
from newsd.pipeline.skip_approval import ApprovalResult, record_verdict
from newsd.store import recordings, skip_approvals

_Period = tuple[datetime | None, datetime | None]
_NOT_RECORDED = (
    "The skip approval is untouched: only a replay of everything, as configured, changes it."
)


def replay(
    min_alerts: Annotated[
        int, typer.Option(min=0, help="How many alerts must have really tested the picks.")
    ] = 100,
    since: Annotated[
        str | None, typer.Option(metavar="WHEN", help="From 30d ago, or a UTC date or time.")
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="WHEN", help="Up to then; a date includes that day.")
    ] = None,
    pin: Annotated[
        list[str] | None, typer.Option(metavar="KIND=LANE", help="What if this were pinned too?")
    ] = None,
    weight: Annotated[
        list[str] | None, typer.Option(metavar="LANE=N", help="What if a lane had this weight?")
    ] = None,
    urgency_rule: Annotated[
        str | None, typer.Option(metavar="RULE", help="What if it were corroborated, or mean?")
    ] = None,
    source_kind: Annotated[
        list[str] | None, typer.Option(metavar="KIND", help="What if only this kind skipped?")
    ] = None,
    import_from: Annotated[
        Path | None,
        typer.Option("--import", metavar="FILE", help="Replay an export; - is standard input."),
    ] = None,
    export: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the recordings as JSON Lines.")
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the report as one HTML file.")
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check whether skipping unpicked lanes would have lowered an alert.

    A pass with no period, what-if or import approves skipping, for the active mode.
    """
    context = start(config)
    period = read_period(since, until, context.now())
    supposed = with_overrides(
        context.settings,
        pins=pin or (),
        weights=weight or (),
        urgency_rule=urgency_rule,
        source_kinds=source_kind or (),
    )
    context = replace(context, settings=supposed)
    _refuse_overwriting([export, html], [import_from, context.database, context.config_path])

    if any((since, until, pin, weight, urgency_rule, source_kind, import_from)):
        report = _replay(context, period, min_alerts, import_from, export)
        approval = ApprovalResult(False, _NOT_RECORDED)
    else:
        with open_database(context) as database:
            at_the_start = database.read(skip_approvals.latest)
            report = _replay(context, period, min_alerts, None, export)
            approval = database.write(record_verdict, context, report, at_the_start)

    print_json(dict(report) | asdict(approval)) if as_json else _show(report, approval)
    if html:
        what_ifs = [
            *(f"What if pinned: {each}" for each in pin or ()),
            *(f"What if weighted: {each}" for each in weight or ()),
            f"Urgency rule: {supposed.aggregation.urgency_rule}.",
        ]
        with _writing(html) as file:
            file.write(report_page(report, [*what_ifs, approval.licence]))
    if not report.passed:
        raise typer.Exit(1)


def _replay(
    context: AppContext, period: _Period, min_alerts: int, source: Path | None, export: Path | None
) -> ReplayReport:
    def run(found: Iterable[Recording], total: int | None) -> ReplayReport:
        with ExitStack() as stack:
            if export:
                found = export_recordings(found, stack.enter_context(_writing(export)))
            bar = stack.enter_context(progress_bar())
            tracked = bar.track(found, total, description="Replaying")
            return replay_recordings(tracked, context.settings, min_alerts)

    if source is None:
        with open_database(context) as database:
            total = database.read(recordings.count, *period)
            return database.read(lambda link: run(recordings.between(link, *period), total))
    if str(source) == "-":
        with import_recordings(sys.stdin.buffer, "standard input", *period) as found:
            return run(found, None)
    try:
        stream = source.open("rb")
    except OSError as error:
        raise InputError(f"{source}: cannot be read: {error.strerror}") from None
    with stream, import_recordings(stream, str(source), *period) as found:
        return run(found, None)


def _refuse_overwriting(outputs: list[Path | None], inputs: list[object]) -> None:
    taken = {path.resolve() for path in inputs if isinstance(path, Path)}
    for path in filter(None, outputs):
        if str(path) == "-":
            raise InputError("standard output carries the report; give a file to write to")
        if path.resolve() in taken:
            raise InputError(f"{path}: this replay already uses that file; choose another")
        taken.add(path.resolve())


@contextmanager
def _writing(path: Path) -> Iterator[TextIO]:
    try:
        with path.open("w", encoding="utf-8", newline="\n") as file:
            yield file
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None


def _show(report: ReplayReport, approval: ApprovalResult) -> None:
    for headings, rows in wording.tables(report):
        out.print(table(*headings, rows=rows), "")
    for example in (*report.downgrade_examples, *report.upgrade_examples):
        say(wording.example(example), "red" if example.downgraded else "")
    for finding in wording.findings(report):
        say(finding)
    for suggestion in wording.suggestions(report):
        say(f"\n{suggestion.text}\n")
        say(suggestion.config, "cyan")
    say(wording.headline(report), "bold green" if report.passed else "bold red")
    say(approval.licence)
