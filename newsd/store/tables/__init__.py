"""The tables that many modules query. Every other is defined in the module that owns it.

A change to any needs a migration; a test checks that the two agree.
"""

from sqlalchemy import Table
from sqlmodel import SQLModel


def table_of(model: type[SQLModel]) -> Table:
    return SQLModel.metadata.tables[str(model.__tablename__)]
