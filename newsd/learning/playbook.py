"""What has been learned, for each ticker and kind of news."""

from collections import Counter, defaultdict
from datetime import datetime

from sqlalchemy import Connection

from newsd.config.settings import FeedbackSettings
from newsd.core.feedback import Adjustment, Verdict, VoteRecord
from newsd.core.item import Record
from newsd.core.lanes import SignalType
from newsd.learning.evidence import ACTS_ABOVE, weigh_votes
from newsd.learning.precedents import WORTH_A_REVIEW, PrecedentScorer
from newsd.store import feedback

_ACTIONS: tuple[Adjustment, ...] = ("muted", "raised")
_LESSONS = {"muted": "mute", "raised": "raise"}
_MOST_REASONS = 3


class PlaybookEntry(Record):
    """The votes on one ticker and kind of news, and what newsd does because of them."""

    ticker: str
    signal_type: SignalType
    useful: int
    noise: int
    missed: int
    overrides: int
    leaning: Adjustment | None
    confidence: float
    """From the votes alone. A single signal may get less, for its wording or its score."""
    automatic: bool
    lesson: str
    reasons: tuple[str, ...]
    last_vote_at: datetime


def playbook(
    connection: Connection, settings: FeedbackSettings, now: datetime
) -> list[PlaybookEntry]:
    groups: defaultdict[tuple[str, SignalType], list[VoteRecord]] = defaultdict(list)
    for vote in feedback.newest(connection):
        for ticker in vote.tickers:
            groups[ticker, vote.signal_type].append(vote)
    scorer = PrecedentScorer(settings, now, feedback.oldest_voted_news_at(connection) or now)
    return [_entry(scorer, *key, records) for key, records in sorted(groups.items())]


def _entry(
    scorer: PrecedentScorer, ticker: str, kind: SignalType, records: list[VoteRecord]
) -> PlaybookEntry:
    confidence, action = max(
        (weigh_votes(scorer.precedents(a, records)).confidence, a) for a in _ACTIONS
    )
    is_sure, votes = confidence > ACTS_ABOVE, Counter(vote.verdict for vote in records)
    automatic = is_sure and scorer.settings.enabled and scorer.now >= scorer.trial_ends_at
    if automatic:
        lesson = _LESSONS[action]
    elif is_sure:
        when = f"from {scorer.trial_ends_at:%Y-%m-%d}" if scorer.settings.enabled else "if enabled"
        lesson = f"{_LESSONS[action]} {when}"
    else:
        lesson = (
            f"propose to {_LESSONS[action]}" if confidence >= WORTH_A_REVIEW else "send as scored"
        )
    reasons = tuple(dict.fromkeys(vote.reason for vote in records if vote.reason))
    return PlaybookEntry(
        ticker=ticker,
        signal_type=kind,
        useful=votes[Verdict.USEFUL],
        noise=votes[Verdict.NOISE],
        missed=votes[Verdict.MISSED],
        overrides=sum(vote.overrides for vote in records),
        leaning=action if confidence else None,
        confidence=round(confidence, 3),
        automatic=automatic,
        lesson=lesson,
        reasons=reasons[:_MOST_REASONS],
        last_vote_at=records[0].voted_at,
    )
