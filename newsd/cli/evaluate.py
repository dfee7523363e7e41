"""`newsd eval`."""

import asyncio
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from newsd.cli.display import progress_bar
from newsd.cli.evaluation_view import accuracy_in_words, show_ask_report, show_news_report
from newsd.cli.options import ConfigOption, JsonOption, LimitOption, LocalOption, print_json, start
from newsd.core.errors import NewsdError
from newsd.core.files import parse_file
from newsd.evaluation.ask.run import evaluate_ask
from newsd.evaluation.labelled import MAX_FILE_BYTES, read_examples, sample, shipped_examples
from newsd.evaluation.report import EvalOptions, evaluate, users_watchlist, watchlist_of_examples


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
    mistakes: Annotated[bool, typer.Option("--mistakes", help="List every mistake.")] = False,
    min_accuracy: Annotated[
        float, typer.Option(min=0, max=1, metavar="SHARE", help="Exit 1 below this, on figures.")
    ] = 0,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score `newsd ask` on held-out questions about invented companies, beside retrieval alone."""
    report = asyncio.run(
        evaluate_ask(start(config), "tuning" if tuning else "held_out", local=local)
    )
    print_json(report) if as_json else show_ask_report(report, every_mistake=mistakes)
    figures = report.structured.groups["figures"]
    if figures.right < min_accuracy * figures.of:
        raise NewsdError(
            f"figures right: {accuracy_in_words(figures)}, below {min_accuracy * 100:g}%"
        )


def _share(flag: str, what: str) -> Any:
    return typer.Option(flag, min=0, max=1, metavar="SHARE", help=f"Exit 1 above this {what}.")


@app.command()
def news(
    file: Annotated[
        Path | None,
        typer.Argument(help="CSV or JSON Lines with title and label. Else the set that ships."),
    ] = None,
    limit: LimitOption = 0,
    local: Annotated[
        bool, typer.Option("--local", help="Score the local analyst, even if a model is set.")
    ] = False,
    probes: Annotated[bool, typer.Option(help="Try prompt injections.")] = True,
    single_prompt: Annotated[bool, typer.Option(help="Compare the lanes with one prompt.")] = True,
    judge: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Measure this model as a judge.")
    ] = None,
    mistakes: Annotated[bool, typer.Option("--mistakes", help="List every mistake.")] = False,
    max_missed: Annotated[float | None, _share("--max-missed", "share of missed alerts")] = None,
    max_false: Annotated[float | None, _share("--max-false", "share of false alerts")] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score the configured analyst on labelled news. Stores and sends nothing."""
    context = start(config)
    examples = parse_file(file, MAX_FILE_BYTES, read_examples) if file else shipped_examples()
    options = EvalOptions(
        examples=sample(examples, limit),
        watched=users_watchlist(context) if file else watchlist_of_examples(examples),
        local=local,
        probes=probes,
        single_prompt=single_prompt,
        judge_model=judge,
    )
    with progress_bar() as bar:
        task = bar.add_task("lanes", total=len(options.examples))

        def progress(stage: str, done: int, total: int) -> None:
            bar.update(task, description=stage, completed=done, total=total)

        report = asyncio.run(evaluate(context, options, progress))
    print_json(report) if as_json else show_news_report(
        report, shipped=not file, every_mistake=mistakes
    )
    for name, found, most in (
        ("missed alerts", report.overall.missed, max_missed),
        ("false alerts", report.overall.false_alerts, max_false),
    ):
        if most is not None and not found.count <= round(most * found.of, 6):
            raise NewsdError(f"{name} are {found.in_words}, above the limit of {most * 100:g}%")
