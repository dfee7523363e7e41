"""Labelled news: the set that ships, or a user's own file."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files

from newsd.core.errors import InputError
from newsd.core.files import MEGABYTE, decode_text
from newsd.core.text import one_line, shorten, without_code_fences
from newsd.core.urgency import Urgency
from newsd.sources.records import BadRecord, NewsRecord, read_records

MAX_FILE_BYTES = 20 * MEGABYTE
_TITLE_FIELDS = {"title", "headline"}
_LABEL_FIELDS = ("label", "expected", "should_alert", "urgency", "tier", "alert")
_KIND_FIELDS = ("kind", "category")
_YES = {"YES", "Y", "TRUE", "1", "1.0", "WAHR", "VRAI", "VERDADERO"}
_NO = {"NO", "N", "FALSE", "0", "0.0", "FALSCH", "FAUX", "FALSO"}
_LINES_ABOVE_HEADER = 20
# Labels that a chat model wrote come inside one.
_COMMENT = re.compile(r"^(#|//).*", re.MULTILINE)

_Numbered = Iterator[tuple[int, object]]


@dataclass(frozen=True, slots=True)
class LabelledExample:
    record: NewsRecord
    should_alert: bool
    tier: Urgency | None
    """None when the label is only a yes or a no."""
    kind: str


def shipped_examples() -> list[LabelledExample]:
    return read_examples(files(__package__).joinpath("labelled.tsv").read_bytes())


def read_examples(data: bytes) -> list[LabelledExample]:
    """Parse CSV or JSON. One bad record fails the whole file, as a partial score would mislead."""
    text = without_code_fences(decode_text(data))
    bare = _COMMENT.sub("", text)
    examples = []
    for line, fields in _from_json(bare) if bare.lstrip()[:1] in ("[", "{") else _from_table(text):
        try:
            examples.append(_example(fields))
        except InputError as error:
            raise InputError(f"line {line}: {error}") from None
    if not examples:
        raise InputError("there are no labelled records in it")
    return examples


def sample(examples: Sequence[LabelledExample], size: int) -> list[LabelledExample]:
    """A repeatable sample that keeps the proportion of alerts."""
    if not 0 < size < len(examples):
        return list(examples)
    by_label = sorted(examples, key=lambda example: example.should_alert)
    return [by_label[(2 * n + 1) * len(by_label) // (2 * size)] for n in range(size)]


def _from_json(text: str) -> _Numbered:
    """JSON Lines, an array, or objects spread over lines."""
    decoder, gap = json.JSONDecoder(strict=False), re.compile(r"[\s,\ufeff\u200b]*")
    line, counted_to, position = 1, 0, 0
    in_array = text.lstrip().startswith("[") and text.rstrip().endswith("]")
    if in_array:
        text = text.replace("[", " ", 1).rstrip()[:-1]
    while (spaces := gap.match(text, position)) and spaces.end() < len(text):
        line, counted_to = line + text.count("\n", counted_to, spaces.end()), spaces.end()
        try:
            value, position = decoder.raw_decode(text, spaces.end())
        except (ValueError, RecursionError) as error:
            why = error.msg if isinstance(error, json.JSONDecodeError) else "too deep or too long"
            raise InputError(f"line {line}: not valid JSON: {why}") from None
        yield line, value


def _from_table(text: str) -> _Numbered:
    lines = io.StringIO(text).readlines()
    above, delimiter = _header_of(lines)
    # Strict, or one stray quote would swallow the rows after it without a word.
    rows = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True, strict=True)
    line = above + 1
    try:
        names = next(rows)
        line = above + rows.line_num + 1
        for cells in rows:
            if any(cell.strip() for cell in cells[len(names) :]):
                raise InputError(f"line {line}: more cells than the header; quote any commas")
            if any(cell.strip() for cell in cells) and cells != names:
                yield line, dict(zip(names, cells, strict=False))
            line = above + rows.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: not valid CSV ({error}); check its quotes") from None


def _header_of(lines: Sequence[str]) -> tuple[int, str]:
    for index, line in enumerate(lines[:_LINES_ABOVE_HEADER]):
        for delimiter in ",;\t|":
            names = {_field_name(cell) for cell in line.split(delimiter)}
            if names & _TITLE_FIELDS and names.intersection(_LABEL_FIELDS):
                return index, delimiter
    raise InputError("not JSON Lines, or a CSV file with columns headed title and label")


def _example(raw: object) -> LabelledExample:
    if not isinstance(raw, dict):
        raise InputError("the record is not an object")
    fields = {_field_name(name): value for name, value in raw.items()}
    (record,) = read_records(json.dumps([fields]).encode())
    if isinstance(record, BadRecord):
        raise InputError(record.error)
    label = _first_of(_LABEL_FIELDS, fields)
    tier = Urgency.__members__.get(label.upper())
    if tier is None and label.upper() not in _YES | _NO:
        found = f"the label is {shorten(label, 30)!r}" if label else "there is no label"
        raise InputError(f"{found}; write FLASH, ALERT, DIGEST or FYI, or yes or no")
    kind = shorten(_first_of(_KIND_FIELDS, fields).lower(), 40) or record.source_kind
    return LabelledExample(record, tier.is_alert if tier else label.upper() in _YES, tier, kind)


def _first_of(names: Sequence[str], fields: Mapping[str, object]) -> str:
    value = next((fields[name] for name in names if name in fields), None)
    return "" if value is None else one_line(str(value))


def _field_name(heading: str) -> str:
    return "_".join(one_line(heading).strip("\"' ").lower().replace("-", " ").split())
