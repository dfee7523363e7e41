"""The NYSE's hours by year. The only module that imports the calendar library, and pandas with it.

Run as a program, it prints them as JSON.
"""

import json
import subprocess
import sys

# For each trading day: when the early session opens, the open, the close, when the late one ends.
Hours = dict[str, list[str]]

CHILD_TIMEOUT_S = 30


def hours_in(first_year: int, last_year: int) -> Hours:
    import pandas_market_calendars

    schedule = pandas_market_calendars.get_calendar("NYSE").schedule(
        f"{first_year}-01-01", f"{last_year}-12-31", start="pre", end="post"
    )
    rows = schedule[["pre", "market_open", "market_close", "post"]].itertuples()
    return {f"{day:%Y-%m-%d}": [stamp.isoformat() for stamp in stamps] for day, *stamps in rows}


def hours_from_a_child(first_year: int, last_year: int) -> Hours:
    """As `hours_in`, but in a child process if it can, as pandas would hold 60 MB for ever."""
    command = [sys.executable, "-P", __file__, str(first_year), str(last_year)]
    try:
        # A session of its own, or Ctrl-C would reach it too.
        child = subprocess.run(
            command,
            capture_output=True,
            check=True,
            start_new_session=True,
            timeout=CHILD_TIMEOUT_S,
        )
    except (OSError, subprocess.SubprocessError):
        return hours_in(first_year, last_year)
    return dict(json.loads(child.stdout))


if __name__ == "__main__":
    json.dump(hours_in(int(sys.argv[1]), int(sys.argv[2])), sys.stdout)
