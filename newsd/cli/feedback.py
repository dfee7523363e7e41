"""`newsd feedback` and `newsd playbook`."""

from typing import Annotated

import typer

from newsd.cli.display import out, print_json, say, say_if_cut, table
from newsd.cli.options import ConfigOption, JsonOption, LimitOption, open_database, read, start
from newsd.core.errors import InputError
from newsd.core.feedback import Verdict, VoteRecord
from newsd.core.paging import Window
from newsd.core.text import one_line
from newsd.learning.feedback import (
    PlaybookEntry,
    playbook,
    review_queue,
    signal_meant,
    vote,
)
from newsd.ops.proposals import answer_proposal
from newsd.store import feedback

app = typer.Typer(no_args_is_help=True, help="Tell newsd which stories were worth it.")

Which = Annotated[
    list[str],
    typer.Argument(
        metavar="STORY", help="A story's or a signal's id, a link, or a piece of a title."
    ),
]
Reason = Annotated[str, typer.Option(help="Why, in a few words. It is shown when cited.")]


def _add_vote(verdict: Verdict, meaning: str) -> None:
    """Add a subcommand that votes on a story."""

    @app.command(verdict, help=meaning)
    def command(
        which: Which, reason: Reason = "", config: ConfigOption = None, as_json: JsonOption = False
    ) -> None:
        context = start(config)
        with open_database(context) as database:
            signal = database.read(signal_meant, " ".join(which))
            record = database.write(vote, signal, verdict, reason, context.now())
            entries = database.read(playbook, context.settings, context.now())
        print_json(record) if as_json else _show_vote(record, entries)


def _add_answer(name: str, meaning: str, *, agrees: bool) -> None:
    """Add a subcommand that answers a proposal."""

    @app.command(name, help=meaning)
    def command(
        which: Which, reason: Reason = "", config: ConfigOption = None, as_json: JsonOption = False
    ) -> None:
        context = start(config)
        with open_database(context) as database:
            signal = database.read(signal_meant, " ".join(which))
            answered = database.write(answer_proposal, context, signal, reason, agrees=agrees)
        print_json(answered) if as_json else print(answered.message)


_add_vote(Verdict.USEFUL, "This was worth telling you.")
_add_vote(Verdict.NOISE, "This was not worth an alert.")
_add_vote(Verdict.MISSED, "This should have been an alert.")
_add_answer(
    "accept", "Agree with what was done, or have what was proposed done from now on.", agrees=True
)
_add_answer(
    "override", "Reverse what was proposed or done. A muted alert is sent now.", agrees=False
)


@app.command()
def withdraw(
    which: Annotated[str, typer.Argument(metavar="ID", help="The story's id, or a signal's.")],
    config: ConfigOption = None,
) -> None:
    """Take a vote back, so that it is no longer a precedent."""
    wanted = one_line(which)
    with open_database(start(config)) as database:
        if not database.write(feedback.withdraw, wanted):
            raise InputError("no vote has this story or signal id; see: newsd feedback list")
    print(f"Withdrew the vote on {wanted}")


@app.command("list")
def list_votes(
    limit: LimitOption = 20, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """Show your votes, the latest first."""
    records = read(start(config), feedback.listed, Window(limit or None))
    if as_json:
        print_json(records)
    else:
        for record in records:
            say(f"{record.signal_id}  {' '.join(record.tickers[:3])}  {record.in_words()}")
        if not records:
            say("No votes yet. Try: newsd feedback noise STORY --reason TEXT")
    say_if_cut(records)


@app.command()
def review(
    acted: Annotated[bool, typer.Option("--acted", help="Show what newsd did by itself.")] = False,
    limit: LimitOption = 20,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the proposals that newsd was not sure enough to act on."""
    context = start(config)
    waiting = read(context, review_queue, context.now(), Window(limit or None), acted=acted)
    if as_json:
        print_json(waiting)
    else:
        for signal in waiting:
            say(f"{signal.id}  {signal.urgency}  {signal.item.title}", "bold")
            for line in signal.feedback.in_words() if signal.feedback else ():
                say(f"  {line}")
        say("Answer with: newsd feedback accept|override ID" if waiting else "Nothing to review.")
    say_if_cut(waiting)


def show_playbook(
    ticker: Annotated[str | None, typer.Argument(help="Else every ticker.")] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show what your feedback has taught, for each ticker and kind of news."""
    context = start(config)
    entries = read(context, playbook, context.settings, context.now())
    entries = [each for each in entries if not ticker or each.ticker.upper() == ticker.upper()]
    if as_json:
        print_json(entries)
        return
    grid = table("ticker", "kind", "useful", "noise", "missed", "evidence", "newsd will", "reasons")
    for each in entries:
        votes = map(str, (each.useful, each.noise, each.missed))
        kind, reasons = each.signal_type.replace("_", " "), "; ".join(each.reasons)
        reasons += f"; and {each.more_reasons} more" if each.more_reasons else ""
        grid.add_row(each.ticker, kind, *votes, f"{each.confidence:.2f}", each.lesson, reasons)
    out.print(grid if entries else "Nothing learned yet. Vote with: newsd feedback")


def _show_vote(record: VoteRecord, entries: list[PlaybookEntry]) -> None:
    print(f"Noted: {record.in_words()}")
    for each in entries:
        if each.ticker in record.tickers[:3] and each.signal_type is record.signal_type:
            about = f"{each.ticker}, {each.signal_type.replace('_', ' ')}"
            will = f"newsd will {each.lesson} (evidence {each.confidence:.2f})"
            print(f"On further news of {about}: {will}.")
