"""Keep holdings as positions in accounts, and a history of changes that can be undone.

A holding was a share count in the watchlist, a view with its price or amount, or both. Each
becomes a position in the default account. Other views stay as they are.

A vote also records whether it accepted a proposal.
"""

import json

import sqlalchemy as sa
from alembic import op
from sqlmodel import AutoString, UTCDateTime

revision = "0007"
down_revision = "0006"

_WATCHLIST = sa.table("watchlist", sa.column("ticker"), sa.column("shares"))
_VIEWS = sa.table("views", sa.column("id"), sa.column("noted_at", UTCDateTime()), sa.column("body"))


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
