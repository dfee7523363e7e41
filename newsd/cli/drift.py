"""`newsd drift`."""

from typing import Annotated

import typer

from newsd.cli.display import out, say, table, warn
from newsd.cli.options import ConfigOption, JsonOption, open_database, print_json, start
from newsd.core.text import count_of, one_line
from newsd.learning.drift import MIN_SIGNALS, DriftReport, read_drift

_FORMATS = {"score": ".2f", "share": ".1%", "per_day": ",.1f"}


def drift(
    days: Annotated[int, typer.Option(min=1, max=365, help="The recent days to examine.")] = 7,
    against: Annotated[
        int, typer.Option(min=1, max=3650, help="The days before those, to compare with.")
    ] = 28,
    show_all: Annotated[bool, typer.Option("--all", help="Show what held steady too.")] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Warn if scores, errors or input have departed from their past."""
    context = start(config)
    with open_database(context) as database:
        report = database.read(read_drift, context.now(), days, against)
    print_json(report) if as_json else _show(report, days, against, show_all=show_all)
    if report.status == "drifted":
        raise typer.Exit(1)


def _show(report: DriftReport, days: int, against: int, *, show_all: bool) -> None:
    say(
        f"{count_of(report.recent.signals, 'signal')} in the last {count_of(days, 'day')}, "
        f"against {report.before.signals:,} in the {count_of(against, 'day')} before."
    )
    grid = table("area", "measure", "before", "recent", "")
    for each in report.comparisons:
        if each.drifted or show_all:
            figures = (format(value, _FORMATS[each.unit]) for value in (each.before, each.recent))
            grid.add_row(each.area, one_line(each.measure), *figures, "drifted" * each.drifted)
    if grid.rows:
        out.print("", grid, "")
    measures = count_of(len(report.comparisons), "measure")
    if report.status == "drifted":
        warn(f"{sum(each.drifted for each in report.comparisons)} of {measures} drifted.")
    elif report.status == "steady":
        say(f"No drift in {measures}.", "green")
    else:
        say(f"Too few to compare: each period needs {MIN_SIGNALS} signals.")
