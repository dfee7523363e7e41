"""The user's votes, and a change of delivery that rests on them."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from newsd.core.lanes import SignalType
from newsd.core.record import Record
from newsd.core.text import count_of, shorten

Adjustment = Literal["muted", "raised"]
"""How the user's own feedback changes a delivery to a person."""


VERBS: dict[Adjustment, str] = {"muted": "mute", "raised": "raise"}
CANNOT_BE: dict[Adjustment, str] = {
    "muted": "only a chat or e-mail destination with digests can be muted",
    "raised": "only a chat or e-mail destination can be sent more",
}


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
    accepts: Adjustment | None = None
    """The proposal that it said yes to. newsd then does that to all news like this."""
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
    by_request: bool = False
    """It rests on an accepted proposal, not on precedents."""
    changes_nothing: bool = False
    """No destination would get the signal differently, so there is nothing to answer."""
    more_contrary: int = 0
    """How many votes against there are besides `contrary`."""

    @property
    def adjustment(self) -> Adjustment | None:
        return self.action if self.acted else None

    @property
    def headline(self) -> str:
        done, sure = self.action.capitalize(), f"{self.confidence:.0%} sure"
        if self.changes_nothing:
            return f"Not {self.action}, though your votes point that way: {self.held_back_by}."
        if not self.acted:
            doubt = f"Not {self.action}, as {self.held_back_by}."
            return f"{doubt} Your votes suggest that you would want it {self.action} ({sure})."
        if self.by_story_vote:
            return f"{done} by your vote on this story."
        return f"{done}, as you asked." if self.by_request else f"{done} by your feedback ({sure})."

    def in_words(self) -> list[str]:
        lines = [self.headline]
        for side, cited, more in self.sides:
            lines += [f"{side}: {case.in_words()}" for case in cited]
            lines += [f"{side}: {count_of(more, 'more vote')}."] if more else []
        return lines

    @property
    def sides(self) -> tuple[tuple[str, tuple[Vote, ...], int], ...]:
        """For and against: the votes that are cited, and how many more there are."""
        more_cases = self.precedents - len(self.cases)
        return ("For", self.cases, more_cases), ("Against", self.contrary, self.more_contrary)
