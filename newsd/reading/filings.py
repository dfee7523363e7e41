"""What an SEC filing says happened, by exact rules: from its form, its items and their text."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from newsd.core.item import Item
from newsd.core.reading import EventKind, Figure, Reading, Stage
from newsd.reading.figures import figures_in
from newsd.reading.known_event import KnownEvent
from newsd.reading.mergers import BUYS_OR_SELLS, SELLS, deal_in
from newsd.reading.officers import CEO, officer_changes
from newsd.reading.parties import name_words
from newsd.reading.periods import period_in
from newsd.reading.statements import AGREED_BID
from newsd.reading.summaries import is_background
from newsd.text.figures import PERCENT
from newsd.text.normalize import normalize
from newsd.text.sentences import split_sentences
from newsd.watchlist.companies import known_company

_RESULTS = KnownEvent("Reports results", EventKind.RESULTS, 0.68)
_UNNAMED = KnownEvent(None, EventKind.OTHER, 0.28)
_8K_ITEMS = {
    "1.01": KnownEvent("Signs a material agreement", EventKind.CONTRACT, 0.38),
    "1.02": KnownEvent("Ends a material agreement", EventKind.CONTRACT, 0.46),
    "1.03": KnownEvent("Enters bankruptcy or receivership", EventKind.CAPITAL, 0.95),
    "1.04": KnownEvent("Receives a mine safety order", EventKind.REGULATORY, 0.30),
    "1.05": KnownEvent("Reports a material cyber incident", EventKind.INCIDENT, 0.78),
    "2.01": KnownEvent("Completes an acquisition or a disposal", EventKind.DEAL, 0.44),
    "2.02": _RESULTS,
    "2.03": KnownEvent("Takes on new debt", EventKind.CAPITAL, 0.28),
    "2.04": KnownEvent("Debt falls due early", EventKind.CAPITAL, 0.66),
    "2.05": KnownEvent("Announces a restructuring", EventKind.RESTRUCTURING, 0.48),
    "2.06": KnownEvent("Writes down assets", EventKind.RESTRUCTURING, 0.56),
    "3.01": KnownEvent("Gives notice about its listing", EventKind.REGULATORY, 0.76),
    "3.02": KnownEvent("Sells unregistered shares", EventKind.CAPITAL, 0.38),
    "3.03": KnownEvent("Changes its holders' rights", EventKind.CAPITAL, 0.36),
    "4.01": KnownEvent("Changes its auditor", EventKind.LEGAL, 0.52),
    "4.02": KnownEvent("Says earlier accounts cannot be relied on", EventKind.LEGAL, 0.88),
    "5.01": KnownEvent("Control of the company changes", EventKind.DEAL, 0.86),
    "5.02": KnownEvent(
        "Reports on its officers, directors or their pay", EventKind.MANAGEMENT, 0.38
    ),
    "5.03": KnownEvent("Changes its charter, bylaws or fiscal year", EventKind.OTHER, 0.16),
    "5.04": KnownEvent("Suspends trading in a benefit plan", EventKind.OTHER, 0.12),
    "5.05": KnownEvent("Changes or waives its code of ethics", EventKind.OTHER, 0.18),
    "5.06": KnownEvent("Is no longer a shell company", EventKind.DEAL, 0.42),
    "5.07": KnownEvent("Reports a shareholder vote", EventKind.OTHER, 0.14),
    "5.08": KnownEvent("Sets a date for director nominations", EventKind.OTHER, 0.14),
    "7.01": KnownEvent(None, EventKind.OTHER, 0.26),
    "8.01": _UNNAMED,
}
_REPORTS = r"8-K.*|6-K"
# The first that fits the whole form name, without any "/A", wins.
_FORMS = {
    _REPORTS: KnownEvent(None, EventKind.OTHER, 0.24),
    # These follow the results by days or weeks, and must not be told as results again.
    r"10-K.*|20-F|40-F": KnownEvent("Files its annual report", EventKind.OTHER, 0.38),
    r"10-Q.*": KnownEvent("Files its quarterly report", EventKind.OTHER, 0.36),
    r"NT (10-[KQ]|20-F)": KnownEvent("Says its accounts will be late", EventKind.LEGAL, 0.64),
    r"(SC|SCHEDULE) 13D": KnownEvent("An active holder reports a stake", EventKind.ACTIVIST, 0.68),
    r"(SC|SCHEDULE) 13G": KnownEvent("A passive holder reports a stake", EventKind.CAPITAL, 0.22),
    r"(SC|SCHEDULE) (TO-T|14D-?9|13E-?3)": KnownEvent(
        "Papers are filed on an offer for the company", EventKind.DEAL, 0.74
    ),
    r"(SC|SCHEDULE) TO-[IC]": KnownEvent("Gives notice of a tender offer", EventKind.CAPITAL, 0.40),
    r"(DEF|PRE)M14[AC]|[SF]-4|425": KnownEvent("Merger papers are filed", EventKind.DEAL, 0.40),
    r"(DEF|PRE)[CN]14A|DFAN14A": KnownEvent(
        "Proxy contest papers are filed", EventKind.ACTIVIST, 0.48
    ),
    r"[SF]-[13](ASR)?|424B[1457]": KnownEvent("Files to offer securities", EventKind.CAPITAL, 0.37),
    r"424B.*|FWP": KnownEvent("Files the terms of an offering", EventKind.CAPITAL, 0.14),
    r"25(-NSE)?|15-.*": KnownEvent("A security leaves its listing", EventKind.CAPITAL, 0.42),
    r"[345]|144": KnownEvent("An insider reports holdings or a trade", EventKind.INSIDER, 0.15),
}
_OTHER_FORM = KnownEvent("Makes a routine filing", EventKind.OTHER, 0.12)
_AMENDMENT_SHARE, _AMENDMENT_CAP = 0.8, 0.45
GRAVE_8K_ITEMS = {
    "1.03": "bankruptcy or receivership",
    "1.05": "a material cybersecurity incident",
    "3.01": "a notice of delisting",
    "4.02": "earlier accounts cannot be relied on",
    "5.01": "a change of control",
}
"""These always alert, even in an amendment."""

_ABANDONED = KnownEvent("Deal abandoned", EventKind.DEAL, 0.84, stage=Stage.UNDONE)
_MERGER = r"(?:merger agreement|agreement and plan of merger)"
_LOAN = r"\b(?:credit|loan) (?:and \w+ )?(?:agreement|facility)|\bindenture\b"
_SIGNED = r"\b(?:entered into|executed|issued|closed)\b(?:(?! with ).){0,150}"
_AMENDED = r"\bamend(?:ment|ed(?! and restated))\b.{0,100}"
# What an item's text may show it to be. The first sentence that fits decides, by the first row.
_WORDINGS = {
    "1.01": {
        rf"{_AMENDED}(?:{_LOAN})": KnownEvent("Amends a loan agreement", EventKind.CAPITAL, 0.26),
        rf"{_AMENDED}{_MERGER}": KnownEvent("Amends a merger agreement", EventKind.DEAL, 0.50),
        rf"{_SIGNED}(?:{_LOAN}|senior notes)": KnownEvent(
            "Arranges financing", EventKind.CAPITAL, 0.26
        ),
        r"(?:underwriting|securities purchase|equity distribution) agreement": KnownEvent(
            "Agrees to sell securities", EventKind.CAPITAL, 0.42
        ),
        r"cooperation agreement.*\b(?:appoint|nominat|standstill)": KnownEvent(
            "Agrees with a shareholder on its board", EventKind.ACTIVIST, 0.62
        ),
    },
    "1.02": {
        rf"terminat\w+ (?:of )?(?:[\w']+ ){{0,3}}{_MERGER}"
        rf"|{_MERGER}[^.;]{{0,150}}\b(?:was|has been|is) (?:\w+ )?terminated"
        rf"|termination (?:and \w+ )?agreement.*{_MERGER}": _ABANDONED,
        _LOAN: KnownEvent("Ends a loan agreement", EventKind.CAPITAL, 0.22),
    },
    "1.03": {
        r"\bemerged from\b": KnownEvent("Leaves bankruptcy", EventKind.CAPITAL, 0.76),
        r"(?:order.{0,60} confirming|confirmed) .{0,80}\bplan\b": KnownEvent(
            "Court confirms its bankruptcy plan", EventKind.CAPITAL, 0.76
        ),
        r"\bvoluntary (?:petition|case|proceeding)": KnownEvent(
            "Files for bankruptcy", EventKind.CAPITAL, 0.95
        ),
    },
    "3.01": {
        r"\bregained compliance": KnownEvent(
            "Meets a listing rule again", EventKind.REGULATORY, 0.30
        ),
        r"not in compliance|no longer (?:meets|complies)|deficiency|minimum bid": KnownEvent(
            "Is warned that it breaks a listing rule", EventKind.REGULATORY, 0.76
        ),
        r"transfer (?:the|its) (?:\w+ )?listing": KnownEvent(
            "Moves its listing", EventKind.REGULATORY, 0.30
        ),
    },
    "5.02": {
        r"\b(?:approved|adopted|granted|amended)\b.*(?:compensation|salary|bonus|incentive"
        r"|severance|award|employment agreement)": KnownEvent(
            "Sets executive pay", EventKind.MANAGEMENT, 0.16
        ),
        r"\b(?:resign(?:ed|ation)|appointed|elected|not (?:to )?stand for"
        r"|(?:will|(?:decision|intention) to) (?:resign|retire|step down|leave))\b": KnownEvent(
            "Changes a director or an officer", EventKind.MANAGEMENT, 0.30
        ),
    },
}
_FORM_NOTE = re.compile(r" \((?:8-K|6-K)[^()]*\)$| files (?:8-K|6-K).*")
_NAME_IN_TITLE = re.compile(r".{1,60}?(?=:| [a-z]| To | (?:Announce|Report|Name|Appoint|Enter)s)")
_NAME_IN_TEXT = re.compile(
    r"((?:[A-Z][\w&.'-]{0,30},? ){1,6})(?:an? [\w ]{1,40})?\((?:the )?\"Company"
)
_MONTH = "january|february|march|april|may|june|july|august|september|october|november|december"
_OPERATING = re.compile(
    r"\b(?:deliver(?:ies|y)|production|traffic|assets under management|(?:comparable|holiday) sales"
    rf"|catastrophe loss|monthly|(?:{_MONTH})(?: \d{{4}})? (?:sales|results|revenue))"
)
_RESULTS_HEADLINE = re.compile(
    r"\b(?:quarter|year|half|q[1-4]|20\d\d|financial|interim|annual)(?: and operating)? "
    r"(?:results|earnings)\b|\breports\b.{0,60}\b(?:eps|net income|earnings|per share)\b"
)
_NOT_YET = re.compile(
    r"\b(?:to (?:report|announce|release|host)|(?:date|timing) (?:of|for)|schedules)\b"
    r"|(?:release|earnings|results|call) date"
)
_PRELIMINARY = re.compile(r"\bpreliminary\b|\bpre-?announce|\bexpects to report\b")
_BOOKKEEPING = re.compile(r"\brecast\b|\bipr&d\b|in-process research")
_FORECAST_ONLY = re.compile(r"\b(?:guidance|outlook)\b")
_MAX_TEXT_CHARS, _MAX_SENTENCE_CHARS = 12_000, 1_200


def read_filing(item: Item) -> Reading | None:
    """The weightiest thing that a filing says. None if the item is not a filing.

    It is not certain, and has no `event`, if only the prose can say what happened, as under 8.01.
    """
    if not item.facts.form:
        return None
    form = item.facts.form.upper()
    base = form.removesuffix("/A")
    if re.fullmatch(_REPORTS, base):
        event, period, figures = _report(item)
    else:
        event, period, figures = _other_form(base, item), None, _stake(item.facts.figures)
    if base != form and GRAVE_8K_ITEMS.keys().isdisjoint(item.facts.form_items):
        weight = min(event.weight * _AMENDMENT_SHARE, _AMENDMENT_CAP)
        event = event._replace(words=event.words and f"{event.words} (amended)", weight=weight)
    ticker = item.tickers[0] if item.tickers else None
    particulars = {"ticker": ticker, "period": period, "figures": figures}
    return event.reading().model_copy(update=particulars)


class _Report(NamedTuple):
    """An 8-K's or a 6-K's words, normalised, without the captions that the SEC gives its items."""

    headline: str
    sentences: list[str]
    filer: frozenset[str]

    @property
    def text(self) -> str:
        return "\n".join((self.headline, *self.sentences))


def _report(item: Item) -> tuple[KnownEvent, str | None, tuple[Figure, ...]]:
    headline = _FORM_NOTE.sub("", normalize(item.title))
    summary = normalize(item.summary[:_MAX_TEXT_CHARS])
    sentences = [each for each in split_sentences(summary) if not is_background(each)]
    report = _Report(headline, sentences, _filer(item, headline, summary))
    numbers = [number for number in item.facts.form_items if number in _8K_ITEMS]
    events = [_item_event(number, report) for number in numbers]
    # A 6-K has no items, and some companies furnish their results under another.
    lower = headline.lower()
    if "2.02" not in numbers and _RESULTS_HEADLINE.search(lower) and not _NOT_YET.search(lower):
        events.append(_results(report))
    event = max(events, key=lambda each: each.weight, default=_FORMS[_REPORTS])
    period = None
    if event.kind is EventKind.RESULTS:
        period = period_in(headline) or period_in(" ".join(sentences[:4]))
    return event, period, figures_in(report.text, event.kind) if event.words else ()


def _filer(item: Item, headline: str, summary: str) -> frozenset[str]:
    """The words of the filer's name, from wherever it is given."""
    known = known_company(item.tickers[0]) if item.tickers else None
    # Only the first name defined is the filer's. A buyer may call its target "the Company".
    in_text = _NAME_IN_TEXT.search(summary[:600].partition('")')[0])
    in_title = _NAME_IN_TITLE.match(normalize(item.title))
    names = [known.name if known else "", in_text[1] if in_text else ""]
    return frozenset(name_words(" ".join(names))) or frozenset(
        name_words(in_title[0] if in_title else headline)
    )


def _item_event(number: str, report: _Report) -> KnownEvent:
    if number == "2.02":
        return _results(report)
    if number == "5.02" and (change := _officer_change(report)):
        return change
    if number == "1.01" and (deal := deal_in(report.headline, report.sentences, report.filer)):
        weight = {AGREED_BID: 0.92, SELLS: 0.56, BUYS_OR_SELLS: 0.56}.get(deal.event, 0.64)
        return KnownEvent(deal.event, EventKind.DEAL, weight, deal.other_party)
    fitting = (
        event
        for sentence in report.sentences[:8]
        for wording, event in _WORDINGS.get(number, {}).items()
        if re.search(wording, sentence[:_MAX_SENTENCE_CHARS].lower())
    )
    return next(fitting, _8K_ITEMS[number])


def _results(report: _Report) -> KnownEvent:
    """Item 2.02 also covers what comes ahead of the results, which must not pass for them."""
    headline = report.headline.lower()
    results, operating = _RESULTS_HEADLINE.search(headline), _OPERATING.search(headline)
    if operating and not (results and results.start() < operating.start()):
        return KnownEvent("Reports operating figures", EventKind.OTHER, 0.45)
    opening = headline if results else " ".join([headline, *report.sentences[:2]]).lower()
    if _BOOKKEEPING.search(opening) and not period_in(headline):
        return _UNNAMED
    if _PRELIMINARY.search(opening):
        return KnownEvent("Gives preliminary results", EventKind.GUIDANCE, 0.62)
    if not results and _FORECAST_ONLY.search(headline) and not period_in(headline):
        figures = figures_in(report.text, EventKind.RESULTS)
        if all(figure.is_forecast for figure in figures):
            return KnownEvent("Updates its forecast", EventKind.GUIDANCE, 0.58)
    if (not_yet := _NOT_YET.search(headline)) and (
        not results or not_yet.start() < results.end() + 2
    ):
        return _UNNAMED
    return _RESULTS


def _officer_change(report: _Report) -> KnownEvent | None:
    changes = officer_changes(report.sentences, report.filer) or officer_changes(
        [report.headline], report.filer
    )
    if not changes:
        return None
    first = changes[0]
    people = (name for change in changes if change.post == first.post for name in change.surnames)
    weight = (0.72 if first.post == CEO else 0.62) + (0.06 if first.leaves else 0)
    details = (first.post, *dict.fromkeys(people))
    return KnownEvent(first.event, EventKind.MANAGEMENT, round(weight, 2), details)


def _other_form(base: str, item: Item) -> KnownEvent:
    fitting = (event for forms, event in _FORMS.items() if re.fullmatch(forms, base))
    event = next(fitting, _OTHER_FORM)
    if event.kind is EventKind.INSIDER and item.facts.figures.get("value_usd"):
        return _insider_trade(item.facts.figures, item.title.lower())
    return event


def _stake(figures: Mapping[str, float]) -> tuple[Figure, ...]:
    percent = figures.get("stake_percent")
    return () if percent is None else (Figure(name="stake", value=percent, unit=PERCENT),)


def _insider_trade(figures: Mapping[str, float], title: str) -> KnownEvent:
    """Insiders sell for many reasons and buy for one, so a purchase counts for more."""
    value_usd = abs(figures["value_usd"])
    if figures.get("planned", "planned" in title or "10b5" in title):
        words, weight = "An insider makes a planned trade", 0.28 if value_usd >= 1e8 else 0.14
    elif re.search(r"\b(?:bought|buys|purchase[sd]?)\b", title):
        words = "An insider buys shares"
        weight = 0.56 if value_usd >= 1e6 else 0.40 if value_usd >= 1e5 else 0.24
    else:
        words = "An insider sells shares"
        weight = 0.50 if value_usd >= 1e8 else 0.36 if value_usd >= 1e7 else 0.18
    return KnownEvent(words, EventKind.INSIDER, weight)
