"""A database of its own for each test, on the server that NEWSD_TEST_POSTGRES names."""

import os
import subprocess
import uuid
from contextlib import contextmanager

from newsd.config.paths import postgres_url

SERVER = os.environ.get("NEWSD_TEST_POSTGRES")
"""A URL with no database's name, for a role that may create databases."""


def new_database(options=""):
    name = f"test_{uuid.uuid4().hex}"
    run(postgres_url(f"{SERVER}/postgres"), f"CREATE DATABASE {name} {options}")
    return f"{SERVER}/{name}"


def drop(url):
    name = url.address.rpartition("/")[2]
    run(postgres_url(f"{SERVER}/postgres"), f"DROP DATABASE {name} WITH (FORCE)")


def run(url, statement, values=()):
    import psycopg
    from psycopg.types.string import TextLoader

    with psycopg.connect(url.address, password=url.password, autocommit=True) as connection:
        connection.adapters.register_loader("json", TextLoader)  # as SQLite gives it
        cursor = connection.execute(statement, values)
        return cursor.fetchall() if cursor.description else []


def dump(url):
    tables = run(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    return repr([run(url, f'SELECT * FROM "{name}"') for (name,) in tables]).encode()


@contextmanager
def shut_out(url):
    """What a stopped server does to one database's clients, sparing the other tests'."""
    server, name = postgres_url(f"{SERVER}/postgres"), url.address.rpartition("/")[2]
    run(server, f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    run(server, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [name])
    try:
        yield
    finally:
        run(server, f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")


@contextmanager
def read_only(url):
    """As after a fail-over to a replica that nobody promoted."""
    server, name = postgres_url(f"{SERVER}/postgres"), url.address.rpartition("/")[2]

    def switch(value):
        run(server, f"ALTER DATABASE {name} SET default_transaction_read_only = {value}")
        ending = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s"
        run(server, ending, [name])

    switch("on")
    try:
        yield
    finally:
        switch("off")


def restart():
    """As after a power cut: no checkpoint, and every session ends."""
    subprocess.run(os.environ["NEWSD_TEST_POSTGRES_RESTART"], shell=True, check=True)
