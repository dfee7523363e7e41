"""Takes votes, consults them and sums them up, always inside the caller's transaction."""

from collections import Counter, defaultdict
from datetime import datetime, timedelta
from functools import partial

from sqlalchemy import Connection

from newsd.alerts.routing import can_adjust
from newsd.config.settings import FeedbackSettings, Settings
from newsd.core.errors import InputError
from newsd.core.feedback import VERBS, Adjustment, Verdict, VoteRecord
from newsd.core.lanes import SignalType
from newsd.core.paging import Excerpt, Window
from newsd.core.record import Record
from newsd.core.signal import Signal, Timing
from newsd.core.text import one_line, shorten
from newsd.learning.evidence import ACTS_ABOVE, weigh_votes
from newsd.learning.precedents import (
    WORTH_A_REVIEW,
    PrecedentScorer,
    action_for,
    by_request,
    by_story_vote,
    standing_request,
)
from newsd.learning.similarity import News
from newsd.store import feedback as stored
from newsd.store import item_lookup, outbox, signals, stories
from newsd.store.outbox import REQUESTED, DeliveryState

MAX_REASON_CHARS = 300
REVIEW_FOR = timedelta(days=30)

_VOTES_A_SIDE = 200
_RECENT_VOTES = 500
_MOST_CANDIDATES = 50
_MOST_REASONS = 3
_MOST_NAMED = 5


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
    more_reasons: int
    last_vote_at: datetime


def consult(connection: Connection, settings: FeedbackSettings, signal: Signal) -> Signal:
    """The signal, with whatever earlier votes propose. With no votes it costs one index look-up."""
    action = action_for(signal)
    if not (settings.enabled and action) or signal.timing is Timing.OLD:
        return signal
    oldest_voted_news_at = stored.oldest_voted_news_at(connection)
    if not oldest_voted_news_at:
        return signal
    story_id = signal.item.story_id
    if own := stored.on_stories(connection, [story_id]).get(story_id):
        return signal.model_copy(update={"feedback": by_story_vote(signal, action, own)})
    tickers = News.of_signal(signal).tickers
    votes_on = partial(stored.on_ticker, connection)
    if action == "raised" and not any(votes_on(ticker, [Verdict.MISSED], 1) for ticker in tickers):
        return signal
    # Each side has a look-up of its own, so that neither can crowd the other out.
    by_ticker = [
        votes_on(ticker, [Verdict.NOISE], _VOTES_A_SIDE)
        + votes_on(ticker, [Verdict.USEFUL, Verdict.MISSED], _VOTES_A_SIDE)
        for ticker in tickers
    ]
    if requested := by_request(signal, action, by_ticker):
        return signal.model_copy(update={"feedback": requested})
    scorer = PrecedentScorer(settings, signal.created_at, oldest_voted_news_at)
    recent = _of_its_sort(signal, stored.newest(connection, _RECENT_VOTES))
    proposal = scorer.propose(signal, action, [_of_its_sort(signal, v) for v in by_ticker], recent)
    return signal.model_copy(update={"feedback": proposal})


def _of_its_sort(signal: Signal, votes: list[VoteRecord]) -> list[VoteRecord]:
    """A vote on a move in price says nothing about news, nor one on news about a move."""
    is_move = signal.signal_type is SignalType.PRICE_MOVE
    return [each for each in votes if (each.signal_type is SignalType.PRICE_MOVE) == is_move]


def vote(
    connection: Connection,
    signal: Signal,
    verdict: Verdict,
    reason: str,
    now: datetime,
    accepts: Adjustment | None = None,
) -> VoteRecord:
    """A vote on the signal's story. With `accepts`, it asks for that on all news like the signal.

    One in its favour also sends its muted alerts, unless a digest has taken them already.
    """
    story_id = signal.item.story_id
    in_story, lead_id = (
        signals.of_story(connection, story_id),
        stories.lead_id(connection, story_id),
    )
    lead = next((each for each in in_story if each.item.id == lead_id), signal)
    adjusted = [each for each in (*in_story, signal) if each.feedback and each.feedback.acted]
    proposal = adjusted[-1].feedback if adjusted else None
    case = vote_record_of(signal if accepts else lead, verdict, reason, now).model_copy(
        update={
            "signal_id": signal.id,
            "after": proposal.action if proposal else None,
            "accepts": accepts,
        }
    )
    earlier = stored.on_stories(connection, [story_id]).get(story_id)
    if earlier and earlier.accepts and earlier.verdict is verdict and not accepts:
        case = earlier.model_copy(update={"reason": case.reason})  # the request stands
    stored.save(connection, case)
    if verdict is not Verdict.NOISE:
        ids = [each.id for each in (*in_story, signal)]
        held = outbox.newest(connection, states=[DeliveryState.FOR_DIGEST], ids=ids)
        for each in (each for each in held if each.reason == "muted" and not each.sent_in):
            outbox.change(
                connection, [each], state=DeliveryState.WAITING, reason=REQUESTED, next_try_at=now
            )
    return case


def vote_record_of(signal: Signal, verdict: Verdict, reason: str, now: datetime) -> VoteRecord:
    reason = one_line(reason)
    if len(reason) > MAX_REASON_CHARS:
        raise InputError(f"the reason is over the limit of {MAX_REASON_CHARS} characters")
    return VoteRecord(
        signal_id=signal.id,
        story_id=signal.item.story_id,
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
    """A signal of the story that an id, a link or a piece of a title points at."""
    text = one_line(text)
    found = list(item_lookup.find(connection, text, Window(_MOST_CANDIDATES))) if text else []
    found = [each for each in found if each.item.title.lower() == text.lower()] or found
    if len(found) == 1 and (own := signals.for_item(connection, found[0].item.id)):
        return own
    story_ids = dict.fromkeys(each.item.story_id for each in found)
    candidates = [signal for id_ in story_ids if (signal := signal_for_story(connection, id_))]
    if len(candidates) > 1:
        first = sorted(candidates, key=lambda each: -each.urgency.rank)[:_MOST_NAMED]
        named = (f"{s.id} ({s.urgency}, {shorten(s.item.title, 50)})" for s in first)
        more = "; and others, which `newsd why` lists" if candidates[_MOST_NAMED:] else ""
        raise InputError(f"several signals fit, so give one's id: {'; '.join(named)}{more}")
    if found and not candidates:
        note = found[0].note or "it named no watched company, or is still in the inbox"
        raise InputError(f"that item has no signal to vote on: {note}. See: newsd watch add")
    if not candidates:
        raise InputError(f"no signal fits {shorten(text, 60)!r}; see: newsd signals")
    return candidates[0]


def signal_for_story(connection: Connection, story_id: str) -> Signal | None:
    """The one to vote on: the latest with a proposal to answer, else the lead's, else the first."""
    in_story, lead_id = (
        signals.of_story(connection, story_id),
        stories.lead_id(connection, story_id),
    )
    proposed = [each for each in reversed(in_story) if each.feedback]
    leading = [each for each in in_story if each.item.id == lead_id]
    return next(iter(proposed or leading or in_story), None)


def review_queue(
    connection: Connection, now: datetime, window: Window, *, acted: bool = False
) -> Excerpt[Signal]:
    return stored.unanswered(connection, now - REVIEW_FOR, window, acted=acted)


def playbook(connection: Connection, settings: Settings, now: datetime) -> list[PlaybookEntry]:
    """What has been learned, for each ticker and kind of news."""
    groups: defaultdict[tuple[str, SignalType], list[VoteRecord]] = defaultdict(list)
    for vote in stored.newest(connection):
        for ticker in vote.tickers:
            groups[ticker, vote.signal_type].append(vote)
    scorer = PrecedentScorer(settings.feedback, now, stored.oldest_voted_news_at(connection) or now)
    return [_playbook_entry(scorer, settings, *key, each) for key, each in sorted(groups.items())]


def votes_can(settings: Settings, action: Adjustment) -> bool:
    """Whether votes could do this to any destination's messages."""
    return settings.feedback.enabled and any(can_adjust(d, action) for d in settings.destinations)


def _playbook_entry(
    scorer: PrecedentScorer,
    settings: Settings,
    ticker: str,
    kind: SignalType,
    records: list[VoteRecord],
) -> PlaybookEntry:
    asked = [action for action in VERBS if standing_request(action, records)]
    confidence, action = max(
        (1.0 if a in asked else weigh_votes(scorer.precedents(a, records)).confidence, a)
        for a in VERBS
    )
    votes, automatic = Counter(vote.verdict for vote in records), False
    if confidence < WORTH_A_REVIEW or not votes_can(settings, action):
        lesson = "send as scored"
    elif confidence <= ACTS_ABOVE:
        lesson = f"propose to {VERBS[action]}"
    elif asked or scorer.now >= scorer.trial_ends_at:
        lesson, automatic = VERBS[action], True
    else:
        lesson = f"{VERBS[action]} from {scorer.trial_ends_at:%Y-%m-%d}"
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
        more_reasons=len(reasons[_MOST_REASONS:]),
        last_vote_at=records[0].voted_at,
    )
