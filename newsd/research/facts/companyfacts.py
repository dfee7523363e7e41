"""Reading SEC's companyfacts file: every number a company has tagged, from every filing."""

import json
import math
from collections.abc import Iterator
from datetime import date
from typing import Any

from newsd.core.errors import InputError
from newsd.core.text import one_line
from newsd.research.facts.report import PLAUSIBLE_YEARS, FiledReport, concept_name, read_cik
from newsd.store.facts import Fact


def read_companyfacts(text: str) -> FiledReport:
    try:
        document = json.loads(text)
    except ValueError as error:
        raise InputError(f"the JSON is broken or cut short: {error}") from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    if not isinstance(document, dict) or not isinstance(document.get("facts"), dict):
        raise InputError('this JSON is not a companyfacts file: it has no "facts" object')
    found = [_fact(*row) for row in _rows(document["facts"])]
    facts = [fact for fact in found if fact]
    return FiledReport(
        cik=read_cik(document.get("cik")),
        name=one_line(str(document.get("entityName") or "")),
        facts=facts,
        unreadable=len(found) - len(facts),
    )


def _rows(taxonomies: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
    for taxonomy, concepts in taxonomies.items():
        for name, concept in _object(concepts).items():
            for unit, rows in _object(_object(concept).get("units")).items():
                labels = one_line(concept_name(taxonomy, name)), one_line(unit)
                yield from ((*labels, row) for row in (rows if isinstance(rows, list) else [rows]))


def _fact(concept: str, unit: str, row: Any) -> Fact | None:
    try:
        days = row.get("start") or row["end"], row["end"], row["filed"]
        start, end, filed = map(date.fromisoformat, days)
        value, year = float(row["val"]), row.get("fy")
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
        return None
    is_plausible = all(day.year in PLAUSIBLE_YEARS for day in (start, end, filed))
    if not is_plausible or start > end or not math.isfinite(value) or isinstance(row["val"], bool):
        return None
    accession, form, period = (one_line(str(row.get(key) or "")) for key in ("accn", "form", "fp"))
    year = year if year in PLAUSIBLE_YEARS else None
    return Fact(concept, "", unit, start, end, filed, accession, value, form, year, period or None)


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
