"""`newsd ask`."""

import asyncio
from typing import Annotated

import typer

from newsd.cli.options import (
    ConfigOption,
    JsonOption,
    LocalOption,
    open_database,
    print_json,
    start,
)
from newsd.ops.ask import open_asker
from newsd.research.ask.answer import Answer
from newsd.store.engine.writer import Store


def ask(
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", help="English or Chinese.")],
    conversation: Annotated[
        str | None, typer.Option(metavar="ID", help="Follow up on the answer with this id.")
    ] = None,
    local: LocalOption = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Ask about a company's figures, filings or alerts.

    A fragment such as "And in 2023?" follows the last question.
    """
    context = start(config)

    async def answered() -> Answer:
        async with Store(database) as store, open_asker(context, store, local=local) as asker:
            return await asker.ask(" ".join(question), conversation, resume=True)

    with open_database(context) as database:
        answer = asyncio.run(answered())
    if as_json:
        print_json(answer)
        return
    print(answer.answer)
    for number, citation in enumerate(answer.citations, 1):
        print(f"  [{number}] {citation.title}", *filter(None, [citation.url]), sep="\n      ")
