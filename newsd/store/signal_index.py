"""The index by which signals are searched: FTS5 in SQLite, GIN in PostgreSQL.

It holds words as they are written, so that the start of one can be found; a search asks for a
word's other forms by name. In SQLite it also holds a label for each filter that a signal passes,
and its rows are numbered by date, so any combination is read in order and only as far as needed.
Triggers keep it in step with `signal_texts`; they are in migration 0007.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import reduce
from itertools import groupby
from typing import NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    bindparam,
    column,
    func,
    insert,
    select,
    table,
    tuple_,
    update,
)
from sqlmodel import UTCDateTime

from newsd.store.engine.sql import is_postgres
from newsd.store.full_text import MAX_TERMS, spaced, words_in
from newsd.store.tables import SIGNAL_TEXTS
from newsd.text.normalize import normalize
from newsd.text.stemming import forms_of

Key = tuple[datetime, str]
"""When a signal's item was published, and the signal's id."""

# A row's number is its second times this, plus its place within that second.
_ROWS_PER_SECOND = 2**20
# It begins each label. It is never part of a typed word, and is dropped from indexed text.
_LABEL_MARK = "\ue000"
_INDEXED_PREFIX_CHARS = 3
_MOST_COMPLETIONS = 40

_INDEX = table("signal_texts_fts", column("rowid"), column("text"))
_ROWS = table(
    "signal_texts_fts_rows",
    column("number"),
    column("signal_id"),
    column("published_at", UTCDateTime()),
)
_WORDS = table("signal_texts_fts_words", column("term"))
_WORD_FROM = select(_WORDS.c.term).where(_WORDS.c.term >= bindparam("start")).limit(1)
_ADD = insert(SIGNAL_TEXTS)
_EXTEND = (
    update(SIGNAL_TEXTS)
    .where(SIGNAL_TEXTS.c.signal_id == bindparam("signal"))
    .values(text=SIGNAL_TEXTS.c.text + bindparam("more"))
)


class Phrase(NamedTuple):
    """Words that follow one another. Each has only letters and digits, so none is syntax."""

    words: Sequence[str]
    is_prefix: bool = False


Term = Sequence[Phrase]
"""It is met by any one of its phrases."""


def add(connection: Connection, signal_id: str, *texts: str | None) -> None:
    """Its tickers must be stored already."""
    connection.execute(_ADD, {"signal_id": signal_id, "text": _indexed(texts)})


def extend(connection: Connection, signal_id: str, *texts: str | None) -> None:
    connection.execute(_EXTEND, {"signal": signal_id, "more": f" {_indexed(texts)}"})


def terms_of(typed: str, is_being_typed: bool) -> list[Term]:
    """One for each stretch between spaces. A closing mark, such as a quote, ends the last word."""
    *finished, last = typed.split()[:MAX_TERMS] or [""]
    terms = [list(_phrases(part, is_prefix=False)) for part in finished]
    terms.append(list(_phrases(last, is_prefix=is_being_typed and last[-1:].isalnum())))
    return list(filter(None, terms)) or [[Phrase([])]]  # which nothing meets


def label_terms(labels: Mapping[str, Sequence[str]]) -> list[Term]:
    """SQLite only. One for each filter that has values. Hex keeps a value one exact word."""
    return [
        [Phrase([_LABEL_MARK + f"{name}={value}".encode().hex()]) for value in values]
        for name, values in labels.items()
        if values
    ]


def newest(
    connection: Connection,
    terms: Sequence[Term],
    since: datetime | None,
    until: datetime | None,
    limit: int,
    before: Key | None,
) -> list[Key]:
    """SQLite only. The signals that meet every term, the newest first."""
    number, time, id_ = _INDEX.c.rowid, _ROWS.c.published_at, _ROWS.c.signal_id
    query = select(time, id_).join_from(_INDEX, _ROWS, _ROWS.c.number == number)
    if since:
        query = query.where(number >= _first_number(since), time >= since)
    if end := min(filter(None, (before, (until, "") if until else None)), default=None):
        query = query.where(number < _first_number(end[0]) + _ROWS_PER_SECOND)
        query = query.where(tuple_(time, id_) < end)
    keys: list[Key] = []
    with connection.execute(
        query.where(_matches(connection, terms)).order_by(number.desc())
    ) as rows:
        # Rows are in no order within a second, so each second is read to its end.
        for _, same_second in groupby(rows, key=lambda row: _first_number(row.published_at)):
            keys += ((at, signal_id) for at, signal_id in same_second)
            if len(keys) >= limit:
                break
    return sorted(keys, reverse=True)[:limit]


def holds(
    connection: Connection, terms: Sequence[Term], among: Sequence[ColumnElement[bool]] = ()
) -> ColumnElement[bool]:
    """That a row of `signal_texts` meets every term. `among` narrows the rows to look through."""
    if is_postgres(connection):
        wanted = func.to_tsquery("simple", func.unaccented(_for_postgres(terms)))
        return func.spellings_of(SIGNAL_TEXTS.c.text).bool_op("@@")(wanted)
    is_its_row = _ROWS.c.signal_id == SIGNAL_TEXTS.c.signal_id
    ends = select(func.min(_ROWS.c.number), func.max(_ROWS.c.number)).where(is_its_row, *among)
    first, last = connection.execute(ends).one()
    met = select(_INDEX.c.rowid).where(
        _matches(connection, terms), _INDEX.c.rowid.between(first, last)
    )
    return select(_ROWS.c.number).where(is_its_row).scalar_subquery().in_(met)


def _indexed(texts: Sequence[str | None]) -> str:
    return spaced(normalize(" ".join(filter(None, texts))))


def _phrases(typed: str, *, is_prefix: bool) -> Iterator[Phrase]:
    """As typed too, as earlier releases indexed text without normalising it."""
    for spelling in dict.fromkeys((normalize(typed), typed)):
        if words := words_in(spelling.lower()):
            *start, last = words
            yield Phrase(words, is_prefix)
            for form in sorted(forms_of(last) - {last}):
                if not (is_prefix and form.startswith(last)):
                    yield Phrase([*start, form])


def _first_number(moment: datetime) -> int:
    return int(moment.replace(microsecond=0).timestamp()) * _ROWS_PER_SECOND


def _matches(connection: Connection, terms: Sequence[Term]) -> ColumnElement[bool]:
    def spelt(term: Term) -> str:
        phrases = (each for phrase in term for each in _completed(connection, phrase))
        return " OR ".join(f'"{" ".join(words)}"' + "*" * is_prefix for words, is_prefix in phrases)

    # FTS5 moves every part of an AND at each step, which is slow for a part with 300 tickers.
    # NOT, of a word that no row has, keeps the narrower terms apart so that they are met first.
    first, *wider = map(spelt, sorted(terms, key=len))
    expression = reduce(lambda a, b: f'(({a}) NOT "{_LABEL_MARK}") AND ({b})', wider, first)
    return _INDEX.c.text.bool_op("MATCH")(expression)


def _completed(connection: Connection, phrase: Phrase) -> list[Phrase]:
    """A long prefix as the words that it begins, if few. FTS5 would read all their rows at once."""
    if not phrase.is_prefix or len(start := phrase.words[-1]) <= _INDEXED_PREFIX_CHARS:
        return [phrase]
    found: list[Phrase] = []
    word = connection.scalar(_WORD_FROM, {"start": start})
    while word and word.startswith(start):
        if len(found) == _MOST_COMPLETIONS:
            return [phrase]
        found.append(Phrase([*phrase.words[:-1], word]))
        word = connection.scalar(_WORD_FROM, {"start": f"{word} "})
    return found or [phrase]


def _for_postgres(terms: Sequence[Term]) -> str:
    def spelt(phrase: Phrase) -> str:
        return " <-> ".join(f"'{word}'" for word in phrase.words or " ") + ":*" * phrase.is_prefix

    return " & ".join(f"({' | '.join(map(spelt, term))})" for term in terms)
