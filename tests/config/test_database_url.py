import pytest

from newsd.config.paths import PostgresUrl, database_location


@pytest.mark.parametrize(
    ("typed", "address", "password"),
    [
        ("postgresql://db/news", "postgresql://db/news", None),
        ("postgres://me:a%2Fb@db:5433/news", "postgresql://me@db:5433/news", "a/b"),
        ("postgresql+psycopg://me:p@s/s#?@db/news", "postgresql://me@db/news", "p@s/s#?"),
        (
            "postgresql://a,b/n?password=x&sslmode=require",
            "postgresql://a,b/n?sslmode=require",
            "x",
        ),
        (
            "postgresql:///news?host=/run/postgresql",
            "postgresql:///news?host=/run/postgresql",
            None,
        ),
    ],
)
def test_the_password_is_kept_apart_from_the_address(typed, address, password):
    assert database_location(typed, None) == PostgresUrl(address, password)


@pytest.mark.parametrize("command", ["status", "run", "worker"])
def test_without_the_extra_the_error_names_it(newsd, monkeypatch, command):
    monkeypatch.setattr("newsd.store.engine.database.find_spec", lambda _: None)
    newsd.configure(database="postgresql://me:hunter2@127.0.0.1/news")
    error = newsd(command, status=2).err
    assert "newsd[postgres]" in error and "hunter2" not in error


def test_a_worker_is_refused_on_sqlite(newsd_on_sqlite):
    assert "newsd run" in newsd_on_sqlite("worker", status=2).err
