"""What several workers need between them. SQLite has one daemon, and needs none of it."""

from alembic import op

revision = "0003"
down_revision = "0002"

_MODEL_TURNS = """
CREATE TABLE model_turns (
    holder text NOT NULL,
    ticket bigint NOT NULL,
    can_wait boolean NOT NULL,
    rank double precision NOT NULL,
    started_at timestamptz,
    held_until timestamptz NOT NULL,
    PRIMARY KEY (holder, ticket)
)
"""
_HANDOVERS = "CREATE TABLE handovers (id bigserial PRIMARY KEY, body text NOT NULL)"
_WAKE_THE_OWNER = """
CREATE FUNCTION wake_owner() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NOTIFY newsd_owner;
    RETURN NULL;
END $$;
CREATE TRIGGER wake_owner AFTER INSERT ON outbox FOR EACH ROW EXECUTE FUNCTION wake_owner();
CREATE TRIGGER wake_owner AFTER INSERT ON handovers FOR EACH ROW EXECUTE FUNCTION wake_owner()
"""
# Readers follow new signals by this id, so none may appear below one that they have seen.
_NUMBER_SIGNALS_AS_THEY_COMMIT = """
CREATE FUNCTION number_at_commit() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(-1);
    UPDATE signal_texts SET id = DEFAULT WHERE id = new.id;
    RETURN NULL;
END $$;
CREATE CONSTRAINT TRIGGER number_at_commit AFTER INSERT ON signal_texts
    DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION number_at_commit()
"""


def upgrade() -> None:
    connection = op.get_bind()
    if connection.dialect.name != "postgresql":
        return
    from procrastinate.schema import SchemaManager

    ours = (_MODEL_TURNS, _HANDOVERS, _WAKE_THE_OWNER, _NUMBER_SIGNALS_AS_THEY_COMMIT)
    for script in (SchemaManager.get_schema(), *ours):
        connection.exec_driver_sql(script, execution_options={"no_parameters": True})
