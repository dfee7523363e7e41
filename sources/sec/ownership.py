"""Who owns and trades a company's shares: Form 4, and Schedules 13D and 13G."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree.ElementTree import Element

from newsd.core.errors import FormatError
from newsd.core.money import format_money
from newsd.core.text import count_of, shorten
from newsd.sources.documents import parse_xml
from newsd.sources.sec.trade_prices import PricedRow, doubt_about, is_debt, names_receipts
from newsd.sources.text import plain_text

_MARKET_TRADES = ("P", "S")
_VERBS = {
    "P": "bought",
    "S": "sold",
    "A": "was awarded",
    "F": "had tax withheld in",
    "D": "returned to the company",
    "U": "tendered",
}
_EXERCISES = ("M", "X", "O", "C")
_PLAN_IN_FOOTNOTE = re.compile(r"10b5-?1", re.IGNORECASE)
_NO_PLAN = re.compile(r"\bnot\b[^.]{0,60}10b5", re.IGNORECASE)
# As 13D and 13G each name them.
_PERCENT_HELD = ("percentOfClass", "classPercent")
_SHARES_HELD = ("aggregateAmountOwned", "reportingPersonBeneficiallyOwnedAggregateNumberOfShares")
_LARGEST_FIGURE = 1e15
_NAME_CHARS, _PURPOSE_CHARS, _NOTES_CHARS = 80, 1500, 10_000
_PRICED_BY = ("securityTitle", "transactionCoding", "transactionShares", "transactionPricePerShare")


@dataclass(frozen=True)
class OwnershipSummary:
    """An ownership filing as a title, a summary and figures."""

    title: str
    summary: str
    figures: dict[str, float] = field(default_factory=dict)


class _Holder(NamedTuple):
    name: str
    percent: float
    shares: float | None


@dataclass
class _Trade:
    """All the rows of one kind: a single sale is often split over many prices."""

    code: str = ""
    acquired: bool = False
    unit: str = "shares"
    shares: float = 0
    priced_shares: float = 0
    value_usd: float = 0
    doubt: str | None = None
    """Why no price or total is given."""
    held_after: float | None = None
    days: set[str] = field(default_factory=set)

    @property
    def is_on_market(self) -> bool:
        return self.code in _MARKET_TRADES

    @property
    def price_usd(self) -> float:
        return self.value_usd / self.priced_shares if self.priced_shares and not self.doubt else 0

    def in_words(self) -> str:
        text = f"{self._verb()} {_quantity(self.shares)} {self.unit}"
        if self.price_usd:
            text += f" at {format_money(self.price_usd)}"
        if self.is_on_market and self.price_usd:
            known_in_part = "at least " if self.priced_shares < self.shares else ""
            text += f" ({known_in_part}{_in_round_figures(self.value_usd)})"
        return text

    def _verb(self) -> str:
        if self.code == "G":
            return "was given" if self.acquired else "gave away"
        if self.code in _EXERCISES:
            got_shares = self.unit == "shares" and self.acquired
            return "received on exercise" if got_shares else "exercised"
        return _VERBS.get(self.code, "acquired" if self.acquired else "disposed of")


def insider_summary(xml: bytes, company: str) -> OwnershipSummary:
    form = parse_xml(xml, "ownershipDocument")
    owners = form.findall(".//{*}reportingOwner")
    if not owners:
        raise FormatError("the Form 4 names no insider")
    names = [_name(owner, "rptOwnerName") for owner in owners]
    who = f"{company} {_role(owners[0])} {_and_others(names)}"
    trades = sorted(
        _trades(form),
        key=lambda t: (t.is_on_market, t.unit == "shares", t.price_usd * t.priced_shares, t.shares),
        reverse=True,
    )
    if not trades:
        return OwnershipSummary(f"{who} reports holdings", "The form lists no transaction.")
    main = trades[0]
    days = sorted(filter(None, main.days))
    when = f" on {days[0]}" if len(days) == 1 else f" from {days[0]} to {days[-1]}" if days else ""
    sentences = [f"{_and_others(names)} {main.in_words()}{when}."]
    if main.doubt and main.is_on_market:
        sentences.append(f"No total is given, as {main.doubt}.")
    if main.held_after is not None:
        sentences.append(f"That holding then stood at {_quantity(main.held_after)} {main.unit}.")
    sentences += [f"Also {trade.in_words()}." for trade in trades[1:]]
    title = f"{who} {main.in_words()}"
    if not main.is_on_market:
        return OwnershipSummary(title, " ".join([*sentences, "No market trade is reported."]))
    planned = _is_planned(form)
    sentences.append(f"The form {'cites a' if planned else 'cites no'} Rule 10b5-1 trading plan.")
    figures = {"shares": main.shares, "planned": float(planned)}
    if main.price_usd:
        figures |= {"price_usd": round(main.price_usd, 8), "value_usd": round(main.value_usd, 2)}
    title += ", planned in advance" if planned else ""
    return OwnershipSummary(title, " ".join(sentences), figures)


def holder_summary(xml: bytes, company: str) -> OwnershipSummary:
    schedule = parse_xml(xml, "edgarSubmission")
    holders = [
        _Holder(_name(person, "reportingPersonName"), percent, _number(person, *_SHARES_HELD))
        for person in schedule.findall(".//{*}reportingPersonName/..")
        if (percent := _number(person, *_PERCENT_HELD)) is not None
    ]
    if not holders:
        raise FormatError("the schedule states no stake")
    # A fund, its manager and its founder each report the same shares, so stakes are never added.
    _, percent, shares = max(holders, key=lambda each: each.percent)
    holder = _and_others([each.name for each in holders])
    verb = "reports" if len(holders) == 1 else "report"
    stake = f"a stake of {percent:g}%" if percent else "no remaining stake"
    sentences = [
        f"{name} holds {own:g}%" + (f" ({_quantity(count)} shares)." if count else ".")
        for name, own, count in holders
    ]
    if len(sentences) > 1:
        sentences.append("These may be the same shares.")
    if purpose := _text(schedule, "transactionPurpose"):
        sentences.append(f"Purpose: {shorten(purpose, _PURPOSE_CHARS)}")
    figures = {"stake_percent": percent} | ({"shares": shares} if shares else {})
    return OwnershipSummary(f"{holder} {verb} {stake} in {company}", " ".join(sentences), figures)


def _trades(form: Element) -> list[_Trade]:
    trades: defaultdict[tuple[object, ...], _Trade] = defaultdict(_Trade)
    notes = _Footnotes(form)
    for table, usual_unit in (("nonDerivative", "shares"), ("derivative", "options or units")):
        for row in form.iterfind(f".//{{*}}{table}Transaction"):
            code, security = _text(row, "transactionCode").upper(), _name(row, "securityTitle")
            acquired = _text(row, "transactionAcquiredDisposedCode") == "A"
            count = _number(row, "transactionShares")
            if not (shares := count or _number(row, "transactionTotalValue")):
                continue
            is_principal = not count or is_debt(security)
            unit = f"in {security or 'securities'}" if is_principal else usual_unit
            # Berkshire's classes trade a thousandfold apart; one average would describe neither.
            trade = trades[code, acquired, unit.casefold(), security.casefold()]
            trade.code, trade.acquired, trade.unit = code, acquired, unit
            trade.shares += shares
            if count and (price := _number(row, "transactionPricePerShare")):
                trade.priced_shares += shares
                trade.value_usd += shares * price
                priced = PricedRow(security, shares, price, notes.on(row), notes.name_receipts)
                trade.doubt = trade.doubt or doubt_about(priced)
            trade.held_after = _number(row, "sharesOwnedFollowingTransaction")
            trade.days.add(_text(row, "transactionDate")[:10])
    return list(trades.values())


class _Footnotes:
    def __init__(self, form: Element) -> None:
        self._by_id = {
            note.get("id"): plain_text("".join(note.itertext()))[:_NOTES_CHARS]
            for note in form.iterfind(".//{*}footnote")
        }
        cited = {mark.get("id") for mark in form.iterfind(".//{*}footnoteId")}
        uncited = (text for id_, text in self._by_id.items() if id_ not in cited)
        self._general = " ".join([_text(form, "remarks"), *uncited])[:_NOTES_CHARS]
        self.name_receipts = any(map(names_receipts, [self._general, *self._by_id.values()]))

    def on(self, row: Element) -> str:
        """Those on the row's security, count and price, and those on the form as a whole."""
        marks = (
            mark for tag in _PRICED_BY for mark in row.iterfind(f".//{{*}}{tag}//{{*}}footnoteId")
        )
        own = (self._by_id.get(id_, "") for id_ in dict.fromkeys(mark.get("id") for mark in marks))
        return " ".join([*own, self._general])[:_NOTES_CHARS]


def _is_planned(form: Element) -> bool:
    """Whether the trade was under a 10b5-1 plan, by the check box (since 2023) or a footnote."""
    footnotes = [note.text or "" for note in form.iterfind(".//{*}footnote")]
    return _is_set(form, "aff10b5One") or any(
        _PLAN_IN_FOOTNOTE.search(note) and not _NO_PLAN.search(note) for note in footnotes
    )


def _role(owner: Element) -> str:
    title = _name(owner, "officerTitle")
    if title and "remarks" not in title.lower():
        return title
    flags = {"isOfficer": "officer", "isDirector": "director", "isTenPercentOwner": "10% owner"}
    return next((role for flag, role in flags.items() if _is_set(owner, flag)), "insider")


def _and_others(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"{names[0]} and {count_of(len(names) - 1, 'other')}"


def _text(parent: Element, tag: str) -> str:
    found = parent.find(f".//{{*}}{tag}")
    return "" if found is None else plain_text("".join(found.itertext()))


def _name(parent: Element, tag: str) -> str:
    return shorten(_text(parent, tag), _NAME_CHARS)


def _is_set(parent: Element, tag: str) -> bool:
    return _text(parent, tag).lower() in ("1", "true")


def _number(parent: Element, *tags: str) -> float | None:
    text = "".join(_text(parent, tag) for tag in tags)
    try:
        number = float(text.replace(",", "").strip("$%"))
    except ValueError:
        return None
    return number if 0 <= number < _LARGEST_FIGURE else None


def _quantity(shares: float) -> str:
    return f"{shares:,.2f}".removesuffix(".00")


def _in_round_figures(amount: float) -> str:
    for word, size in (("billion", 1e9), ("million", 1e6)):
        if amount >= size:
            return f"${amount / size:,.1f} {word}"
    return format_money(round(amount) or amount, zero_cents=False)
