"""The only code that changes what is remembered. Each call runs inside its caller's transaction."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from pydantic import ValidationError
from sqlalchemy import Connection

from newsd.core.errors import InputError
from newsd.core.text import one_line, shorten
from newsd.research.views.investor import ASSUMPTIONS, Investor
from newsd.research.views.portfolio import with_quotes
from newsd.research.views.sectors import CASH, sector_named
from newsd.research.views.trades import Trade, after_trade
from newsd.store import views as stored
from newsd.store.views import View, ViewFields, ViewKind
from newsd.watchlist.symbols import normalise_symbol

_FIELDS = {
    ViewKind.HOLDING: "ticker sector shares price amount currency",
    ViewKind.GOAL: "ticker sector name stance percent amount currency year",
    ViewKind.RISK: "stance percent",
    ViewKind.THESIS: "ticker sector stance",
    ViewKind.ASSUMPTION: "name percent amount",
}
_FIGURES = ("percent", "amount", "year")
_STANCES = {
    ViewKind.GOAL: ("reduce", "increase"),
    ViewKind.RISK: ("conservative", "moderate", "aggressive"),
    ViewKind.THESIS: ("bullish", "bearish"),
}


@dataclass(frozen=True)
class Retraction:
    """A request to delete the views that match it."""

    kind: ViewKind | None
    subject: str | None = None
    stance: str | None = None
    name: str | None = None

    def fits(self, view: View) -> bool:
        wanted = (self.kind, self.subject, self.stance, self.name)
        found = (view.kind, view.subject, view.stance, view.name)
        if self.kind is None and view.kind is ViewKind.HOLDING:
            return False
        return all(want in (None, have) for want, have in zip(wanted, found, strict=True))


Change = View | Trade | Retraction


class MemoryUpdate(NamedTuple):
    saved: list[View]
    dropped: list[View]


def remember(connection: Connection, changes: Sequence[Change], now: datetime) -> MemoryUpdate:
    update = MemoryUpdate([], [])
    for change in changes:
        if isinstance(change, Retraction):
            for view in filter(change.fits, stored.every(connection)):
                stored.remove(connection, view)
                update.dropped.append(view)
        elif isinstance(change, Trade):
            _record_trade(connection, change, now, update)
        else:
            update.saved.append(add(connection, change, now))
    return update


def add(connection: Connection, view: View, now: datetime) -> View:
    """Save a view. It replaces, and keeps the id of, one that it contradicts or repeats."""
    view = _checked(view)
    replaced = [old for old in stored.every(connection) if _replaces(view, old)]
    for old in replaced[1:]:
        stored.remove(connection, old)
    if replaced and view.kind is ViewKind.GOAL and not view.subject:
        kept = {key: getattr(view, key) or getattr(replaced[0], key) for key in ("amount", "year")}
        view = view.model_copy(update=kept)
    view_id = replaced[0].id if replaced else ""
    return stored.save(connection, view.model_copy(update={"id": view_id}), now)


def edit(connection: Connection, view_id: str, changes: dict[str, Any], now: datetime) -> View:
    """Change some fields of a view. A value of None clears its field."""
    old = find(connection, view_id)
    if unknown := changes.keys() - ViewFields.model_fields.keys():
        raise InputError(f"a view has no field {shorten(min(unknown), 40)!r} to change")
    if changes.get("ticker") or changes.get("sector"):
        changes = {"ticker": None, "sector": None} | changes
    if old.kind is ViewKind.HOLDING and (changes.get("shares") or changes.get("amount")):
        changes = {"shares": None, "amount": None} | changes
    if any(changes.get(key, getattr(old, key)) != getattr(old, key) for key in _FIGURES):
        changes = {"text": ""} | changes  # the old words would go on stating the old figures
    new = _checked(view_from(old.model_dump() | changes))
    stored.remove(connection, old)
    return stored.save(connection, new, now)


def delete(connection: Connection, view_id: str) -> View:
    view = find(connection, view_id)
    stored.remove(connection, view)
    return view


def find(connection: Connection, view_id: str) -> View:
    views, wanted = {view.id: view for view in stored.every(connection)}, one_line(view_id)
    if view := views.get(wanted.removeprefix("#")) or views.get(wanted.upper()):
        return view
    raise InputError(f"no view has the id {shorten(wanted, 40)!r}; see: newsd views list")


def view_from(fields: dict[str, Any]) -> View:
    try:
        return View.model_validate(fields)
    except ValidationError as error:
        raise refusal_of(error) from None


def refusal_of(error: ValidationError) -> InputError:
    problem = error.errors()[0]
    return InputError(f"{problem['loc'][0]}: {problem['msg'].removeprefix('Input ')}")


def _record_trade(
    connection: Connection, trade: Trade, now: datetime, update: MemoryUpdate
) -> None:
    investor = Investor.load(connection, now)
    holdings, portfolio = {view.id: view for view in investor.views}, investor.portfolio
    if trade.subject not in holdings:
        portfolio = with_quotes(connection, portfolio, [trade.subject], now)
    for position in after_trade(portfolio, trade):
        old = holdings.get(position.name)
        if not (position.shares or position.value):
            if old:
                stored.remove(connection, old)
                update.dropped.append(old)
            continue
        about = {"sector" if position.name == CASH else "ticker": position.name}
        size = {"shares": position.shares} if position.shares else {"amount": position.value}
        price = trade.price or (old and old.price)
        terms = {"price": price, "currency": trade.currency or (old and old.currency)}
        view = view_from({"kind": ViewKind.HOLDING, **about, **size, **terms})
        update.saved.append(stored.save(connection, view, now))


def _checked(view: View) -> View:
    view = view.model_copy(
        update={
            "text": one_line(view.text),
            "name": one_line(view.name or "").lower() or None,
            "ticker": normalise_symbol(view.ticker) if view.ticker else None,
            "sector": sector_named(view.sector) if view.sector else None,
        }
    )
    if problem := next(_problems(view), None):
        raise InputError(f"{'an' if view.kind[0] == 'a' else 'a'} {view.kind} {problem}")
    return view


def _problems(view: View) -> Iterator[str]:
    given = view.model_dump(exclude={"id", "kind", "noted_at", "text"}, exclude_none=True)
    yield from (f"takes no {field}" for field in given if field not in _FIELDS[view.kind].split())
    if view.ticker and view.sector:
        yield "is about a ticker or a sector, not both"
    if view.stance and view.stance not in _STANCES[view.kind]:
        yield f"has the stance {' or '.join(_STANCES[view.kind])}"
    if (view.percent or 0) < 0 and view.kind is not ViewKind.ASSUMPTION:
        yield "takes no percent below 0"
    is_sum = view.name == "saving"
    needs = {
        ViewKind.HOLDING: (
            (view.ticker and (view.shares or view.amount))
            or (view.sector == CASH and view.amount and not view.shares),
            "a ticker with shares or an amount, or the sector cash with an amount",
        ),
        ViewKind.GOAL: (
            view.stance if view.subject else view.amount or view.text,
            "a ticker or sector with a stance, or an amount, or some text",
        ),
        ViewKind.RISK: (given, "a stance, or the percent that you could bear to lose"),
        ViewKind.THESIS: (view.text, "its text"),
        ViewKind.ASSUMPTION: (
            view.name in ASSUMPTIONS
            and given.keys() == {"name", "amount" if is_sum else "percent"},
            "the name inflation or return with a percent, or saving with a monthly amount",
        ),
    }
    is_met, need = needs[view.kind]
    if not is_met:
        yield f"needs {need}"


def _replaces(new: View, old: View) -> bool:
    if (new.kind, new.subject, new.name) != (old.kind, old.subject, old.name):
        return False
    if new.kind is ViewKind.THESIS:
        return new.text == old.text or {new.stance, old.stance} == {"bullish", "bearish"}
    if new.kind is ViewKind.GOAL and not (new.subject or new.name):
        return new.text == old.text or bool(new.amount and old.amount and new.year == old.year)
    return True
