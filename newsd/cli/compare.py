"""`newsd compare`."""

import asyncio
import logging
import math
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from newsd.cli.comparison_report import estimate_in_words, show_comparison
from newsd.cli.display import err, print_json, progress_bar
from newsd.cli.options import ConfigOption, JsonOption, open_database, start
from newsd.config.llm import LlmSettings
from newsd.core.errors import InputError, NewsdError
from newsd.core.quota import MemoryQuota, QuotaKey
from newsd.core.text import count_of
from newsd.daemon.signal_handling import on_stop_signal
from newsd.evaluation.comparison.configs import config_notes, other_context
from newsd.evaluation.comparison.estimate import estimate
from newsd.evaluation.comparison.run import ComparisonRun
from newsd.evaluation.comparison.scoring import Progress
from newsd.llm.budget import DOLLARS
from newsd.llm.errors import Cause
from newsd.pipeline.context import load_context
from newsd.store import quotas
from newsd.store.engine.database import Database, database_exists
from newsd.store.engine.writer import Store

_GO_ON = "Every answer so far is saved: run the same command to go on"
_INTERRUPTED = 128 + signal.SIGINT


def compare(
    other_config: Annotated[Path, typer.Argument(metavar="OTHER.toml")],
    days: Annotated[int, typer.Option(min=1, max=36500, help="How far to look back.")] = 7,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Spend without asking.")] = False,
    budget: Annotated[
        float | None,
        typer.Option(metavar="USD", help="Spend up to this, apart from the daily budget."),
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score the stored news again under another config, and show what would change.

    It changes no signal and sends nothing. It asks before it spends, and never buys an answer that
    is already saved.
    """
    if budget is not None and not 0 < budget < math.inf:
        raise InputError("--budget must be a number of dollars above 0, such as 2.50")
    # The model client's warnings speak of what the daemon would do next.
    current, given = start(config, logging.ERROR), load_context(other_config)
    other = other_context(current, given, budget)
    if not database_exists(current.database):
        raise InputError(f"{current.database} does not exist yet, so there is no news to compare")

    with open_database(current) as database:

        async def read() -> ComparisonRun:
            async with Store(database) as store:
                with _progress("Reading", in_logs=False) as progress:
                    return await ComparisonRun.start(store, current, other, days, progress)

        run = asyncio.run(read())
        if (llm := other.settings.llm) and (needed := estimate(run.items, llm)).calls:
            left = budget or _left_today(database, run, llm)
            _tell(estimate_in_words(needed, left, is_daily=budget is None))
            if not (yes or needed.is_free):
                _confirm()
            asyncio.run(_buy(database, run, own_budget=budget is not None))
        report = database.read(run.report, list(config_notes(current, given)))

    if as_json:
        print_json(report)
    elif report.items:
        show_comparison(report, days)
    if report.unscored_items:
        more = ", tomorrow or with --budget USD" if run.has_failed_with(Cause.OVER_BUDGET) else ""
        unscored = count_of(report.unscored_items, "item")
        raise NewsdError(f"{unscored} could not be scored ({report.error}). {_GO_ON}{more}")


def _left_today(database: Database, run: ComparisonRun, llm: LlmSettings) -> float | None:
    if llm.daily_budget_usd is None:
        return None
    today = run.other.now().date()
    used = database.read(quotas.used_on, today).get(QuotaKey(DOLLARS, today), 0)
    return max(llm.daily_budget_usd * (1 - llm.reserved_share) - used, 0)


def _confirm() -> None:
    if not (sys.stdin and sys.stdin.isatty()):
        raise InputError(
            "there is no terminal to ask on, so nothing was spent. To spend, add --yes"
        )
    err.print("Go on? [y/N] ", end="")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise NewsdError("nothing was spent")


async def _buy(database: Database, run: ComparisonRun, *, own_budget: bool) -> None:
    stopped = asyncio.Event()

    def stop() -> None:
        if stopped.is_set():
            buying.cancel()
        else:
            _tell("Stopping once the calls in flight are saved. Press Ctrl-C again to drop them.")
            stopped.set()

    async with Store(database) as store:
        quota = MemoryQuota() if own_budget else quotas.StoredQuota(store)
        with on_stop_signal(stop), _progress("Scoring", in_logs=True) as progress:
            buying = asyncio.create_task(run.buy(store, quota, stopped, progress))
            await asyncio.wait([buying])
    if stopped.is_set():
        _tell(f"Stopped after {count_of(len(run.bought), 'call')}. {_GO_ON}.")
        raise typer.Exit(_INTERRUPTED)
    buying.result()


@contextmanager
def _progress(stage: str, *, in_logs: bool) -> Iterator[Progress]:
    """A bar on a terminal. Elsewhere, with `in_logs`, a line for each tenth."""
    tenths = 0
    with progress_bar() as bar:
        task = bar.add_task(stage, total=None)

        def show(done: int, total: int) -> None:
            nonlocal tenths
            bar.update(task, completed=done, total=total)
            before, tenths = tenths, done * 10 // total
            if in_logs and bar.disable and tenths > before:
                _tell(f"{stage}: {done:,} of {count_of(total, 'item')}")

        yield show


def _tell(message: str) -> None:
    err.print(message, soft_wrap=True)
