"""A brief as plain data, and its rendering as Markdown, HTML or text. All text is escaped."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from html import escape
from urllib.parse import quote

from pydantic import Field

from newsd.core.record import Record
from newsd.core.text import one_line


class Point(Record):
    """A paragraph, or a point in a list."""

    text: str
    url: str | None = None
    label: str = ""
    """What the link is called."""


class Block(Record):
    """Shown in this order; any part may be empty."""

    heading: str = ""
    text: str = ""
    columns: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    points: tuple[Point, ...] = ()
    row_lines: tuple[str, ...] = Field(default=(), exclude=True)
    """The rows in words, for where a table cannot be drawn."""


class BriefSection(Record):
    title: str
    blocks: tuple[Block, ...]


class Brief(Record):
    title: str
    start: datetime
    end: datetime
    opening: str
    sections: tuple[BriefSection, ...]
    notice: str = "This brief informs. It is not advice to buy or sell anything."


_STYLE = (
    "body{font:16px/1.5 system-ui,sans-serif;max-width:52rem;margin:2rem auto;padding:0 1rem}"
    "table{border-collapse:collapse;margin:1rem 0}h2{margin-top:2rem}"
    "th,td{text-align:left;padding:.25rem 1.25rem .25rem 0;border-bottom:1px solid #8884}"
)
_MARKDOWN_MARKS = re.compile(r"[\\`*_\[\]<>|~#]|&(?=#?\w+;)|(?<=\w):(?=//)|(?<=www)\.|^[-+]")


def markdown(brief: Brief) -> str:
    parts = [f"# {brief.title}", _escape_markdown(brief.opening)]
    for number, section in enumerate(brief.sections, 1):
        parts.append(f"## {number}. {section.title}")
        parts += (part for block in section.blocks for part in _markdown_parts(block))
    return "\n\n".join([*parts, f"*{brief.notice}*"]) + "\n"


def html(brief: Brief) -> str:
    parts = [
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width,initial-scale=1">',
        f'<meta name="color-scheme" content="light dark">\n<style>{_STYLE}</style>',
        *(_tag(name, brief.title) for name in ("title", "h1")),
        _tag("p", brief.opening),
    ]
    for number, section in enumerate(brief.sections, 1):
        parts.append(_tag("h2", f"{number}. {section.title}"))
        parts += (part for block in section.blocks for part in _html_parts(block))
    return "\n".join([*parts, _tag("footer", brief.notice), "</html>\n"])


def plain(brief: Brief) -> str:
    """Render for a chat or an e-mail: tables become lists, and the title is left out."""
    lines = [brief.opening]
    for number, section in enumerate(brief.sections, 1):
        lines += ["", f"{number}. {section.title}"]
        for block in section.blocks:
            lines += filter(None, (block.heading, block.text))
            lines += (f"• {text}" for text in (*block.row_lines, *(p.text for p in block.points)))
    return "\n".join(map(one_line, [*lines, "", brief.notice]))


FORMATS: dict[str, Callable[[Brief], str]] = {"markdown": markdown, "html": html, "text": plain}


def _markdown_parts(block: Block) -> Iterator[str]:
    if block.heading:
        yield f"### {_escape_markdown(block.heading)}"
    if block.text:
        yield _escape_markdown(block.text)
    if block.rows:
        head, *body = (map(_escape_markdown, row) for row in (block.columns, *block.rows))
        rule = ["---"] * len(block.columns)
        yield "\n".join(f"| {' | '.join(cells)} |" for cells in (head, rule, *body))
    if block.points:
        yield "\n".join(
            f"- {_escape_markdown(point.text)}"
            + (f" [{_escape_markdown(point.label)}]({url})" if url else "")
            for point, url in zip(block.points, map(_safe_url, block.points), strict=True)
        )


def _html_parts(block: Block) -> Iterator[str]:
    if block.heading:
        yield _tag("h3", block.heading)
    if block.text:
        yield _tag("p", block.text)
    if block.rows:
        rows = [("th", block.columns), *(("td", row) for row in block.rows)]
        yield "<table>"
        yield from (f"<tr>{''.join(_tag(name, cell) for cell in row)}</tr>" for name, row in rows)
        yield "</table>"
    if block.points:
        yield "<ul>"
        for point in block.points:
            url, label = _safe_url(point), escape(point.label)
            link = f' <a href="{escape(url)}" rel="noreferrer">{label}</a>' if url else ""
            yield f"<li>{escape(one_line(point.text))}{link}</li>"
        yield "</ul>"


def _escape_markdown(text: str) -> str:
    return _MARKDOWN_MARKS.sub(r"\\\g<0>", one_line(text))


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(one_line(text))}</{name}>"


def _safe_url(point: Point) -> str | None:
    is_web = point.url and point.url.lower().startswith(("http://", "https://"))
    return quote(one_line(point.url or ""), safe="%/:?#@!$&+,;=") if is_web else None
