"""Emptying the outbox: one worker for each destination."""
