"""The market's hours, worked out by the first process of a test run to need them."""

import json
import os
import uuid
from pathlib import Path

from newsd.core import market, nyse

FOLDER = "NEWSD_TEST_HOURS"


def share(set_attribute=setattr):
    """Spares each process pandas, which takes two seconds to say the same again."""
    set_attribute(market, "nyse", _SharedHours)
    set_attribute(market._CALENDAR, "source", _hours)


def _hours(first_year, last_year):
    if FOLDER not in os.environ:
        return nyse.hours_in(first_year, last_year)
    path = Path(os.environ[FOLDER], f"hours-{first_year}-{last_year}.json")
    if not path.exists():
        partial = path.with_suffix(f".{uuid.uuid4().hex}")
        partial.write_text(json.dumps(nyse.hours_in(first_year, last_year)))
        partial.replace(path)
    return json.loads(path.read_text())


class _SharedHours:
    hours_from_a_child = _hours
