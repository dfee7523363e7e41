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
# Matches only a headline whose subject is the bank, as reactions to a move only repeat it.
_BANK_MOVES_RATES = re.compile(
    r"(?:[^:,-]{1,30}[:,-] ?)?(?:the )?(?:u\.?s\.? )?"
    r"(?:(?:fed|federal reserve|fomc|ecb|european central bank|bo[ej]|bank of (?:england|japan))"
    r" (?:unexpectedly )?(?:(?:cuts|slashes|lowers|raises|hikes|lifts)\b.{0,40}(?:rate|point|bp)"
    r"|(?:makes|delivers|announces|surprises|shocks|stuns)\b.{0,50}\b(?:cut|hike|increase)\b)"
    r"|(?:美联储|欧洲央行|日本央行|英国央行)(?:宣布)?(?:紧急|意外)[降加]息)",
    re.IGNORECASE,
)
_OUT_OF_TURN = re.compile(
    r"emergency|unscheduled|inter-?meeting|between meetings|surpris|unexpected|紧急|意外",
    re.IGNORECASE,
)


def may_report_an_emergency(title: str) -> bool:
    """Whether a headline reports a surprise rate move, which passes the filter from any feed."""
    return bool(_OUT_OF_TURN.search(title) and _BANK_MOVES_RATES.match(title))


def is_statement(entry: Entry) -> bool:
    return bool(_STATEMENT_TITLES.match(entry.title))


def marked_if_statement(entry: Entry) -> Entry:
    return market_wide(entry) if is_statement(entry) else entry


def market_wide(entry: Entry) -> Entry:
    return replace(entry, facts=entry.facts.model_copy(update={"market_wide": True}))
