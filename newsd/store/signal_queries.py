"""Signals by filter, a page at a time, at much the same cost however many are stored.

In SQLite, one index in date order answers every combination of words and filters; see
`signal_index`. PostgreSQL has statistics and can combine indexes, so it gets plain SQL.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, exists, func, select, tuple_

from newsd.core.lanes import SignalType
from newsd.core.signal import Signal
from newsd.core.urgency import Urgency
from newsd.store import signal_index
from newsd.store.engine.sql import is_postgres
from newsd.store.records import rows_among
from newsd.store.signal_index import Key, Term
from newsd.store.signals import WITH_ITEM, signal_from
from newsd.store.tables import ITEMS, SIGNAL_TEXTS, SIGNAL_TICKERS, SIGNALS

_TEXTS_READ_PER_RESULT = 10
_KEYS = select(ITEMS.c.published_at, SIGNALS.c.id).join_from(SIGNALS, ITEMS)


@dataclass(frozen=True, kw_only=True)
class Filter:
    """An empty field lets everything through."""

    words: str | None = None
    is_being_typed: bool = False
    """The last of the words may be only the start of one."""
    tickers: Sequence[str] = ()
    urgencies: Sequence[Urgency] = ()
    types: Sequence[SignalType] = ()
    source: str | None = None
    source_kind: str | None = None
    since: datetime | None = None
    until: datetime | None = None

    @property
    def terms(self) -> list[Term]:
        return signal_index.terms_of(self.words, self.is_being_typed) if self.words else []


class KeyedSignal(NamedTuple):
    key: datetime | int
    """When it was published; for an arrival, its position in the order of arrival."""
    signal: Signal


def newest(
    connection: Connection, wanted: Filter, limit: int, before: Key | None = None
) -> list[KeyedSignal]:
    """The newest news first. `before` is the key and id of the last page's last signal."""
    if is_postgres(connection):
        return _load(connection, _newest_in_postgres(connection, wanted, limit, before))
    terms = [*wanted.terms, *signal_index.label_terms(_labels(wanted))]
    terms = terms or signal_index.label_terms({"tier": list(Urgency)})  # which every signal has
    keys = signal_index.newest(connection, terms, wanted.since, wanted.until, limit, before)
    return _load(connection, keys)


def last_arrival(connection: Connection) -> int:
    return connection.scalar(select(func.max(SIGNAL_TEXTS.c.id))) or 0


def arrivals(connection: Connection, wanted: Filter, after: int, up_to: int) -> list[KeyedSignal]:
    """Those stored in this stretch of the order of arrival, earliest first."""
    position, signal_id = SIGNAL_TEXTS.c.id, SIGNAL_TEXTS.c.signal_id
    # A scalar subquery, so that no planner begins with a filter's index in place of the stretch.
    fits = _fitting(wanted).with_only_columns(SIGNALS.c.id).where(SIGNALS.c.id == signal_id)
    in_stretch = position > after, position <= up_to
    query = select(position, signal_id).where(*in_stretch, fits.scalar_subquery().is_not(None))
    if terms := wanted.terms:
        query = query.where(signal_index.holds(connection, terms, among=in_stretch))
    return _load(connection, sorted((at, id_) for at, id_ in connection.execute(query)))


def by_id(connection: Connection, signal_id: str) -> Signal | None:
    found = _load(connection, [(0, signal_id)])
    return found[0].signal if found else None


def _labels(wanted: Filter) -> dict[str, Sequence[str]]:
    source, kind = wanted.source, wanted.source_kind
    labels = {"tier": wanted.urgencies, "ticker": wanted.tickers, "type": wanted.types}
    if source and kind:  # as one, since each may be common and the pair unknown
        return {**labels, "origin": [f"{kind} {source}"]}
    return {**labels, "source": [source] if source else [], "kind": [kind] if kind else []}


def _newest_in_postgres(
    connection: Connection, wanted: Filter, limit: int, before: Key | None
) -> list[Key]:
    def page(query: Select[Any, Any], size: int = limit) -> Select[Any, Any]:
        time, id_ = query.selected_columns
        return query.order_by(time.desc(), id_.desc()).limit(size)

    def keys(query: Select[Any, Any]) -> list[Key]:
        return [(at, signal_id) for at, signal_id in connection.execute(page(query))]

    query, (time, id_) = _fitting(wanted), _KEYS.selected_columns
    if before:
        query = query.where(time <= before[0], tuple_(time, id_) < before)
    if not (terms := wanted.terms):
        return keys(query)
    # The planner takes a rare word for a common one, and would read every text to find it. So
    # the latest texts are read, which is enough for a common word, and then the index is used.
    has_words = select(SIGNAL_TEXTS.c.signal_id).where(signal_index.holds(connection, terms))
    latest = page(query, _TEXTS_READ_PER_RESULT * limit).subquery()
    its_text = has_words.where(SIGNAL_TEXTS.c.signal_id == latest.c.id).scalar_subquery()
    if len(found := keys(select(*latest.c).where(its_text.is_not(None)))) == limit:
        return found
    matches = has_words.cte().prefix_with("MATERIALIZED")
    return keys(query.join(matches, matches.c.signal_id == id_))


def _fitting(wanted: Filter) -> Select[Any, Any]:
    """The keys of those that pass every filter but the words."""
    return _KEYS.where(*_conditions(wanted))


def _conditions(wanted: Filter) -> Iterator[ColumnElement[bool]]:
    if wanted.tickers:
        links = SIGNAL_TICKERS.c
        yield exists().where(links.signal_id == SIGNALS.c.id, links.ticker.in_(wanted.tickers))
    if wanted.urgencies:
        yield SIGNALS.c.urgency.in_(wanted.urgencies)
    if wanted.types:
        yield SIGNALS.c.signal_type.in_(wanted.types)
    if wanted.source:
        yield ITEMS.c.source == wanted.source
    if wanted.source_kind:
        yield ITEMS.c.source_kind == wanted.source_kind
    if wanted.since:
        yield ITEMS.c.published_at >= wanted.since
    if wanted.until:
        yield ITEMS.c.published_at < wanted.until


def _load(connection: Connection, keys: Sequence[tuple[datetime | int, str]]) -> list[KeyedSignal]:
    rows = rows_among(connection, WITH_ITEM, SIGNALS.c.id, [signal_id for _, signal_id in keys])
    loaded = {signal.id: signal for signal in map(signal_from, rows)}
    return [KeyedSignal(key, loaded[signal_id]) for key, signal_id in keys if signal_id in loaded]
