"""`newsd eval ask`."""

import asyncio
from typing import Annotated

import typer

from newsd.cli.display import out, say, table
from newsd.cli.options import ConfigOption, JsonOption, LocalOption, print_json, start
from newsd.core.errors import NewsdError
from newsd.evaluation.ask.run import Accuracy, AskReport, AskScore, evaluate


def ask(
    tuning: Annotated[
        bool, typer.Option("--tuning", help="Use the questions that the rules were tuned on.")
    ] = False,
    local: LocalOption = False,
    mistakes: Annotated[bool, typer.Option("--mistakes", help="List every mistake.")] = False,
    min_accuracy: Annotated[
        float, typer.Option(min=0, max=1, metavar="SHARE", help="Exit 1 below this, on figures.")
    ] = 0,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score `newsd ask` on held-out questions about invented companies, beside retrieval alone."""
    report = asyncio.run(evaluate(start(config), "tuning" if tuning else "held_out", local=local))
    print_json(report) if as_json else _show(report, every_mistake=mistakes)
    figures = report.structured.groups["figures"]
    if figures.right < min_accuracy * figures.of:
        raise NewsdError(f"figures right: {_share(figures)}, below {min_accuracy * 100:g}%")


def _show(report: AskReport, *, every_mistake: bool) -> None:
    scores: tuple[AskScore, AskScore] = (report.structured, report.retrieval_only)
    title = f"{report.split.replace('_', '-')} questions, {report.model or 'no model'}"
    grid = table(title, "newsd ask", "retrieval only")
    grid.add_row("all", *(_share(score.overall) for score in scores))
    for group in report.structured.groups:
        grid.add_row(f"  {group}", *(_share(score.groups[group]) for score in scores))
    for kind in report.structured.errors | report.retrieval_only.errors:
        grid.add_row(kind, *(str(score.errors.get(kind, 0)) for score in scores))
    grid.add_row("tokens", *(f"{score.tokens:,}" for score in scores))
    grid.add_row("median latency", *(f"{score.median_ms:.0f} ms" for score in scores))
    out.print(grid)
    for mistake in report.structured.mistakes if every_mistake else ():
        say(f"\n{mistake.question}\n  {mistake.kind} ({mistake.expected}): {mistake.answer}")


def _share(share: Accuracy) -> str:
    return f"{share.right / share.of:.1%} ({share.right} of {share.of})"
