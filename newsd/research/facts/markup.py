"""One pass over an inline-XBRL document, collecting its tags and its visible paragraphs."""

from collections import Counter
from dataclasses import dataclass, field
from html.parser import HTMLParser

from newsd.core.errors import InputError
from newsd.core.text import one_line

MAX_NESTING = 100

_COLLECTED = {"nonfraction", "nonnumeric", "context", "unit"}
_FIELDS = {"startdate", "enddate", "instant", "explicitmember", "typedmember", "measure"}
_HIDDEN = {"ix:header", "head", "script", "style"}
_BLOCKS = {"div", "p", "br", "tr", "li", "table", "h1", "h2", "h3", "h4", "h5", "h6", "hr"}


@dataclass
class Tag:
    kind: str
    """In lower case and without its prefix, as the attributes' names are in lower case."""
    attributes: dict[str, str]
    pieces: list[str] = field(default_factory=list)
    fields: list["Tag"] = field(default_factory=list)

    @property
    def text(self) -> str:
        return one_line("".join(self.pieces))

    def texts_of(self, *kinds: str) -> list[str]:
        return [each.text for each in self.fields if each.kind in kinds]


class InlineXbrlParser(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.tags: list[Tag] = []
        self.paragraphs: list[str] = []
        self.is_complete = False
        self._open: list[Tag] = []
        self._depth: Counter[str] = Counter()
        self._paragraph: list[str] = []
        try:
            self.feed(text)
        except AssertionError:  # the parser's way of refusing a malformed declaration
            raise InputError("the HTML is malformed") from None
        self._end_paragraph()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        kind = tag.rpartition(":")[2]
        if kind in _COLLECTED or kind in _FIELDS:
            if len(self._open) >= MAX_NESTING:
                raise InputError(f"its XBRL tags are nested more than {MAX_NESTING} deep")
            opened = Tag(kind, {name: value or "" for name, value in attrs})
            is_field = kind in _FIELDS and self._open
            (self._open[-1].fields if is_field else self.tags).append(opened)
            self._open.append(opened)
        self._note(tag, +1)

    def handle_endtag(self, tag: str) -> None:
        if self._open and self._open[-1].kind == tag.rpartition(":")[2]:
            self._open.pop()
        self.is_complete |= tag in ("html", "body")
        self._note(tag, -1)

    def handle_data(self, data: str) -> None:
        for opened in self._open:
            opened.pieces.append(data)
        if not any(self._depth[tag] for tag in _HIDDEN):
            self._paragraph.append(data)

    def _note(self, tag: str, step: int) -> None:
        if tag in _HIDDEN or tag == "td":
            self._depth[tag] = max(self._depth[tag] + step, 0)
        if tag in _BLOCKS and not self._depth["td"]:
            self._end_paragraph()
        elif tag in _BLOCKS or tag == "td":  # a table's row stays on one line
            self._paragraph.append(" ")

    def _end_paragraph(self) -> None:
        if text := one_line("".join(self._paragraph)):
            self.paragraphs.append(text)
        self._paragraph.clear()
