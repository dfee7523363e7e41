"""Full-text search over filings: FTS5 in SQLite, a GIN index in PostgreSQL."""

import re
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, column, func, select, table
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from newsd.store.engine.sql import is_postgres
from newsd.store.passages import PASSAGES

MAX_TERMS = 24

_DAMP_BY_LENGTH = 1
_IDEOGRAPH = re.compile("[\u3400-\u9fff]")
_PASSAGE_INDEX = table("passages_fts", column("rowid"), column("text"), column("rank"))


class _Matches(FunctionElement[bool]):
    """Of an index's text and an expression, which both databases read alike."""

    inherit_cache = True


@compiles(_Matches)
def _spell_match(element: _Matches, compiler: SQLCompiler, **options: Any) -> str:
    form = "{} @@ search_for({})" if compiler.dialect.name == "postgresql" else "{} MATCH {}"
    return form.format(*(compiler.process(clause, **options) for clause in element.clauses))


def ranked_passages(connection: Connection, ticker: str, terms: Sequence[str]) -> list[int]:
    """The ids of a company's passages that hold any of the terms, best first."""
    wanted, index = _any_of(terms), _PASSAGE_INDEX.c
    relevance = func.ts_rank(index.text, func.search_for(wanted), _DAMP_BY_LENGTH)
    query = (
        select(PASSAGES.c.id)
        .join_from(_PASSAGE_INDEX, PASSAGES, PASSAGES.c.id == _PASSAGE_INDEX.c.rowid)
        .where(_Matches(index.text, wanted), PASSAGES.c.ticker == ticker)
        .order_by(relevance.desc() if is_postgres(connection) else index.rank)
    )
    return list(connection.scalars(query))


def spaced(text: str) -> str:
    """Chinese has no spaces, so each character is made a word, and a word is found as a phrase."""
    return _IDEOGRAPH.sub(r" \g<0> ", text)


def words_in(typed: str) -> list[str]:
    """Letters and digits alone, so nothing typed is taken for the database's own syntax."""
    return re.findall(r"[^\W_]+", spaced(typed))


def _any_of(terms: Sequence[str]) -> str:
    phrases = (" ".join(words_in(term)) for term in terms[:MAX_TERMS])
    return " OR ".join(f'"{phrase}"' for phrase in phrases if phrase) or '""'
