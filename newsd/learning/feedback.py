"""Taking votes, and consulting them. Each call runs inside its caller's transaction."""

from datetime import datetime, timedelta

from sqlalchemy import Connection

from newsd.config.settings import FeedbackSettings
from newsd.core.errors import InputError
from newsd.core.feedback import Verdict, VoteRecord
from newsd.core.signal import Signal, Timing
from newsd.core.text import one_line, shorten
from newsd.learning.precedents import PrecedentScorer, action_for
from newsd.learning.similarity import News
from newsd.store import feedback as stored
from newsd.store import item_queries, outbox, signals
from newsd.store.tables.alerts import DeliveryState

MAX_REASON_CHARS = 300
REVIEW_FOR = timedelta(days=30)

_CASES_A_SIDE = 200
_RECENT_CASES = 500
_MOST_CANDIDATES = 50
_SIDES = ((Verdict.NOISE,), (Verdict.USEFUL, Verdict.MISSED))


def consult(connection: Connection, settings: FeedbackSettings, signal: Signal) -> Signal:
    """The signal, with whatever earlier votes propose. With no votes it costs one index look-up."""
    action = action_for(signal)
    if not (settings.enabled and action) or signal.timing is Timing.OLD:
        return signal
    oldest_voted_news_at = stored.oldest_voted_news_at(connection)
    if not oldest_voted_news_at:
        return signal
    tickers = News.of_signal(signal).tickers
    if action == "raised" and not any(
        stored.on_ticker(connection, t, [Verdict.MISSED], 1) for t in tickers
    ):
        return signal
    # Each side has a look-up of its own, so that neither can crowd the other out.
    by_ticker = [
        [
            case
            for side in _SIDES
            for case in stored.on_ticker(connection, ticker, side, _CASES_A_SIDE)
        ]
        for ticker in tickers
    ]
    scorer = PrecedentScorer(settings, signal.created_at, oldest_voted_news_at)
    proposal = scorer.propose(signal, action, by_ticker, stored.newest(connection, _RECENT_CASES))
    return signal.model_copy(update={"feedback": proposal})


def vote(
    connection: Connection, signal: Signal, verdict: Verdict, reason: str, now: datetime
) -> VoteRecord:
    """A vote for a muted alert also sends it, unless a digest has taken it already."""
    case = vote_record_of(signal, verdict, reason, now)
    stored.save(connection, case)
    if case.after == "muted" and case.overrides:
        held = outbox.newest(connection, None, states=[DeliveryState.FOR_DIGEST], ids=[signal.id])
        for each in (each for each in held if each.reason == "muted" and not each.sent_in):
            outbox.change(
                connection, [each], state=DeliveryState.WAITING, reason=None, next_try_at=now
            )
    return case


def vote_record_of(signal: Signal, verdict: Verdict, reason: str, now: datetime) -> VoteRecord:
    reason = one_line(reason)
    if len(reason) > MAX_REASON_CHARS:
        raise InputError(f"the reason is over the limit of {MAX_REASON_CHARS} characters")
    return VoteRecord(
        signal_id=signal.id,
        verdict=verdict,
        reason=reason,
        voted_at=now,
        title=signal.item.title,
        after=signal.feedback.adjustment if signal.feedback else None,
        published_at=signal.item.published_at,
        tickers=News.of_signal(signal).tickers,
        signal_type=signal.signal_type,
        impact_score=signal.impact_score,
    )


def verdict_on_proposal(signal: Signal, *, agrees: bool) -> Verdict:
    """The vote that accepts, or overrides, what was proposed for the signal."""
    if not signal.feedback:
        raise InputError("nothing was muted, raised or proposed for this signal")
    if signal.feedback.action == "raised":
        return Verdict.MISSED if agrees else Verdict.NOISE
    if agrees:
        return Verdict.NOISE
    return Verdict.MISSED if signal.feedback.acted else Verdict.USEFUL


def signal_meant(connection: Connection, text: str) -> Signal:
    """From an id, a link or a piece of the title. A repeat stands for its story's signal."""
    text = one_line(text)
    found = item_queries.find(connection, text, _MOST_CANDIDATES) if text else []
    found = [each for each in found if each.item.title.lower() == text.lower()] or found
    scored = (signals.for_item(connection, each.shares_signal_of or each.item.id) for each in found)
    candidates = list({signal.id: signal for signal in scored if signal}.values())
    if len(candidates) > 1:
        listed = "; ".join(f"{s.id} ({shorten(s.item.title, 50)})" for s in candidates[:5])
        raise InputError(f"several signals fit, so give one's id: {listed}")
    if found and not candidates:
        note = found[0].note or "it named no watched company, or is still in the inbox"
        raise InputError(f"that item has no signal to vote on: {note}. See: newsd watch add")
    if not candidates:
        raise InputError(f"no signal fits {shorten(text, 60)!r}; see: newsd signals")
    return candidates[0]


def review_queue(
    connection: Connection, now: datetime, limit: int | None, *, acted: bool = False
) -> list[Signal]:
    return stored.unanswered(connection, now - REVIEW_FOR, limit, acted=acted)
