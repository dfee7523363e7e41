"""Reads each item once: the role, kind, frame, stage and figures of its news."""
