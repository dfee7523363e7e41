"""`newsd brief`."""

import asyncio
from pathlib import Path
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
from newsd.core.errors import InputError
from newsd.ops.brief import brief_of, queue_brief
from newsd.research.brief.document import FORMATS, Brief
from newsd.store.engine.writer import Store

_ALSO_CALLED = {"md": "markdown", "htm": "html", "txt": "text"}


def brief(
    days: Annotated[int, typer.Option(min=1, max=366, help="How far back its signals go.")] = 7,
    form: Annotated[
        str | None,
        typer.Option("--format", help="markdown, html or text. Else by --output's ending."),
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write this file.")] = None,
    send: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Queue it for this destination.")
    ] = None,
    local: LocalOption = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Report on your holdings, goals and theses, and the news that bears on them."""
    name = (form or (output.suffix[1:] if output else "")).lower()
    render = FORMATS.get(_ALSO_CALLED.get(name, name), None if form else FORMATS["markdown"])
    if not render:
        raise InputError(f"--format must be one of {', '.join(FORMATS)}")
    context = start(config)
    if unknown := set(send or ()) - {each.name for each in context.settings.destinations}:
        raise InputError(f"no destination is named {min(unknown)!r}")

    async def written() -> Brief:
        async with Store(database) as store:
            return await brief_of(context, store, days, local=local)

    with open_database(context) as database:
        report = asyncio.run(written())
        if output:
            _save(output, render(report))
        if send:
            database.write(queue_brief, context, report, send, context.now())
    if as_json:
        print_json(report)
    elif output or send:
        print(*([f"Wrote {output}."] if output else []), *(f"Queued for {n}." for n in send or ()))
    else:
        print(render(report).rstrip())


def _save(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
