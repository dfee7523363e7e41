"""Queries that coordinate workers. PostgreSQL only."""
