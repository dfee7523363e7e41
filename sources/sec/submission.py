"""A full submission: SGML that wraps a filing's main document and its exhibits."""

import re
from dataclasses import dataclass
from html.parser import HTMLParser

from newsd.core.errors import FormatError
from newsd.core.files import decode_leniently
from newsd.core.text import one_line
from newsd.sources.feed import describe_body

# News is at the top of a document, even under the heaviest markup.
_MAX_MARKUP_CHARS = 400_000
_TYPE = re.compile(r"<TYPE>([^\r\n<]*)")
_INDUSTRY = re.compile(r"STANDARD INDUSTRIAL CLASSIFICATION:[^\[\n]{0,200}\[(\d{4})\]")
_HTML = re.compile(r"<(?:html|body|p|div|table|br|h\d)\b", re.IGNORECASE)
_BREAKS = frozenset(("p", "div", "br", "tr", "li", "table", "center", "h1", "h2", "h3", "h4"))
_HIDDEN = frozenset(("title", "script", "style", "ix:header"))


@dataclass(frozen=True)
class Document:
    type: str
    """The form, or an exhibit's number such as `EX-99.1`."""
    content: str

    def xml(self) -> bytes:
        return self.content.split("<XML>", 1)[-1].partition("</XML>")[0].encode()

    def paragraphs(self) -> list[str]:
        markup = self.content[:_MAX_MARKUP_CHARS]
        if _HTML.search(markup):
            reader = _ParagraphReader()
            try:
                reader.feed(markup)
            except AssertionError:  # how the standard library rejects an odd <![section]>
                raise FormatError("the document's HTML is unreadable") from None
            blocks = ["".join(pieces) for pieces in reader.blocks]
        else:
            blocks = re.split(r"\n[ \t\r]*\n", markup)
        return [text for text in map(one_line, blocks) if text]


@dataclass(frozen=True)
class Submission:
    documents: list[Document]
    industry_code: int | None
    """The first party's Standard Industrial Classification."""

    @property
    def main(self) -> Document:
        return self.documents[0]


def read_submission(body: bytes) -> Submission:
    """Split a submission into documents. It may be cut short, so no closing tag is relied on."""
    text = decode_leniently(body)
    header, *parts = text.split("<DOCUMENT>")
    if not parts:
        raise FormatError(f"not a filing: {describe_body(text)}")
    industry = _INDUSTRY.search(header)
    return Submission([_document(part) for part in parts], int(industry[1]) if industry else None)


def _document(part: str) -> Document:
    labels, _, content = part.partition("<TEXT>")
    named = _TYPE.search(labels)
    return Document(named[1].strip().upper() if named else "", content.partition("</TEXT>")[0])


class _ParagraphReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[list[str]] = [[]]
        self._hidden_by: str | None = None

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in _HIDDEN:
            self._hidden_by = self._hidden_by or tag
        self._separate(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag == self._hidden_by:
            self._hidden_by = None
        self._separate(tag)

    def handle_data(self, data: str) -> None:
        if not self._hidden_by:
            self.blocks[-1].append(data)

    def _separate(self, tag: str) -> None:
        if tag in _BREAKS:
            self.blocks.append([])
        elif tag in ("td", "th"):
            self.blocks[-1].append(" ")
