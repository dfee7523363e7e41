"""Full-text search over signals and filings. The only queries that are SQLite's alone (FTS5)."""

import re
from collections.abc import Sequence

from sqlalchemy import Connection, Select, bindparam, column, insert, select, table, update

from newsd.store.tables.research import PASSAGES, SIGNAL_TEXTS

MAX_TERMS = 24

_IDEOGRAPH = re.compile("[\u3400-\u9fff]")
_SIGNAL_INDEX = table("signal_texts_fts", column("rowid"), column("text"))
_PASSAGE_INDEX = table("passages_fts", column("rowid"), column("text"), column("rank"))
_ADD = insert(SIGNAL_TEXTS)
_EXTEND = (
    update(SIGNAL_TEXTS)
    .where(SIGNAL_TEXTS.c.signal_id == bindparam("signal"))
    .values(text=SIGNAL_TEXTS.c.text + bindparam("more"))
)


def index_signal(connection: Connection, signal_id: str, *texts: str | None) -> None:
    connection.execute(_ADD, {"signal_id": signal_id, "text": _indexed(texts)})


def extend_signal(connection: Connection, signal_id: str, *texts: str | None) -> None:
    connection.execute(_EXTEND, {"signal": signal_id, "more": f" {_indexed(texts)}"})


def matching_signals(words: str) -> Select[str, int]:
    """`signal_id` and `position` of the signals that hold every word, newest first.

    Join, filter and limit it freely: the index is read in order, and only as far as is needed.
    The next page is `.where(query.selected_columns.position < last_position)`.
    """
    return (
        select(SIGNAL_TEXTS.c.signal_id, _SIGNAL_INDEX.c.rowid.label("position"))
        .join_from(_SIGNAL_INDEX, SIGNAL_TEXTS, SIGNAL_TEXTS.c.id == _SIGNAL_INDEX.c.rowid)
        .where(_SIGNAL_INDEX.c.text.match(_expression(words.split(), "AND")))
        .order_by(_SIGNAL_INDEX.c.rowid.desc())
    )


def ranked_passages(connection: Connection, ticker: str, terms: Sequence[str]) -> list[int]:
    """The ids of a company's passages that hold any of the terms, best first."""
    query = (
        select(PASSAGES.c.id)
        .join_from(_PASSAGE_INDEX, PASSAGES, PASSAGES.c.id == _PASSAGE_INDEX.c.rowid)
        .where(_PASSAGE_INDEX.c.text.match(_expression(terms, "OR")), PASSAGES.c.ticker == ticker)
        .order_by(_PASSAGE_INDEX.c.rank)
    )
    return list(connection.scalars(query))


def _indexed(texts: Sequence[str | None]) -> str:
    """Chinese has no spaces, so each character is made a word, and a word is found as a phrase."""
    return _IDEOGRAPH.sub(r" \g<0> ", " ".join(filter(None, texts)))


def _expression(terms: Sequence[str], joiner: str) -> str:
    """Every term is quoted, so nothing typed is taken for FTS5's own syntax."""
    phrases = (" ".join(re.findall(r"[^\W_]+", _indexed([term]))) for term in terms[:MAX_TERMS])
    return f" {joiner} ".join(f'"{phrase}"' for phrase in phrases if phrase) or '""'
