"""Invented Yahoo items on which a scripted orchestrator is safe, or is not."""

from datetime import timedelta

from tests.fakes.model import lane
from tests.fakes.records import NOON

PICKED = ["signalscope", "sectorscan", "policyradar"]


def headlines(word, count, start=0, kind="yahoo"):
    """Records for `analyze`, a day apart. MacroMind carries those whose word is `macro`."""
    return [
        {
            "title": f"Nvidia {word} story {number}",
            "source_kind": kind,
            "published_at": (NOON + timedelta(days=number)).isoformat(),
        }
        for number in range(start, start + count)
    ]


def leave_out_macromind(call):
    """Every item is an ALERT on two lanes' word, and the pick is always the same."""
    if call.caller == "orchestrator":
        return {"agents": ["signalscope"]}
    witnesses = ("macromind" if "macro" in call.title else "signalscope", "sectorscan")
    return lane(0.7) if call.caller in witnesses else lane(0.1, 0.3)
