"""A filing as news that a person can read: first from the list alone, then with its text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from newsd.core.entry import Entry
from newsd.core.files import MEGABYTE
from newsd.core.item import Facts
from newsd.core.text import shorten
from newsd.sources.sec.latest import ListedFiling
from newsd.sources.sec.ownership import holder_summary, insider_summary
from newsd.sources.sec.submission import (
    EXHIBITS_ITEM,
    ITEM_NAMES,
    OFFICERS_ITEM,
    Submission,
    read_report,
    read_submission,
    what_is_offered,
)
from newsd.sources.text import MAX_SUMMARY_CHARS, MAX_TITLE_CHARS
from newsd.watchlist.companies import known_company
from newsd.watchlist.legal_names import display_name

ROUTINE_NOTES = "a bank's routine sale of notes"
PAPERWORK = "routine paperwork"

_REPORT = r"8-K.*|6-K"
_INSIDER = r"[45]"
_STAKE = r"(SCHEDULE|SC) 13[DG]"
_OFFERING = r"424B\d|FWP|[SF]-[13](ASR)?"
# Banks file hundreds of these a day. From anyone else, one is a bond or share sale.
_NOTES = r"424B[28]|FWP"
_PAPERWORK = r"N-.*|NPORT.*|497.*|485.*|ABS-.*|10-D|CERT|EFFECT"
# The first that fits the whole form name, without any "/A", wins.
_HEADLINES = {
    r"10-KT?|20-F|40-F": "{company} files its annual report",
    r"10-QT?": "{company} files its quarterly report",
    r"NT (10-[KQ]|20-F)": "{company} says its accounts will be late",
    r"6-K": "{company} files a current report",
    r"3": "{party} becomes an insider of {company}",
    _INSIDER: "{party} reports an insider transaction in {company}",
    r"144": "{party} gives notice of a sale of {company} shares",
    _STAKE: "{party} reports a stake in {company}",
    r"[SF]-[13](ASR)?": "{company} registers securities for an offering",
    _OFFERING: "{company} files a prospectus for an offering",
    r"S-8": "{company} registers shares for employee plans",
    r"[SF]-4|425|(DEF|PRE)M14[AC]": "Merger papers are filed for {company}",
    r"SC TO-T": "{party} makes a tender offer for {company}",
    r"SC TO-I": "{company} makes a tender offer for its own securities",
    r"SC 14D9": "{company} responds to a tender offer",
    r"SC 13E3": "Papers are filed to take {company} private",
    r"(DEF|PRE) 14A|DEFA14A": "{company} files proxy materials",
    r"25(-NSE)?": "A security of {company} leaves its listing",
}
_BANK_NAME = re.compile(r"ban[ck]|financ|funding|capital|securities|markets|holdings? plc", re.I)
_BANK_CODES = range(6000, 6300)
# A merger agreement of several megabytes can come before the press release.
_BYTES_TO_READ = {
    _REPORT: 8 * MEGABYTE,
    _INSIDER: MEGABYTE,
    _STAKE: MEGABYTE,
    _OFFERING: MEGABYTE // 2,
}


def from_list(filing: ListedFiling, tickers: Sequence[str], party: str | None = None) -> Entry:
    """An entry from the list alone. `party` is the insider or holder, if on the same page."""
    return Entry(
        title=shorten(_listed_title(filing, party), MAX_TITLE_CHARS),
        summary=_listed_summary(filing),
        url=filing.line.url,
        published_at=filing.line.published_at,
        publisher="SEC EDGAR",
        key=filing.key,
        tickers=tuple(tickers),
        match_text=False,
        ignored=_why_not_news(filing, tickers),
        facts=Facts(form=filing.form, form_items=tuple(filing.items)),
    )


def bytes_to_read(filing: ListedFiling, entry: Entry) -> int:
    """How much of the submission may hold news that the list lacks; 0 if none."""
    if entry.ignored or not filing.submission_path:
        return 0
    return next((size for forms, size in _BYTES_TO_READ.items() if _is(filing, forms)), 0)


def with_document(filing: ListedFiling, entry: Entry, body: bytes) -> Entry:
    submission = read_submission(body)
    if _is(filing, _REPORT):
        told = _with_report(filing, entry, submission)
    elif _is(filing, _OFFERING):
        is_routine = _is(filing, _NOTES) and submission.industry_code in _BANK_CODES
        summary = what_is_offered(submission) or entry.summary
        told = replace(entry, summary=summary, ignored=ROUTINE_NOTES if is_routine else None)
    else:
        tell = insider_summary if _is(filing, _INSIDER) else holder_summary
        account = tell(submission.main.xml(), display_name(filing.name))
        told = replace(
            entry,
            title=f"{account.title} ({_label(filing)})",
            summary=account.summary,
            facts=Facts(form=filing.form, figures=account.figures),
        )
    title, summary = shorten(told.title, MAX_TITLE_CHARS), shorten(told.summary, MAX_SUMMARY_CHARS)
    return replace(told, title=title, summary=summary)


def _with_report(filing: ListedFiling, entry: Entry, submission: Submission) -> Entry:
    company = display_name(filing.name)
    report = read_report(submission, company)
    if not filing.items:
        filing = replace(filing, items=dict.fromkeys(report.items, ""))
    title = _listed_title(filing, None)
    if report.headline:
        is_named = company.partition(" ")[0].casefold() in report.headline.casefold()
        headline = report.headline if is_named else f"{company}: {report.headline}"
        told = {OFFICERS_ITEM: report.officer_change.lower()} if report.officer_change else {}
        title = f"{headline} ({filing.form}{_topics(filing, told)})"
    elif report.officer_change:
        topics = _topics(filing, {OFFICERS_ITEM: ""})
        title = f"{company}: {report.officer_change} ({filing.form}{topics})"
    return replace(
        entry,
        title=title,
        summary=f"{_listed_summary(filing)} {report.text}".strip(),
        facts=Facts(form=filing.form, form_items=tuple(filing.items)),
    )


def _listed_title(filing: ListedFiling, party: str | None) -> str:
    company = display_name(filing.name)
    for forms, headline in _HEADLINES.items():
        if _is(filing, forms):
            words = headline.format(company=company, party=party or "A filer")
            return f"{words} ({_label(filing)})"
    return f"{company} files {_label(filing)}{_topics(filing, {})}"


def _listed_summary(filing: ListedFiling) -> str:
    items = (
        f"Item {number}: {(caption or ITEM_NAMES.get(number, 'exhibits')).rstrip('.')}."
        for number, caption in filing.items.items()
    )
    return " ".join(items) or f"{_label(filing)} for {filing.name}, accepted by the SEC."


def _topics(filing: ListedFiling, told: Mapping[str, str]) -> str:
    """The filing's items in words. `told` has better words for some, or "" to leave one out."""
    names = {**ITEM_NAMES, EXHIBITS_ITEM: "", **told}
    topics = [name for item in filing.items if (name := names.get(item, f"item {item}"))]
    return f": {'; '.join(topics)}" if topics else ""


def _label(filing: ListedFiling) -> str:
    form = re.sub(r"^(SCHEDULE|SC) (?=13[DG])", "Schedule ", filing.form)
    return f"Form {form}" if len(filing.base_form) == 1 or filing.base_form.isdigit() else form


def _why_not_news(filing: ListedFiling, tickers: Sequence[str]) -> str | None:
    if _is(filing, _NOTES):
        industries = [company.industry for company in map(known_company, tickers) if company]
        is_bank = _BANK_NAME.search(filing.name) or "banks" in industries
        return ROUTINE_NOTES if is_bank else None
    return PAPERWORK if _is(filing, _PAPERWORK) else None


def _is(filing: ListedFiling, forms: str) -> bool:
    return re.fullmatch(forms, filing.base_form) is not None
