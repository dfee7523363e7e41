"""What one file says about a company."""

from dataclasses import dataclass, field

from newsd.store.facts import Fact
from newsd.store.passages import Passage

ANNUAL_FORMS = ("10-K", "20-F", "40-F")
PERIODIC_FORMS = (*ANNUAL_FORMS, "10-Q")
# Their names do not clash, and where they agree (ProfitLoss, Assets) so do their meanings.
_STANDARD_TAXONOMIES = ("us-gaap", "ifrs-full", "dei", "srt")
# Keeps date arithmetic and the fiscal calendar within bounds whatever a file claims.
PLAUSIBLE_YEARS = range(1980, 2100)


@dataclass(frozen=True)
class FiledReport:
    """The facts and passages parsed from one file."""

    cik: int | None
    name: str
    facts: list[Fact]
    passages: list[Passage] = field(default_factory=list)
    unreadable: int = 0
    """How many facts were left out for a missing date or value."""


def concept_name(taxonomy: str, name: str) -> str:
    return name if taxonomy in _STANDARD_TAXONOMIES else f"{taxonomy}:{name}"


def read_cik(value: object) -> int | None:
    digits = str(value).strip()
    return int(digits) if digits.isdecimal() and len(digits.lstrip("0")) <= 9 else None
