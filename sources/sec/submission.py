"""Reading a submission: the documents in its SGML, and the news in their prose."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html.parser import HTMLParser
from itertools import accumulate, takewhile

from newsd.core.errors import FormatError
from newsd.core.files import decode_leniently
from newsd.core.text import one_line, shorten
from newsd.reading.officers import OfficerChange, officer_changes
from newsd.reading.parties import name_words
from newsd.sources.documents import describe_body
from newsd.text.normalize import normalize
from newsd.text.sentences import split_sentences

# News is at the top of a document, even under the heaviest markup.
_MAX_MARKUP_CHARS = 400_000
_TYPE = re.compile(r"<TYPE>([^\r\n<]*)")
_INDUSTRY = re.compile(r"STANDARD INDUSTRIAL CLASSIFICATION:[^\[\n]{0,200}\[(\d{4})\]")
_HTML = re.compile(r"<(?:html|body|p|div|table|br|h\d)\b", re.IGNORECASE)
_BREAKS = frozenset(("p", "div", "br", "tr", "li", "table", "center", "h1", "h2", "h3", "h4"))
_HIDDEN = frozenset(("title", "script", "style", "ix:header"))

ITEM_NAMES = {
    "1.01": "material agreement",
    "1.02": "material agreement ended",
    "1.03": "bankruptcy or receivership",
    "1.04": "mine safety",
    "1.05": "material cybersecurity incident",
    "2.01": "acquisition or disposal completed",
    "2.02": "results of operations",
    "2.03": "new debt",
    "2.04": "debt accelerated",
    "2.05": "restructuring costs",
    "2.06": "material impairment",
    "3.01": "delisting notice or transfer of listing",
    "3.02": "unregistered share sale",
    "3.03": "holders' rights changed",
    "4.01": "change of auditor",
    "4.02": "earlier accounts cannot be relied on",
    "5.01": "change in control",
    "5.02": "officers, directors or their pay",
    "5.03": "charter or fiscal year",
    "5.04": "benefit plan blackout",
    "5.05": "code of ethics",
    "5.06": "shell company status",
    "5.07": "vote results",
    "5.08": "director nominations",
    "7.01": "Regulation FD disclosure",
    "8.01": "other events",
}
AGREEMENT_ITEM, OFFICERS_ITEM, EXHIBITS_ITEM = "1.01", "5.02", "9.01"
# Beside a press release, these items say only that there is one.
_POINTER_ITEMS = ("2.02", "7.01")
_ITEM_CHARS, _RELEASE_CHARS, _OUTLOOK_CHARS = 1200, 5000, 2000
# A merger's parties take up a paragraph before it says who buys whom, and at what price.
_AGREEMENT_CHARS = 3000
# How much of item 5.02 is searched for a change of chief.
_OFFICERS_CHARS = 30_000
_LONGEST_HEADLINE_CHARS = 300
_LINES_ABOVE_HEADLINE = 40

_RELEASE_TYPE = re.compile(r"EX-99\b")
_ITEM_HEADING = re.compile(r"item\s*(\d\.\d\d)\b[\s.:–—-]*", re.IGNORECASE)
_SMALL_PRINT = re.compile(
    r"signatures?$|pursuant to the requirements of|(?:cautionary|special) (?:note|statement)"
    r"|forward[- ]looking (?:statements?|information)|safe harbou?r",
    re.IGNORECASE,
)
_NOT_FILED = re.compile(r"(?:not be|not) deemed (?:to be )?[“\"]?filed", re.IGNORECASE)
_COVER_OF_6K = re.compile(r"indicate by check mark|form 40-F|12g3-2\(b\)", re.IGNORECASE)
_LETTERHEAD = re.compile(
    r"^(?:exhibit|ex-)\s*99|^(?:for )?(?:immediate )?release|^(?:news|press|media) release$"
    r"|contacts?:|^(?:investor|media|press|public) (?:relations|contacts?|inquiries)"
    r"|\w@\w|www\.|https?:|\d{3}\W{1,2}\d{3}\W\d{4}|\b[A-Z]{2},? \d{5}\b",
    re.IGNORECASE,
)
_DATELINE = re.compile(
    r"\btoday\b.{0,40}\b(?:announce|report|release)|\b(?:announced|reported) today\b"
    r"|PRNewswire|BUSINESS WIRE|GLOBE NEWSWIRE|\b20\d\d\)?\s*(?:--|[–—])\s*[A-Z].{60}"
)
_HEADLINE_VERB = re.compile(
    r"\b(?:announce|report|provide|complete|appoint|name|declare|receive|price|enter|raise|lower"
    r"|deliver|post|launch|sign|close|update|agree|achieve|reaffirm|file|present|approve)s\b"
    r"|\bto (?:acquire|be acquired|merge|combine|sell|buy|step down|retire)\b|\bresults\b",
    re.IGNORECASE,
)
_UNFINISHED = re.compile(r"(?:,|&|\b(?:and|of|for|to|with|in|the|announces|reports))$", re.I)
_OUTLOOK_HEADING = re.compile(r"(?:\S+ ){0,8}(?:outlook|guidance|targets)(?: \S+){0,8}", re.I)
_OFFER = re.compile(
    r"\b(?:we are|is|are) (?:offering|selling) (?:up to |an aggregate of )?[$\d]"
    r"|\bwe may(?:,? from time to time,?)? offer\b|\boffering of (?:up to )?[$\d]"
    r"|\bprospectus (?:supplement )?relates to\b",
    re.IGNORECASE,
)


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
    """SGML that wraps a filing's main document and its exhibits."""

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


@dataclass(frozen=True)
class FilingNews:
    headline: str | None
    """The press release's own."""
    items: tuple[str, ...]
    text: str
    officer_change: str | None
    """Such as "Chief executive leaves"."""


def read_report(submission: Submission, company: str) -> FilingNews:
    body = submission.main.paragraphs()
    exhibits = (each for each in submission.documents if _RELEASE_TYPE.match(each.type))
    release = next((paragraphs for each in exhibits if (paragraphs := each.paragraphs())), [])
    sections = _sections(body) if submission.main.type.startswith("8-K") else {}
    if not release and submission.main.type.startswith("6-K"):
        release = _after_cover(body)
    said = [
        _item_text(number, _prose(paragraphs), company)
        for number, paragraphs in sections.items()
        if number != EXHIBITS_ITEM and not (release and number in _POINTER_ITEMS)
    ]
    headline, rest = split_headline(release, company)
    text = " ".join(filter(None, [*said, _release_text(rest)]))
    changes = _officer_changes(_prose(sections.get(OFFICERS_ITEM, ())), company)
    return FilingNews(headline, tuple(sections), text, changes[0].event if changes else None)


def _item_text(number: str, prose: str, company: str) -> str:
    """The start of an item's prose, led by any change of chief that would have been cut off."""
    start = shorten(prose, _AGREEMENT_CHARS if number == AGREEMENT_ITEM else _ITEM_CHARS)
    if number != OFFICERS_ITEM:
        return start
    cut_off = (each for each in split_sentences(prose[:_OFFICERS_CHARS]) if each not in start)
    changes = " ".join(each for each in cut_off if _officer_changes(each, company))
    return f"{shorten(changes, _ITEM_CHARS)} {start}".strip()


def _officer_changes(prose: str, company: str) -> list[OfficerChange]:
    return officer_changes(
        split_sentences(normalize(prose[:_OFFICERS_CHARS])), frozenset(name_words(company))
    )


def _release_text(paragraphs: Sequence[str]) -> str:
    """The start of a release, and its outlook, which may come after pages about each segment."""
    news = list(takewhile(lambda paragraph: not _SMALL_PRINT.match(paragraph), paragraphs))
    offsets = accumulate((len(paragraph) + 2 for paragraph in news), initial=0)
    early = sum(offset <= _RELEASE_CHARS - _OUTLOOK_CHARS for offset in offsets)
    headings = (at for at in range(early, len(news)) if _OUTLOOK_HEADING.fullmatch(news[at]))
    at = next(headings, len(news))
    parts = shorten(_prose(news[:at]), _RELEASE_CHARS), shorten(_prose(news[at:]), _OUTLOOK_CHARS)
    return " ".join(parts).strip()


def split_headline(release: Sequence[str], company: str) -> tuple[str | None, Sequence[str]]:
    """The headline, which may come after logos and contacts, and what follows it."""
    top = takewhile(_may_be_above_the_body, release[:_LINES_ABOVE_HEADLINE])
    lines = {at: line for at, line in enumerate(top) if not _LETTERHEAD.search(line)}
    name = company.partition(" ")[0].casefold()
    with_verb = [at for at, line in lines.items() if _HEADLINE_VERB.search(line)]
    with_name = [
        at for at, line in lines.items() if name in line.casefold() and line.count(" ") >= 5
    ]
    at = min([*with_verb, *with_name], default=None)
    if at is None:
        return None, [line for line in release if not _LETTERHEAD.search(line[:80])]
    headline = lines[at]
    while _UNFINISHED.search(headline) and at + 1 in lines:
        at += 1
        headline = f"{headline} {lines[at]}"
    return shorten(headline, _LONGEST_HEADLINE_CHARS), release[at + 1 :]


def what_is_offered(submission: Submission) -> str:
    offers = (paragraph for paragraph in submission.main.paragraphs() if _OFFER.search(paragraph))
    return shorten(next(offers, ""), _ITEM_CHARS)


def _may_be_above_the_body(line: str) -> bool:
    return len(line) <= _LONGEST_HEADLINE_CHARS and not _DATELINE.search(line)


def _sections(body: Sequence[str]) -> dict[str, list[str]]:
    """The paragraphs under each item, less the captions, which name events that did not happen."""
    sections: dict[str, list[str]] = {}
    current: list[str] = []
    caption_is_next = False
    for paragraph in body:
        if heading := _ITEM_HEADING.match(paragraph):
            current = sections.setdefault(heading[1], [])
            caption, _, run_on = paragraph[heading.end() :].partition(". ")
            caption_is_next = not caption
            current += [run_on] if run_on else []
        elif caption_is_next:
            caption_is_next = False
        else:
            current.append(paragraph)
    return sections


def _after_cover(body: Sequence[str]) -> list[str]:
    cover_ends = max((at for at, line in enumerate(body) if _COVER_OF_6K.search(line)), default=-1)
    return list(body[cover_ends + 1 :])


def _prose(paragraphs: Iterable[str]) -> str:
    """Up to the small print, with a full stop after each heading so that sentences stay apart."""
    news = takewhile(lambda paragraph: not _SMALL_PRINT.match(paragraph), paragraphs)
    kept = (paragraph for paragraph in news if not _NOT_FILED.search(paragraph))
    return " ".join(f"{each}." if each[-1].isalnum() or each[-1] in "%)" else each for each in kept)
