"""A message to a person, before any channel's markup, and how it is cut to a size limit."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from typing import Self

from newsd.core.record import Record
from newsd.core.text import one_line, shorten
from newsd.core.urgency import Urgency

MAX_TITLE_CHARS = 120
# Even if every character needs the longest escape, a line this long fits every channel.
_PROSE_LINE_CHARS = 500
_TRUNCATION_STEPS = (400, 300, 200, 150, 100, 60)


class Line(Record):
    """Plain text, then perhaps a link, then perhaps a remark."""

    text: str = ""
    label: str = ""
    url: str | None = None
    remark: str = ""
    heading: bool = False
    spaced: bool = False
    """Stands after an empty line."""

    def render(self, escape: Callable[[str], str], link: Callable[[str, str], str]) -> str:
        """`link` is given the escaped label and the raw address."""
        label = link(escape(self.label), self.url) if self.url else escape(self.label)
        tail = " · ".join(filter(None, (label, escape(self.remark))))
        return " — ".join(filter(None, (escape(self.text), tail)))


class Button(Record):
    label: str
    data: str
    """What the service hands back when it is pressed."""


ButtonRows = tuple[tuple[Button, ...], ...]


class Message(Record):
    title: str
    headline: str = ""
    lines: tuple[Line, ...] = ()
    urgency: Urgency = Urgency.ALERT
    url: str | None = None
    """What a tap on the notification opens, where the channel lets that be chosen."""
    buttons: ButtonRows = ()

    @property
    def silent(self) -> bool:
        return not self.urgency.is_alert

    @property
    def subject(self) -> str:
        """One line that stands for the whole, on a lock screen or in an inbox."""
        return f"{self.title}: {self.headline}" if self.headline else self.title

    def with_lines(self, lines: Sequence[Line]) -> Self:
        return self.model_copy(update={"lines": tuple(lines)})


Fits = Callable[[Message], bool]


def joined(lines: Sequence[Line], render: Callable[[Line], str]) -> str:
    return "\n".join("\n" * line.spaced + render(line) for line in lines).lstrip("\n")


def plain_text(message: Message) -> str:
    """Everything but the title, with addresses written out."""
    lines = [Line(text=message.headline)] * bool(message.headline) + list(message.lines)
    return joined(lines, lambda line: line.render(str, lambda label, url: f"{label} {url}"))


def prose(title: str, text: str, urgency: Urgency = Urgency.DIGEST) -> Message:
    """A message of any length, wrapped into lines that `split_to_fit` need not shorten."""
    lines, spaced = [], False
    for paragraph in map(one_line, text.splitlines()):
        for piece in _wrapped(paragraph):
            lines.append(Line(text=piece, spaced=spaced))
            spaced = False
        spaced = not paragraph
    title = shorten(one_line(title), MAX_TITLE_CHARS)
    return Message(title=title, lines=tuple(lines), urgency=urgency)


def truncate_to_fit(message: Message, fits: Fits) -> Message:
    """Shorten the text until the message fits, and drop its links only if that fails."""
    if fits(message):
        return message
    bare = tuple(line.model_copy(update={"url": None}) for line in message.lines)
    unlinked = message.model_copy(update={"lines": bare, "url": None})
    candidates = (_cut(each, chars) for each in (message, unlinked) for chars in _TRUNCATION_STEPS)
    return next(filter(fits, candidates), _cut(unlinked, _TRUNCATION_STEPS[-1]))


def split_to_fit(message: Message, fits: Fits) -> list[Message]:
    """Split the message between lines into as many as it takes."""
    parts: list[Message] = []
    left = message.lines
    while left or not parts:
        title = f"{message.title} ({len(parts) + 1})" if parts else message.title
        part = message.model_copy(update={"title": title})
        count = _lines_that_fit(part, left, fits)
        parts.append(truncate_to_fit(part.with_lines(left[:count]), fits))
        left = left[count:]
    return parts


def most_that_fit(available: int, fit: Callable[[int], bool]) -> int:
    """The largest count that fits, but at least one, so that a caller always advances."""
    return max(1, bisect_left(range(1, available + 1), True, key=lambda count: not fit(count)))


def _lines_that_fit(part: Message, lines: Sequence[Line], fits: Fits) -> int:
    count = most_that_fit(len(lines), lambda count: fits(part.with_lines(lines[:count])))
    strands_a_heading = 1 < count < len(lines) and lines[count - 1].heading
    return count - strands_a_heading


def _cut(message: Message, chars: int) -> Message:
    lines = tuple(x.model_copy(update={"text": shorten(x.text, chars)}) for x in message.lines)
    return message.model_copy(update={"headline": shorten(message.headline, chars), "lines": lines})


def _wrapped(text: str) -> Iterator[str]:
    while len(text) > _PROSE_LINE_CHARS:
        space = text.rfind(" ", _PROSE_LINE_CHARS // 2, _PROSE_LINE_CHARS)
        end = space if space > 0 else _PROSE_LINE_CHARS
        yield text[:end]
        text = text[end:].lstrip()
    if text:
        yield text
