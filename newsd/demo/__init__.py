"""Invented sources on loopback, for `newsd demo`."""
