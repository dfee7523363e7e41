"""Finds the items that a user means by an id, a link, a ticker or a piece of a headline."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote, urlsplit

import sqlalchemy as sa
from sqlalchemy import Connection, select

from newsd.core.paging import WHOLE, Excerpt, Window
from newsd.store.items import StoredItem, stored_from
from newsd.store.records import read_excerpt
from newsd.store.tables import ITEMS, ItemState
from newsd.text.citations import as_link, headline_forms, is_same_page

_MAX_WORDS = 30
_MAX_COPIES = 500
_SYMBOL = re.compile(r"[A-Z0-9^][A-Z0-9.=&-]{0,19}")

_Condition = sa.ColumnElement[bool]


def find(connection: Connection, text: str, window: Window) -> Excerpt[StoredItem]:
    """The newest first. The most exact way of matching that finds any is the one used."""
    query = select(ITEMS).order_by(
        ITEMS.c.published_at.desc(), ITEMS.c.stored_at.desc(), ITEMS.c.id
    )
    return _best_matches(connection, query, _conditions(connection, text), window)


def unmatched(connection: Connection, words: list[str], limit: int) -> list[StoredItem]:
    """Those that the filter dropped, and whose title holds all the words. The newest first."""
    query = select(ITEMS).where(
        ITEMS.c.state == ItemState.UNMATCHED, _has_all(ITEMS.c.title, words)
    )
    rows = connection.execute(query.order_by(ITEMS.c.published_at.desc()).limit(limit))
    return list(map(stored_from, rows.mappings()))


def set_aside(connection: Connection, text: str | None) -> list[StoredItem]:
    """The dead-letter items that match `text`, or all of them."""
    query = select(ITEMS).where(ITEMS.c.state == ItemState.SET_ASIDE).order_by(ITEMS.c.rank)
    conditions = [sa.true()] if text is None else _conditions(connection, text)
    return _best_matches(connection, query, conditions, WHOLE)


def _best_matches(
    connection: Connection,
    query: sa.Select[*tuple[object, ...]],
    conditions: Iterable[_Condition],
    window: Window,
) -> Excerpt[StoredItem]:
    excerpts = (read_excerpt(connection, query.where(each), window) for each in conditions)
    return next((e.map(stored_from) for e in excerpts if e.total), Excerpt([], window, 0))


def _conditions(connection: Connection, text: str) -> Iterator[_Condition]:
    """From the most exact to the loosest. A link never falls back on its words.

    A ticker comes before titles if it is written as one, as in COST or $cost, and else after.
    """
    if link := as_link(text):
        yield ITEMS.c.url == link
        yield _is_the_page(connection, link)
        return
    yield sa.or_(ITEMS.c.id == text.removeprefix("sig_"), ITEMS.c.story_id == text)
    has_ticker = _has_ticker(text)
    if text == text.upper() or text.startswith("$"):
        yield has_ticker
    elif connection.scalar(select(ITEMS.c.id).where(has_ticker).limit(1)):
        # A ticker is often part of its company's name: "cost" should not find every "Costco".
        yield sa.func.lower(ITEMS.c.title).regexp_match(rf"(^|\W){re.escape(text.lower())}(\W|$)")
    yield ITEMS.c.title.icontains(text, autoescape=True)
    forms = headline_forms(text)
    if forms[-1] != forms[0]:
        yield _is_the_headline(connection, forms)
    if (words := re.findall(r"\w+", text)) and words != [text]:
        yield _has_all(ITEMS.c.title, words)
    yield has_ticker


def _has_ticker(text: str) -> _Condition:
    if not _SYMBOL.fullmatch(symbol := text.upper().removeprefix("$")):
        return sa.false()
    lists = ITEMS.c["tickers", "neighbours", "topic_tickers"]
    return sa.or_(*(sa.cast(each, sa.Text).contains(f'"{symbol}"') for each in lists))


def _is_the_page(connection: Connection, link: str) -> _Condition:
    parts = urlsplit(link)
    host = parts.netloc.lower().removeprefix("www.").removeprefix("m.")
    # Only letters and digits are spelt the same way in every copy of a link.
    pieces = [host, *re.findall(r"[A-Za-z0-9]+", unquote(parts.path))]
    rows = connection.execute(select(ITEMS.c.id, ITEMS.c.url).where(_has_all(ITEMS.c.url, pieces)))
    return ITEMS.c.id.in_([id_ for id_, url in rows if is_same_page(url, link)][:_MAX_COPIES])


def _is_the_headline(connection: Connection, forms: list[tuple[str, ...]]) -> _Condition:
    """All of it must fit, as what looks like an outlet may be the half that tells news apart."""
    has_words = _has_all(ITEMS.c.title, [word for word in forms[-1] if word.isascii()] or forms[-1])
    rows = connection.execute(select(ITEMS.c.id, ITEMS.c.title).where(has_words))
    same = [id_ for id_, title in rows if not {*forms}.isdisjoint(headline_forms(title))]
    return ITEMS.c.id.in_(same[:_MAX_COPIES])


def _has_all(column: sa.ColumnElement[str], pieces: Iterable[str]) -> _Condition:
    longest = sorted(set(pieces), key=len, reverse=True)[:_MAX_WORDS]
    return sa.and_(*(column.icontains(piece, autoescape=True) for piece in longest))
