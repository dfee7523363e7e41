"""Full-text indexes over signals and the prose of filings."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for table in ("signal_texts", "passages"):
        index = f"{table}_fts"
        add = f"INSERT INTO {index} (rowid, text) VALUES (new.id, new.text);"
        drop = f"INSERT INTO {index} ({index}, rowid, text) VALUES ('delete', old.id, old.text);"
        op.execute(
            f"CREATE VIRTUAL TABLE {index} USING fts5(text, content={table}, content_rowid=id, "
            "tokenize='porter unicode61 remove_diacritics 2')"
        )
        for event, steps in (("insert", add), ("delete", drop), ("update", drop + add)):
            op.execute(f"CREATE TRIGGER {index}_{event} AFTER {event} ON {table} BEGIN {steps} END")
