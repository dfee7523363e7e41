import re

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlmodel import SQLModel

from newsd.store.engine.copying import all_tables
from newsd.store.engine.database import Database
from newsd.store.engine.schema import HEAD, alembic_config

pytestmark = pytest.mark.no_shortcuts


def test_the_migrations_equal_the_models(newsd):
    all_tables()  # imports every module that defines one

    def is_modelled(name, kind, _):
        """No model describes the full-text indexes, or what only PostgreSQL's workers use."""
        return not re.search("_fts|^procrastinate_|^model_turns$|^handovers$", name or "")

    def differences(connection):
        context = MigrationContext.configure(connection, opts={"include_name": is_modelled})
        newest = ScriptDirectory.from_config(alembic_config(connection)).get_current_head()
        return newest, compare_metadata(context, SQLModel.metadata)

    with Database(newsd.database) as database:
        assert database.read(differences) == (HEAD, [])


def test_another_programs_tables_are_left_alone(newsd):
    newsd.sql("CREATE TABLE recipes (name TEXT)")
    assert "another program" in newsd("status", status=2).err


def test_a_file_that_is_no_database_is_left_alone(newsd_on_sqlite):
    newsd = newsd_on_sqlite
    newsd.database.write_text("Dear diary," * 100)
    assert "not a database" in newsd("status", status=2).err
    assert newsd.database.read_text().startswith("Dear diary")
