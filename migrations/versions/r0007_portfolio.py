"""Keep holdings as positions in accounts, and a history of changes that can be undone.

A holding was a share count in the watchlist, a view with its price or amount, or both. Each
becomes a position in the default account. Other views stay as they are.

A vote also records whether it accepted a proposal.
The index of signals is made again, to find the start of a word and to give its matches by date.
"""

import json

import sqlalchemy as sa
from alembic import op
from sqlmodel import AutoString, UTCDateTime

revision = "0007"
down_revision = "0006"

_WATCHLIST = sa.table("watchlist", sa.column("ticker"), sa.column("shares"))
_VIEWS = sa.table("views", sa.column("id"), sa.column("noted_at", UTCDateTime()), sa.column("body"))

_POSTGRES_INDEX = (
    "DROP VIEW signal_texts_fts",
    "DROP INDEX signal_texts_fts_words",
    r"""CREATE FUNCTION spellings_of(text) RETURNS tsvector IMMUTABLE
    RETURN to_tsvector('simple', regexp_replace(unaccented($1),
        '[!-/:-@[-`{-~\u00a0-\u00bf\u2000-\u20cf\u3000-\u303f\uff01-\uff0f\uff1a-\uff20]',
        ' ', 'g'))""",
    "CREATE INDEX signal_texts_fts_spellings ON signal_texts USING gin (spellings_of(text))",
)

# `newsd/store/signal_index.py` explains the numbers and the labels.
_SQLITE_ROWS = """
CREATE TABLE signal_texts_fts_rows (
    number INTEGER PRIMARY KEY,
    signal_id TEXT NOT NULL UNIQUE,
    published_at DATETIME NOT NULL,
    labels TEXT NOT NULL
)
"""
_MARK = "char(0xE000)"
_SECOND = "(strftime('%s', substr(i.published_at, 1, 19)) << 20)"
_ADD_ROWS = f"""
INSERT INTO signal_texts_fts_rows
SELECT {{number}}, s.id, i.published_at,
    {_MARK} || hex('tier=' || s.urgency) || ' ' ||
    {_MARK} || hex('type=' || s.signal_type) || ' ' ||
    {_MARK} || hex('source=' || i.source) || ' ' ||
    {_MARK} || hex('kind=' || i.source_kind) || ' ' ||
    {_MARK} || hex('origin=' || i.source_kind || ' ' || i.source) || ' ' ||
    coalesce((SELECT group_concat({_MARK} || hex('ticker=' || ticker), ' ')
        FROM signal_tickers WHERE signal_id = s.id), '')
FROM signals s JOIN items i ON i.id = s.item_id
"""
_NEXT_IN_ITS_SECOND = f"""coalesce((SELECT max(number) + 1 FROM signal_texts_fts_rows
    WHERE number >= {_SECOND} AND number < {_SECOND} + (1 << 20)), {_SECOND})"""
_EACH_IN_ITS_SECOND = f"{_SECOND} + row_number() OVER (PARTITION BY {_SECOND}) - 1"


def upgrade() -> None:
    positions = op.create_table(
        "positions",
        sa.Column("account", AutoString(), primary_key=True),
        sa.Column("ticker", AutoString(), primary_key=True),
        sa.Column("shares", sa.Float(), nullable=True),
        sa.Column("amount", sa.Float(), nullable=True),
        sa.Column("price", sa.Float(), nullable=True),
        sa.Column("cost", sa.Float(), nullable=True),
        sa.Column("currency", AutoString(), nullable=True),
        sa.Column("note", AutoString(), nullable=False),
        sa.Column("noted_at", UTCDateTime(), nullable=True),
        sa.Column("layout", AutoString(), nullable=True),
    )
    op.create_table(
        "portfolio_settings",
        sa.Column("name", AutoString(), primary_key=True),
        sa.Column("value", AutoString(), nullable=False),
    )
    op.create_table(
        "changes",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("at", UTCDateTime(), nullable=False),
        sa.Column("summary", AutoString(), nullable=False),
        sa.Column("rows", AutoString(), nullable=False),
    )
    _move_holdings(op.get_bind(), positions)
    op.drop_column("watchlist", "shares")
    op.add_column("cases", sa.Column("accepts", AutoString(), nullable=True))
    last_ids = op.create_table(
        "last_ids",
        sa.Column("name", AutoString(), primary_key=True),
        sa.Column("id", sa.Integer(), nullable=False),
    )
    if view_ids := op.get_bind().scalars(sa.select(_VIEWS.c.id)).all():
        op.bulk_insert(last_ids, [{"name": "views", "id": max(map(int, view_ids))}])
    is_postgres = op.get_bind().dialect.name == "postgresql"
    for statement in _POSTGRES_INDEX if is_postgres else _sqlite_index():
        op.get_bind().exec_driver_sql(statement)


def _sqlite_index() -> list[str]:
    """The index keeps no copy of its text, so it is told the old text in order to delete it."""
    index, rows = "signal_texts_fts", "signal_texts_fts_rows"

    def entry(text: str) -> str:
        indexed = f"replace({text}.text, {_MARK}, ' ') || ' ' || labels"
        return f"number, {indexed} FROM {rows} r"

    insert = f"INSERT INTO {index} (rowid, text) SELECT"
    add = f"{insert} {entry('new')} WHERE r.signal_id = new.signal_id;"
    drop = (
        f"INSERT INTO {index} ({index}, rowid, text) "
        f"SELECT 'delete', {entry('old')} WHERE r.signal_id = old.signal_id;"
    )
    add_row = f"{_ADD_ROWS.format(number=_NEXT_IN_ITS_SECOND)} WHERE s.id = new.signal_id;"
    drop_row = f"DELETE FROM {rows} WHERE signal_id = old.signal_id;"
    triggers = {"insert": add_row + add, "delete": drop + drop_row, "update": drop + add}
    return [
        *(f"DROP TRIGGER {index}_{event}" for event in triggers),
        f"DROP TABLE {index}",
        f"CREATE VIRTUAL TABLE {index} USING fts5(text, content='', "
        "prefix='1 2 3', tokenize='unicode61 remove_diacritics 2')",
        f"CREATE VIRTUAL TABLE {index}_words USING fts5vocab({index}, instance)",
        _SQLITE_ROWS,
        _ADD_ROWS.format(number=_EACH_IN_ITS_SECOND),
        f"{insert} {entry('x')} JOIN signal_texts x USING (signal_id) ORDER BY number",
        *(
            f"CREATE TRIGGER {index}_{event} AFTER {event} ON signal_texts BEGIN {steps} END"
            for event, steps in triggers.items()
        ),
    ]


def _move_holdings(connection: sa.Connection, positions: sa.Table) -> None:
    shares = {row.ticker: row.shares for row in connection.execute(sa.select(_WATCHLIST))}
    views = {
        row.id: body | {"noted_at": row.noted_at}
        for row in connection.execute(sa.select(_VIEWS))
        if (body := json.loads(row.body))["kind"] == "holding"
    }
    for ticker in shares | views:
        view = views.get(ticker, {})
        if shares.get(ticker) or view.get("amount"):
            kept = {name: view.get(name) for name in ("amount", "price", "currency", "noted_at")}
            held = {"ticker": ticker, "shares": shares.get(ticker) or None, **kept}
            row = {"account": "default", "note": view.get("text", ""), **held}
            connection.execute(positions.insert().values(row))
    connection.execute(_VIEWS.delete().where(_VIEWS.c.id.in_(list(views))))
