"""What a question asks to be looked up and calculated."""

from datetime import date
from enum import StrEnum

from newsd.core.item import Record
from newsd.research.ask.period_refs import PeriodRef


class Operation(StrEnum):
    VALUE = "value"
    EACH = "each"
    GROWTH = "growth"
    """Over time, as a percentage."""
    CHANGE = "change"
    """Over time, as an amount."""
    COMPOUND_GROWTH = "compound_growth"
    DIFFERENCE = "difference"
    """Between two companies, figures or periods."""
    PERCENT_DIFFERENCE = "percent_difference"
    TOTAL = "total"
    AVERAGE = "average"
    SHARE = "share"
    RATIO = "ratio"


class Query(Record):
    tickers: tuple[str, ...] = ()
    candidates: tuple[str, ...] = ()
    """The companies that share a name in the question."""
    metrics: tuple[str, ...] = ()
    """For a share or ratio, the numerator first."""
    is_margin: bool = False
    """The first metric is wanted as a share of the second, whatever is then done with that."""
    whens: tuple[PeriodRef, ...] = ()
    is_range: bool = False
    is_paired: bool = False
    """Each company has its own period."""
    is_compared: bool = False
    is_signed: bool = False
    """The first is set against the second, whichever is the larger."""
    of_growth_rates: Operation | None = None
    """Set if each period has a growth rate of its own: what is to be done with those."""
    is_relative_only: bool = False
    """As in "the year before 2024", where 2024 itself is not wanted."""
    operation: Operation = Operation.VALUE
    step: int | None = None
    """How many quarters back the period compared with lies, if the question says."""
    pick: int = 0
    """1 for the highest of several, -1 for the lowest."""
    as_first_filed: bool = False
    known_on: date | None = None
    currency: str | None = None
    is_about_now: bool = False
    is_about_the_future: bool = False
    is_follow_up: bool = False
    unexplained: tuple[str, ...] = ()
    """Words that may make it another figure, such as a product, a region or "adjusted"."""
    is_qualified: bool = False
    """Some of them surely do, so no model may restate the question without them."""
    subject: tuple[str, ...] = ()
    """With `metric_words`, what a concept that has no metric is matched against."""
    metric_words: tuple[str, ...] = ()
