"""The investor's views."""

import json
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field
from sqlalchemy import Connection, delete, select

from newsd.core.quote import IN_HUNDREDTHS
from newsd.core.record import Record
from newsd.store.engine.sql import upsert
from newsd.store.records import define_table

MAX_TEXT_CHARS = 500

Positive = Annotated[float, Field(gt=0, le=1e13)]
Currency = Annotated[
    str,
    Field(pattern="^[A-Za-z]{3}$"),
    AfterValidator(lambda code: code if code in IN_HUNDREDTHS else code.upper()),
]
Stance = Literal[
    "reduce", "increase", "bullish", "bearish", "conservative", "moderate", "aggressive"
]
_NULL_AS_EMPTY = BeforeValidator(lambda text: "" if text is None else text)


class ViewKind(StrEnum):
    HOLDING = "holding"
    GOAL = "goal"
    RISK = "risk"
    THESIS = "thesis"
    ASSUMPTION = "assumption"


class ViewFields(Record):
    """What a view says. Which fields apply depends on its kind."""

    model_config = ConfigDict(allow_inf_nan=False, extra="forbid")

    text: Annotated[str, Field(max_length=MAX_TEXT_CHARS), _NULL_AS_EMPTY] = ""
    """The user's own words."""
    ticker: str | None = None
    sector: str | None = None
    account: str | None = None
    """A holding's."""
    name: Annotated[str, Field(max_length=40)] | None = None
    """What a goal saves for, or which assumption this is."""
    stance: Stance | None = None
    percent: Annotated[float, Field(ge=-50, le=100)] | None = None
    """A goal's share of the portfolio, the largest bearable loss, or an assumed yearly rate."""
    shares: Positive | None = None
    price: Positive | None = None
    """Of one share. Used until the market's is known."""
    amount: Positive | None = None
    currency: Currency | None = None
    year: Annotated[int, Field(ge=1970, le=2200)] | None = None


class View(ViewFields):
    id: str = ""
    """A number, or a holding's ticker. If several accounts hold it, `NVDA@account`."""
    kind: ViewKind
    noted_at: datetime | None = None

    @property
    def subject(self) -> str | None:
        return self.ticker or self.sector


# `body` is the rest of the view, as JSON. Holdings are kept in `store.portfolio`.
VIEWS = define_table("views", id=str, noted_at=datetime, body=str, primary_key=["id"])
# The last id given out, by table. Undo leaves it alone, so that no id ever names a second view.
LAST_IDS = define_table("last_ids", name=str, id=int, primary_key=["name"])


def every(connection: Connection) -> list[View]:
    """By kind, and within a kind by id."""
    rows = connection.execute(select(VIEWS))
    found = (View(id=row.id, noted_at=row.noted_at, **json.loads(row.body)) for row in rows)
    return sorted(found, key=lambda view: (list(ViewKind).index(view.kind), int(view.id)))


def save(connection: Connection, view: View, now: datetime) -> View:
    view_id = view.id or _next_id(connection)
    body = view.model_dump_json(exclude={"id", "noted_at"}, exclude_none=True)
    upsert(connection, VIEWS, [{"id": view_id, "noted_at": now, "body": body}])
    return view.model_copy(update={"id": view_id, "noted_at": now})


def remove(connection: Connection, view: View) -> None:
    connection.execute(delete(VIEWS).where(VIEWS.c.id == view.id))


def _next_id(connection: Connection) -> str:
    number = (connection.scalar(select(LAST_IDS.c.id).filter_by(name=VIEWS.name)) or 0) + 1
    upsert(connection, LAST_IDS, [{"name": VIEWS.name, "id": number}])
    return str(number)
