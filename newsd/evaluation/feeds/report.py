"""A feed's report: its score, and for each mistake what newsd made of the news."""

from collections.abc import Sequence

from newsd.core.urgency import highest_tier
from newsd.evaluation.evaluator import FEED_STAGE, Evaluator, check_model_answered
from newsd.evaluation.feeds.feed import Feed
from newsd.evaluation.feeds.scoring import FeedMistake, FeedScore, score_feed
from newsd.evaluation.metrics import StageUsage
from newsd.pipeline.batch import Analysed


class FeedReport(FeedScore):
    analyst: str
    """A model's name, or `local`."""
    companies: int
    filtered: int
    unanswered: int
    degraded: int
    usage: dict[str, StageUsage]


async def evaluate_feed(evaluator: Evaluator, feed: Feed) -> FeedReport:
    results = await evaluator.analyse_feed(feed.records, feed.watched)
    signals = [s for each in results if (s := each.outcome.signal) and not each.duplicate]
    errors = [each.outcome.error for each in results if each.outcome.error]
    if evaluator.settings.llm and (signals or errors):
        check_model_answered(signals, errors)
    score = score_feed(feed.items, [each.interrupts for each in results])
    explained = [m.model_copy(update={"cause": _cause(m, feed, results)}) for m in score.mistakes]
    used = evaluator.usage().get(FEED_STAGE)
    return FeedReport(
        **{**vars(score), "mistakes": explained},
        analyst=evaluator.analyst,
        companies=len(feed.watched),
        filtered=sum(not (each.outcome.signal or each.outcome.error) for each in results),
        unanswered=len(errors),
        degraded=sum(signal.degraded for signal in signals),
        usage={FEED_STAGE: used} if used and used.calls else {},
    )


def _cause(mistake: FeedMistake, feed: Feed, results: Sequence[Analysed]) -> str:
    if mistake.fault in ("repeat", "noise"):
        signal = results[mistake.position].outcome.signal
        assert signal is not None
        if signal.story_update:
            return f"sent as an update: {signal.story_update}"
        return f"sent as {signal.urgency}, by {signal.hard_rule or signal.urgency_reason}"
    until = mistake.position if mistake.fault == "late" else len(results)
    silent = [results[n].outcome for n in range(until) if feed.items[n].event == mistake.event]
    tiers = [outcome.signal.urgency for outcome in silent if outcome.signal]
    which = "earlier reports" if mistake.fault == "late" else "reports"
    if not tiers:
        unanswered = any(outcome.error for outcome in silent)
        return f"its {which} {'got no answer' if unanswered else 'named no watched company'}"
    highest = highest_tier(tiers)
    if highest.is_alert:
        return f"its {which} were taken for a story already told"
    return f"its {which} reached only {highest}"
