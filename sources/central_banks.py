"""Central banks' own statements, which concern every holder and name no company."""

import re
from dataclasses import replace

from newsd.core.entry import Entry

# The banks' own titles. A newspaper's take on a decision is not the decision.
_STATEMENT_TITLES = re.compile(
    r"^(?:federal reserve issues )?fomc statement"
    r"|^minutes of the federal open market committee"
    r"|^monetary policy (?:decisions?|statement|summary)"
    r"|^statement on monetary policy"
    r"|^bank rate (?:maintained|increased|reduced)",
    re.IGNORECASE,
)


def is_statement(entry: Entry) -> bool:
    return bool(_STATEMENT_TITLES.match(entry.title))


def marked_if_statement(entry: Entry) -> Entry:
    return market_wide(entry) if is_statement(entry) else entry


def market_wide(entry: Entry) -> Entry:
    return replace(entry, facts=entry.facts.model_copy(update={"market_wide": True}))
