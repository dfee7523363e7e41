"""Reading an inline-XBRL filing: its tagged numbers, and its prose by section."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from html.parser import HTMLParser
from typing import NamedTuple

from newsd.core.errors import InputError
from newsd.core.text import one_line
from newsd.research.facts.report import PLAUSIBLE_YEARS, FiledReport, concept_name, read_cik
from newsd.research.facts.sections import passages_by_section, signed_on
from newsd.store.facts import Fact
from newsd.store.passages import Passage

# Assumed when the filing date is unknown. It is the latest allowed, so no figure appears early.
_FILING_DEADLINE = timedelta(days=90)
# Says only that a segment's figure is before eliminations; the segment is named beside it.
_NO_NARROWER = "OperatingSegmentsMember"
_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
_SPELLED = {"no": 0, "none": 0, "nil": 0} | {word: n for n, word in enumerate(_UNITS.split())}
_YEARS = {str(year): year for year in PLAUSIBLE_YEARS}
_DIGITS = re.compile(r"(?=\.?\d)\d{0,20}(\.\d*)?")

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


class _Parser(HTMLParser):
    """Collects a filing's XBRL tags and visible paragraphs in one pass."""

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


@dataclass(frozen=True)
class FilingOrigin:
    """What EDGAR knows about a filing and the document itself does not."""

    accession: str = ""
    filed: date | None = None
    url: str | None = None


class _Context(NamedTuple):
    start: date
    end: date
    segment: str | None
    """None for a context with several dimensions, whose facts are skipped."""


def read_inline(text: str, origin: FilingOrigin) -> FiledReport:
    parsed = _Parser(text)
    numbers = [tag for tag in parsed.tags if tag.kind == "nonfraction"]
    contexts = _contexts(parsed.tags)
    if not numbers or not contexts:
        raise InputError("this page holds no inline-XBRL facts; use a filing's primary document")
    if not parsed.is_complete:
        raise InputError("the filing is cut short: it has no closing tag")
    cover = {
        tag.attributes["name"].removeprefix("dei:"): tag
        for tag in reversed(parsed.tags)
        if tag.kind == "nonnumeric" and tag.attributes.get("name", "").startswith("dei:")
    }
    cover_text = {name: tag.text for name, tag in cover.items()}
    period_end = _period_end(cover.get("DocumentType"), numbers, contexts)
    form = cover_text.get("DocumentType") or "filing"
    filed = origin.filed or signed_on(parsed.paragraphs, period_end)
    filed = filed or period_end + _FILING_DEADLINE
    year = _YEARS.get(cover_text.get("DocumentFiscalYearFocus", ""))
    filing = form, year, cover_text.get("DocumentFiscalPeriodFocus")

    units = {tag.attributes.get("id"): _unit(tag) for tag in parsed.tags if tag.kind == "unit"}
    facts, unreadable = {}, 0
    # A figure is often repeated in the prose, rounded. The most precise copy comes last.
    for tag in sorted(numbers, key=_precision):
        context = contexts.get(tag.attributes.get("contextref", ""))
        unit, value = units.get(tag.attributes.get("unitref")), _value(tag)
        if not context or not unit or value is None:
            unreadable += tag.attributes.get("xsi:nil") != "true"
        elif context.segment is not None:
            taxonomy, _, name = one_line(tag.attributes.get("name", "")).rpartition(":")
            key = concept_name(taxonomy, name), context.segment, unit, context.start, context.end
            facts[key] = Fact(*key, filed, origin.accession, value, *filing)
    passage = partial(Passage, form=form, period_end=period_end, filed=filed, url=origin.url)
    sections = passages_by_section(parsed.paragraphs)
    return FiledReport(
        cik=read_cik(cover_text.get("EntityCentralIndexKey")),
        name=cover_text.get("EntityRegistrantName", ""),
        facts=list(facts.values()),
        passages=[passage(section=section, text=prose) for section, prose in sections],
        unreadable=unreadable,
    )


def _contexts(tags: list[Tag]) -> dict[str, _Context]:
    contexts = {}
    for tag in (tag for tag in tags if tag.kind == "context"):
        try:
            texts = tag.texts_of("startdate", "enddate", "instant")
            days = [date.fromisoformat(text[:10]) for text in texts]
        except ValueError:
            continue
        members = [member.rpartition(":")[2] for member in tag.texts_of("explicitmember")]
        members = [member for member in members if member != _NO_NARROWER] or members
        is_too_narrow = len(members) > 1 or tag.texts_of("typedmember") or "" in members
        if days and all(day.year in PLAUSIBLE_YEARS for day in days):
            segment = None if is_too_narrow else "".join(members)
            contexts[tag.attributes.get("id", "")] = _Context(min(days), max(days), segment)
    return contexts


def _period_end(form: Tag | None, numbers: list[Tag], contexts: dict[str, _Context]) -> date:
    """The end of the period reported: from the cover page, or else the commonest context."""
    if form and (context := contexts.get(form.attributes.get("contextref", ""))):
        return context.end
    uses = Counter(tag.attributes.get("contextref") for tag in numbers)
    return contexts[max(contexts, key=lambda name: (uses[name], contexts[name].end))].end


def _unit(tag: Tag) -> str:
    return "/".join(measure.rpartition(":")[2] for measure in tag.texts_of("measure"))


def _precision(tag: Tag) -> float:
    decimals = tag.attributes.get("decimals", "")
    return int(decimals) if re.fullmatch(r"-?\d{1,2}", decimals) else math.inf


def _value(tag: Tag) -> float | None:
    style = tag.attributes.get("format", "").lower().replace("-", "")
    shown = tag.text.lower()
    if "zero" in style or "dash" in style:
        return 0
    if "numwords" in style:
        shown = str(_SPELLED.get(shown))
    elif "commadecimal" in style:
        shown = shown.replace(".", "").replace(",", ".")
    digits, scale = re.sub(r"[,\s']", "", shown), tag.attributes.get("scale") or "0"
    if not _DIGITS.fullmatch(digits) or not re.fullmatch(r"-?\d\d?", scale):
        return None
    value = float(Decimal(digits).scaleb(int(scale)))
    return -value if tag.attributes.get("sign") == "-" else value
