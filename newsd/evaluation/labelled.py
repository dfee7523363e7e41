"""Headlines labelled one by one: the set that ships, or a user's own file."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

from newsd.core.errors import InputError
from newsd.core.text import shorten
from newsd.core.urgency import Urgency
from newsd.evaluation.rows import KIND_FIELDS, LABEL_FIELDS, Row, parse_each, read_rows
from newsd.sources.records import NewsRecord

_YES = {"YES", "Y", "TRUE", "1", "1.0", "WAHR", "VRAI", "VERDADERO"}
_NO = {"NO", "N", "FALSE", "0", "0.0", "FALSCH", "FAUX", "FALSO"}


@dataclass(frozen=True, slots=True)
class LabelledExample:
    record: NewsRecord
    should_alert: bool
    tier: Urgency | None
    """None when the label is only a yes or a no."""
    kind: str


def shipped_examples() -> list[LabelledExample]:
    return examples_in(read_rows(files(__package__).joinpath("labelled.tsv").read_bytes()))


def examples_in(rows: Sequence[Row]) -> list[LabelledExample]:
    return parse_each(rows, _example)


def sample(examples: Sequence[LabelledExample], size: int) -> list[LabelledExample]:
    """A repeatable sample that keeps the proportion of alerts."""
    if not 0 < size < len(examples):
        return list(examples)
    by_label = sorted(examples, key=lambda example: example.should_alert)
    return [by_label[(2 * n + 1) * len(by_label) // (2 * size)] for n in range(size)]


def _example(row: Row) -> LabelledExample:
    record, label = row.record(), row.text(*LABEL_FIELDS)
    tier = Urgency.__members__.get(label.upper())
    if tier is None and label.upper() not in _YES | _NO:
        found = f"the label is {shorten(label, 30)!r}" if label else "there is no label"
        raise InputError(f"{found}; write FLASH, ALERT, DIGEST or FYI, or yes or no")
    kind = shorten(row.text(*KIND_FIELDS).lower(), 40) or record.source_kind
    return LabelledExample(record, tier.is_alert if tier else label.upper() in _YES, tier, kind)
