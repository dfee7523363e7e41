"""Full-text search over signals and filings: FTS5 in SQLite, a GIN index in PostgreSQL."""

import re
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Select, bindparam, column, func, insert, select, table, update
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from newsd.store.engine.sql import is_postgres
from newsd.store.passages import PASSAGES
from newsd.store.tables import SIGNAL_TEXTS

MAX_TERMS = 24

_DAMP_BY_LENGTH = 1
_IDEOGRAPH = re.compile("[\u3400-\u9fff]")
_SIGNAL_INDEX = table("signal_texts_fts", column("rowid"), column("text"))
_PASSAGE_INDEX = table("passages_fts", column("rowid"), column("text"), column("rank"))
_ADD = insert(SIGNAL_TEXTS)
_EXTEND = (
    update(SIGNAL_TEXTS)
    .where(SIGNAL_TEXTS.c.signal_id == bindparam("signal"))
    .values(text=SIGNAL_TEXTS.c.text + bindparam("more"))
)


class _Matches(FunctionElement[bool]):
    """Of an index's text and an expression, which both databases read alike."""

    inherit_cache = True


@compiles(_Matches)
def _spell_match(element: _Matches, compiler: SQLCompiler, **options: Any) -> str:
    form = "{} @@ search_for({})" if compiler.dialect.name == "postgresql" else "{} MATCH {}"
    return form.format(*(compiler.process(clause, **options) for clause in element.clauses))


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
        .where(_Matches(_SIGNAL_INDEX.c.text, _expression(words.split(), " ")))
        .order_by(_SIGNAL_INDEX.c.rowid.desc())
    )


def ranked_passages(connection: Connection, ticker: str, terms: Sequence[str]) -> list[int]:
    """The ids of a company's passages that hold any of the terms, best first."""
    wanted, index = _expression(terms, " OR "), _PASSAGE_INDEX.c
    relevance = func.ts_rank(index.text, func.search_for(wanted), _DAMP_BY_LENGTH)
    query = (
        select(PASSAGES.c.id)
        .join_from(_PASSAGE_INDEX, PASSAGES, PASSAGES.c.id == _PASSAGE_INDEX.c.rowid)
        .where(_Matches(index.text, wanted), PASSAGES.c.ticker == ticker)
        .order_by(relevance.desc() if is_postgres(connection) else index.rank)
    )
    return list(connection.scalars(query))


def _indexed(texts: Sequence[str | None]) -> str:
    """Chinese has no spaces, so each character is made a word, and a word is found as a phrase."""
    return _IDEOGRAPH.sub(r" \g<0> ", " ".join(filter(None, texts)))


def _expression(terms: Sequence[str], joiner: str) -> str:
    """Every term is quoted, so nothing typed is taken for the database's own syntax."""
    phrases = (" ".join(re.findall(r"[^\W_]+", _indexed([term]))) for term in terms[:MAX_TERMS])
    return joiner.join(f'"{phrase}"' for phrase in phrases if phrase) or '""'
