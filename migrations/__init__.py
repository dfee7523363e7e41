"""Alembic migrations for the database."""
