"""Paid model replies, usable or not, kept so that none is bought twice."""

from collections import defaultdict
from dataclasses import asdict, dataclass, fields
from datetime import datetime

from sqlalchemy import Connection, bindparam, case, func, select

from newsd.core.reply import Call, Reply
from newsd.store.engine.sql import insert_missing
from newsd.store.records import define_table

COMPARE = "compare"
"""Begins the caller of each reply that `newsd compare` bought: `compare:<request>:<lane>`."""

LEDGER = define_table(
    "ledger",
    Reply,
    item_id=str,
    caller=str,
    pass_number=int,
    created_at=datetime,
    primary_key=["item_id", "caller", "pass_number"],
    indexed=["created_at"],
    deleted_with={"item_id": "items.id"},
)
IS_FOR_A_COMPARISON = LEDGER.c.caller.like(f"{COMPARE}:%:%")
_FOR_ITEM = (
    select(LEDGER.c.caller, *(LEDGER.c[field.name] for field in fields(Reply)))
    .where(LEDGER.c.item_id == bindparam("item_id"))
    .order_by(LEDGER.c.pass_number)
)


@dataclass(frozen=True)
class Spend:
    calls: int
    input_tokens: int
    output_tokens: int
    cost_usd: float
    unpriced_calls: int
    """Those that `cost_usd` leaves out, as their model's price is not known."""


def save(
    connection: Connection, item_id: str, caller: str, pass_number: int, reply: Reply, now: datetime
) -> None:
    key = {"item_id": item_id, "caller": caller, "pass_number": pass_number}
    insert_missing(connection, LEDGER, [{**key, "created_at": now, **asdict(reply)}])


def replies_for(connection: Connection, item_id: str) -> defaultdict[str, list[Reply]]:
    replies: defaultdict[str, list[Reply]] = defaultdict(list)
    for row in connection.execute(_FOR_ITEM, {"item_id": item_id}):
        columns = row._asdict()
        replies[columns.pop("caller")].append(Reply(**columns))
    return replies


def calls_since(connection: Connection, start: datetime) -> list[Call]:
    """Oldest first, and without the replies' text. All comparisons count as one caller."""
    caller = case((IS_FOR_A_COMPARISON, COMPARE), else_=LEDGER.c.caller).label("caller")
    measures = (LEDGER.c[field.name] for field in fields(Reply) if field.name != "text")
    query = (
        select(LEDGER.c.created_at, LEDGER.c.item_id, caller, *measures)
        .where(LEDGER.c.created_at >= start)
        .order_by(LEDGER.c.created_at)
    )
    rows = (dict(row) for row in connection.execute(query).mappings())
    return [
        Call(row.pop("created_at"), row.pop("item_id"), row.pop("caller"), Reply(text="", **row))
        for row in rows
    ]


def spend_since(connection: Connection, start: datetime) -> Spend:
    totals = select(
        func.count(),
        func.coalesce(func.sum(LEDGER.c.input_tokens), 0),
        func.coalesce(func.sum(LEDGER.c.output_tokens), 0),
        func.coalesce(func.sum(LEDGER.c.cost_usd), 0.0),
        func.count() - func.count(LEDGER.c.cost_usd),
    ).where(LEDGER.c.created_at >= start)
    return Spend(*connection.execute(totals).one())
