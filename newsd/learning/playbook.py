"""What has been learned, for each ticker and kind of news."""

from collections import Counter, defaultdict
from datetime import datetime

from sqlalchemy import Connection

from newsd.config.settings import FeedbackSettings
from newsd.core.feedback import Adjustment, Verdict, VoteRecord
from newsd.core.item import Record
from newsd.core.lanes import SignalType
from newsd.learning.evidence import ACTS_ABOVE, weigh
from newsd.learning.precedents import WORTH_A_REVIEW, PrecedentScorer
from newsd.store import feedback

_ACTIONS: tuple[Adjustment, ...] = ("muted", "raised")
_LESSONS = {"muted": "mute", "raised": "raise"}
_MOST_REASONS = 3


class Play(Record):
    ticker: str
    signal_type: SignalType
    useful: int
    noise: int
    missed: int
    overrides: int
    leaning: Adjustment | None
    confidence: float
    """The evidence's. A single signal may get less, for its wording or its score."""
    automatic: bool
    lesson: str
    reasons: tuple[str, ...]
    last_vote_at: datetime


def playbook(connection: Connection, settings: FeedbackSettings, now: datetime) -> list[Play]:
    groups: defaultdict[tuple[str, SignalType], list[VoteRecord]] = defaultdict(list)
    for case in feedback.newest(connection):
        for ticker in case.tickers:
            groups[ticker, case.signal_type].append(case)
    bench = PrecedentScorer(settings, now, feedback.judged_since(connection) or now)
    return [_play(bench, *key, cases) for key, cases in sorted(groups.items())]


def _play(bench: PrecedentScorer, ticker: str, kind: SignalType, cases: list[VoteRecord]) -> Play:
    confidence, action = max((weigh(bench.precedents(a, cases)).confidence, a) for a in _ACTIONS)
    is_sure, votes = confidence > ACTS_ABOVE, Counter(case.verdict for case in cases)
    automatic = is_sure and bench.settings.enabled and bench.now >= bench.trial_ends_at
    if automatic:
        lesson = _LESSONS[action]
    elif is_sure:
        when = f"from {bench.trial_ends_at:%Y-%m-%d}" if bench.settings.enabled else "if enabled"
        lesson = f"{_LESSONS[action]} {when}"
    else:
        lesson = (
            f"propose to {_LESSONS[action]}" if confidence >= WORTH_A_REVIEW else "send as scored"
        )
    return Play(
        ticker=ticker,
        signal_type=kind,
        useful=votes[Verdict.USEFUL],
        noise=votes[Verdict.NOISE],
        missed=votes[Verdict.MISSED],
        overrides=sum(case.overrides for case in cases),
        leaning=action if confidence else None,
        confidence=round(confidence, 3),
        automatic=automatic,
        lesson=lesson,
        reasons=tuple(dict.fromkeys(case.reason for case in cases if case.reason))[:_MOST_REASONS],
        last_vote_at=cases[0].voted_at,
    )
