"""The rows of a labelled file: CSV or JSON, gzipped or not.

One bad row fails the whole file, as a partial score would mislead.
"""

import csv
import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from newsd.core.errors import InputError
from newsd.core.files import MEGABYTE, decode_text, read_stream
from newsd.core.text import one_line, without_code_fences
from newsd.sources.records import NewsRecord, news_record

T = TypeVar("T")

MAX_FILE_BYTES = 50 * MEGABYTE
LABEL_FIELDS = ("label", "expected", "should_alert", "urgency", "tier", "alert")
EVENT_FIELDS = ("event", "level")
KIND_FIELDS = ("kind", "category")
_TITLE_FIELDS = {"title", "headline"}
_LINES_ABOVE_HEADER = 20
_GZIP_MARK = b"\x1f\x8b"
_COMMENT = re.compile(r"^(#|//).*", re.MULTILINE)

_Numbered = Iterator[tuple[int, object]]


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    fields: Mapping[str, object]

    def has(self, *names: str) -> bool:
        return any(name in self.fields for name in names)

    def text(self, *names: str) -> str:
        """The first of these fields that it has, or nothing."""
        value = next((self.fields[name] for name in names if name in self.fields), None)
        return "" if value is None else one_line(str(value))

    def record(self) -> NewsRecord:
        return news_record(self.fields)


def read_rows(data: bytes) -> list[Row]:
    # Labels that a chat model wrote come inside a code fence.
    text = without_code_fences(decode_text(_unpacked(data)))
    bare = _COMMENT.sub("", text)
    rows = []
    for line, raw in _from_json(bare) if bare.lstrip()[:1] in ("[", "{") else _from_table(text):
        if not isinstance(raw, dict):
            raise InputError(f"line {line}: the record is not an object")
        rows.append(Row(line, {_field_name(name): value for name, value in raw.items()}))
    if not rows:
        raise InputError("there are no labelled records in it")
    return rows


def parse_each(rows: Sequence[Row], parse: Callable[[Row], T]) -> list[T]:
    """An `InputError` from `parse` is prefixed with the row's line."""
    parsed = []
    for row in rows:
        try:
            parsed.append(parse(row))
        except InputError as error:
            raise InputError(f"line {row.line}: {error}") from None
    return parsed


def _unpacked(data: bytes) -> bytes:
    if not data.startswith(_GZIP_MARK):
        return data
    try:
        packed = io.BufferedReader(gzip.GzipFile(fileobj=io.BytesIO(data)))
        return read_stream(packed, MAX_FILE_BYTES, "when unpacked")
    except (OSError, EOFError, zlib.error):
        raise InputError("the gzip file is damaged or cut short") from None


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
            if names & _TITLE_FIELDS and names.intersection((*LABEL_FIELDS, *EVENT_FIELDS)):
                return index, delimiter
    raise InputError(
        "not JSON Lines, or a CSV file with columns headed title and label "
        "(for a whole feed: headline, published_at, event and level)"
    )


def _field_name(heading: str) -> str:
    return "_".join(one_line(heading).strip("\"' ").lower().replace("-", " ").split())
