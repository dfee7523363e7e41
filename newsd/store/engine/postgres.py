"""Connecting to a PostgreSQL server. Importing this needs the `postgres` extra."""

import os
from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.types.string import StrDumperUnknown
from sqlalchemy import Engine, create_engine, event

from newsd.config.paths import PostgresUrl
from newsd.core.errors import ConfigError, StoreError

# Without these, a machine that vanishes is waited for until TCP gives up, a quarter of an hour on.
_UNLESS_IN_THE_URL = {
    "application_name": "newsd",
    "connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", "10"),
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "tcp_user_timeout": "20000",
}
# A frozen process must not keep its locks.
_SESSION = "SET TIME ZONE 'UTC'; SET idle_in_transaction_session_timeout = '60s'"


def conninfo(url: PostgresUrl, **overrides: str) -> str:
    """The connection string. It holds the password, so give it to the driver alone."""
    try:
        given = conninfo_to_dict(url.address)
    except psycopg.Error as error:
        raise ConfigError(f"database {url}: {error}") from None
    fixed = {"password": url.password, "client_encoding": "utf8", **overrides}
    return make_conninfo("", **_UNLESS_IN_THE_URL | given | fixed)


def engine_for(url: PostgresUrl) -> Engine:
    engine = create_engine(
        "postgresql+psycopg://",
        hide_parameters=True,
        use_native_hstore=False,
        pool_size=8,
        max_overflow=-1,
    )
    details = conninfo(url)

    @event.listens_for(engine, "do_connect")
    def aim(_: object, __: object, arguments: list[Any], ___: object) -> None:
        arguments[:] = [details]

    event.listen(engine, "connect", _configure)
    return engine


class _TextWithoutNul(StrDumperUnknown):
    """PostgreSQL refuses a NUL in text, and a model's reply or a search may hold one."""

    def dump(self, obj: str) -> Buffer | None:
        return obj.replace("\0", "\ufffd").encode()


def _configure(connection: psycopg.Connection[Any], _: object) -> None:
    if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
        raise StoreError(f"its encoding is {encoding}; create it with: createdb -E UTF8")
    connection.adapters.register_dumper(str, _TextWithoutNul)
    connection.execute(_SESSION)
    connection.commit()
