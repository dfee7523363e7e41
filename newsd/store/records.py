"""Between records and rows: a table declared from a record's fields, and rows read as records."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import sqlalchemy as sa
from pydantic import BaseModel
from sqlmodel import AutoString, SQLModel, UTCDateTime

from newsd.core.paging import Excerpt, Window
from newsd.store.engine.sql import in_chunks

R = TypeVar("R", bound=BaseModel)

# The first match wins, as a bool is an int and a datetime is a date.
_COLUMN_TYPES: dict[type, Any] = {
    str: AutoString,
    bool: sa.Boolean,
    int: sa.Integer,
    float: sa.Float,
    datetime: UTCDateTime,
    date: sa.Date,
    bytes: sa.LargeBinary,
    object: sa.JSON,
}


def define_table(
    name: str,
    record: type = object,
    /,
    *,
    primary_key: Sequence[str],
    indexed: Sequence[str] = (),
    deleted_with: Mapping[str, str] | None = None,
    not_stored: Sequence[str] = (),
    **more_columns: type | UnionType,
) -> sa.Table:
    """A table with a column for each of the record's fields. Changing one needs a migration.

    `deleted_with` maps a column to the `table.column` that it is a cascading foreign key to.
    """
    if issubclass(record, BaseModel):
        hints = {field: info.annotation for field, info in record.model_fields.items()}
    else:
        hints = get_type_hints(record)
    table = sa.Table(name, SQLModel.metadata)
    for field, hint in (more_columns | hints).items():
        if field in not_stored:
            continue
        options: tuple[Any, ...] = (
            get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
        )
        kind = get_origin(options[0]) or options[0]
        kind = str if kind is Literal else kind
        stored_as = next(sql for python, sql in _COLUMN_TYPES.items() if issubclass(kind, python))
        nullable = NoneType in options and field not in primary_key
        table.append_column(sa.Column(field, stored_as, nullable=nullable, index=field in indexed))
    table.append_constraint(sa.PrimaryKeyConstraint(*primary_key))
    for field, parent in (deleted_with or {}).items():
        table.append_constraint(sa.ForeignKeyConstraint([field], [parent], ondelete="CASCADE"))
    return table


def read_all(
    connection: sa.Connection, record: type[R], query: sa.Executable, /, **values: object
) -> list[R]:
    return [record.model_validate(row) for row in connection.execute(query, values).mappings()]


def read_first(
    connection: sa.Connection, record: type[R], query: sa.Executable, /, **values: object
) -> R | None:
    row = connection.execute(query, values).mappings().first()
    return record.model_validate(row) if row else None


def read_excerpt(
    connection: sa.Connection, query: sa.Select[*tuple[Any, ...]], window: Window
) -> Excerpt[sa.RowMapping]:
    """The query's rows in a window. They are counted only if the window may have left some out."""
    rows = connection.execute(query.limit(window.limit).offset(window.offset)).mappings().all()
    total = len(rows)
    if window.offset or total == window.limit:
        count = sa.select(sa.func.count()).select_from(query.order_by(None).subquery())
        total = connection.execute(count).scalar_one()
    return Excerpt(rows, window, total)


def rows_among(
    connection: sa.Connection,
    query: sa.Select[*tuple[Any, ...]],
    column: sa.ColumnElement[str],
    keys: Sequence[str],
) -> Iterator[sa.RowMapping]:
    """The query's rows in which `column` is one of the keys, however many keys there are."""
    for chunk in in_chunks(keys):
        yield from connection.execute(query.where(column.in_(chunk))).mappings()
