"""The user's votes, and a change of delivery that rests on them."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from newsd.core.lanes import SignalType
from newsd.core.record import Record
from newsd.core.text import shorten

Adjustment = Literal["muted", "raised"]
"""How the user's own feedback changes a delivery to a person."""


class Verdict(StrEnum):
    USEFUL = "useful"
    NOISE = "noise"
    MISSED = "missed"
    """It should have interrupted the user, and did not."""


class Vote(Record):
    signal_id: str
    verdict: Verdict
    reason: str = ""
    voted_at: datetime
    title: str

    def in_words(self) -> str:
        reason = f": {self.reason}" if self.reason else ""
        return f"“{shorten(self.title, 80)}” ({self.verdict}, {self.voted_at:%Y-%m-%d}{reason})"


class VoteRecord(Vote):
    """A vote on a story, cast on any of its signals. The news that it copies is the lead's."""

    story_id: str
    after: Adjustment | None = None
    """What newsd had done to the story by itself."""
    published_at: datetime
    tickers: tuple[str, ...]
    signal_type: SignalType
    impact_score: float

    @property
    def overrides(self) -> bool:
        return self.after == ("raised" if self.verdict is Verdict.NOISE else "muted")


class Proposal(Record):
    action: Adjustment
    acted: bool
    """If not, the signal went as scored."""
    confidence: float
    model_confidence: float
    evidence_confidence: float
    held_back_by: str | None = None
    precedents: int
    cases: tuple[Vote, ...]
    """The weightiest of the precedents."""
    contrary: tuple[Vote, ...] = ()
    by_story_vote: bool = False
    """It rests on the vote on this very story, not on precedents."""

    @property
    def adjustment(self) -> Adjustment | None:
        return self.action if self.acted else None

    @property
    def headline(self) -> str:
        if self.acted and self.by_story_vote:
            return f"{self.action.capitalize()} by your vote on this story."
        if self.acted:
            return (
                f"{self.action.capitalize()} by your feedback (confidence {self.confidence:.2f})."
            )
        doubt = f"confidence {self.confidence:.2f}: {self.held_back_by}"
        return f"Left as scored, though your feedback suggests it be {self.action} ({doubt})."

    def in_words(self) -> list[str]:
        return [
            self.headline,
            *(f"For: {case.in_words()}" for case in self.cases),
            *(f"Against: {case.in_words()}" for case in self.contrary),
        ]
