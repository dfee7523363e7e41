"""`newsd replay`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from newsd.cli.options import ConfigOption, JsonOption, open_database, print_json, start

if TYPE_CHECKING:
    from newsd.orchestrator.replay import Report


def replay(
    min_alerts: Annotated[
        int, typer.Option(min=0, help="How many alerts must have really tested the picks.")
    ] = 100,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check whether skipping unpicked lanes would have lowered an alert."""
    from newsd.cli.display import progress_bar
    from newsd.orchestrator.replay import replay as replay_signals
    from newsd.store import signals

    setup = start(config)
    with open_database(setup) as database, progress_bar() as bar:
        total = database.read(signals.count_with_picks)
        report = database.read(
            lambda connection: replay_signals(
                bar.track(signals.with_picks(connection), total, description="Replaying"),
                setup.settings,
                min_alerts,
            )
        )
    print_json(_as_json(report)) if as_json else _show(report)
    if not report.passed:
        raise typer.Exit(1)


def _as_json(report: "Report") -> dict[str, object]:
    return {
        "passed": report.passed,
        "verdict": report.verdict,
        **asdict(report.total),
        "min_alerts": report.min_alerts,
        "by_source_kind": report.by_source_kind,
        "by_skipped_lane": report.by_skipped_lane,
        "downgrade_examples": report.downgrades,
        "upgrade_examples": report.upgrades,
    }


def _show(report: "Report") -> None:
    from newsd.cli.display import out, say, table
    from newsd.core.lanes import lane_name

    by_lane = {lane_name(lane): tally for lane, tally in report.by_skipped_lane.items()}
    groups = {"source kind": report.by_source_kind | {"all": report.total}, "skipped lane": by_lane}
    for heading, tallies in groups.items():
        grid = table(heading, "signals", "alerts", "downgraded", "upgraded", "calls saved")
        for name, each in tallies.items():
            counts = (each.signals, each.alerts, each.downgraded, each.upgraded, each.calls_saved)
            grid.add_row(name, *(f"{count:,}" for count in counts))
        if tallies:
            out.print(grid, "")
    for example in (*report.downgrades, *report.upgrades):
        without = ", ".join(map(lane_name, example.skipped))
        change = f"{example.full} → {example.picked} without {without}"
        say(
            f"{change}: {example.title} ({example.source_kind})",
            "red" if example.downgraded else "",
        )
    total = report.total
    if total.calls:
        say(f"Skipping would save {total.calls_saved:,} of {total.calls:,} lane calls.")
    word, colour = ("PASS", "green") if report.passed else ("FAIL", "red")
    say(f"{word}: {report.verdict}.", f"bold {colour}")
