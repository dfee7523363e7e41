"""Full-text indexes over signals and the prose of filings."""

from alembic import op

revision = "0002"
down_revision = "0001"

# As in FTS5, words end at any punctuation, lose their accents and are stemmed, and none is ignored.
_POSTGRES_WORDS = r"""
CREATE TEXT SEARCH DICTIONARY stems (TEMPLATE = snowball, LANGUAGE = english);
CREATE TEXT SEARCH CONFIGURATION words (COPY = simple);
ALTER TEXT SEARCH CONFIGURATION words ALTER MAPPING FOR asciiword WITH stems;
CREATE FUNCTION unaccented(text) RETURNS text IMMUTABLE
    RETURN regexp_replace(normalize($1, NFD), '[\u0300-\u036f]', '', 'g');
CREATE FUNCTION words_of(text) RETURNS tsvector IMMUTABLE
    RETURN to_tsvector('words', regexp_replace(unaccented($1),
        '[!-/:-@[-`{-~\u00a0-\u00bf\u2000-\u20cf\u3000-\u303f\uff01-\uff0f\uff1a-\uff20]',
        ' ', 'g'));
CREATE FUNCTION search_for(text) RETURNS tsquery IMMUTABLE
    RETURN websearch_to_tsquery('words', unaccented($1))
"""


def upgrade() -> None:
    connection = op.get_bind()
    in_postgres = connection.dialect.name == "postgresql"
    if in_postgres:
        connection.exec_driver_sql(_POSTGRES_WORDS)
    for table in ("signal_texts", "passages"):
        (_index_in_postgres if in_postgres else _index_in_sqlite)(table, f"{table}_fts")


def _index_in_postgres(table: str, index: str) -> None:
    """The view has the shape of an FTS5 table, so that one query serves both."""
    op.execute(f"CREATE INDEX {index}_words ON {table} USING gin (words_of(text))")
    op.execute(f"CREATE VIEW {index} AS SELECT id AS rowid, words_of(text) AS text FROM {table}")


def _index_in_sqlite(table: str, index: str) -> None:
    add = f"INSERT INTO {index} (rowid, text) VALUES (new.id, new.text);"
    drop = f"INSERT INTO {index} ({index}, rowid, text) VALUES ('delete', old.id, old.text);"
    op.execute(
        f"CREATE VIRTUAL TABLE {index} USING fts5(text, content={table}, content_rowid=id, "
        "tokenize='porter unicode61 remove_diacritics 2')"
    )
    for event, steps in (("insert", add), ("delete", drop), ("update", drop + add)):
        op.execute(f"CREATE TRIGGER {index}_{event} AFTER {event} ON {table} BEGIN {steps} END")
