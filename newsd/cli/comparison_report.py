"""A comparison and its estimate, as `newsd compare` prints them."""

from rich.text import Text

from newsd.cli.display import local_time, out, say, table
from newsd.core.money import format_money
from newsd.core.text import count_of, one_line
from newsd.evaluation.comparison.estimate import Estimate
from newsd.evaluation.comparison.report import KINDS, ChangedStory, Comparison, Kind, Side
from newsd.llm.usage import Usage

_HEADINGS: dict[Kind, str] = {
    "gained": "Gained: only the other config would have told",
    "lost": "Lost: only the current config tells",
    "later": "Later: the other config would have waited for another report of",
    "earlier": "Earlier: the other config would have told on an earlier report of",
    "regraded": "Regraded: the other config would have given other tiers to",
}


def estimate_in_words(needed: Estimate, left_usd: float | None, *, is_daily: bool) -> str:
    size = (
        f"Estimate: {count_of(needed.calls, 'call')} for {count_of(needed.items, 'item')}, "
        f"about {needed.tokens:,} tokens"
    )
    if needed.unpriced_models:
        names = " and ".join(needed.unpriced_models)
        return f"{size}. The cost is not known: give the price of {names} under [llm.prices]."
    words = f"{size} and {format_money(needed.cost_usd)}."
    if left_usd is not None and not needed.is_free:
        budget = "today's budget, which the daemon shares" if is_daily else "its own budget"
        words += f" It may spend {format_money(left_usd)} of {budget}"
        words += ", so it may stop short." if needed.cost_usd > left_usd else "."
    return words


def show_comparison(report: Comparison, days: int) -> None:
    counts = {kind: len(getattr(report, kind)) for kind in KINDS}
    shown = (f"{n:,} {kind}" for kind, n in counts.items() if n or kind in KINDS[:3])
    verdict = ", ".join(shown) if any(counts.values()) else "No difference in what is told"
    part = " (incomplete)" if report.unscored_items else ""
    size = f"{_stories(report.stories)}, {count_of(report.items, 'item')}, {count_of(days, 'day')}"
    say(f"{verdict}{part}: {size}.", "bold")
    for kind in filter(counts.get, KINDS):
        say(f"\n{_HEADINGS[kind]} {_stories(counts[kind])}", "bold")
        for story in getattr(report, kind):
            _show_story(story)
    if any(counts.values()):
        say(f"\n{_votes_in_words(report)}")
    ours, theirs = _column(report.current), _column(report.other)
    rows = (map(Text, (name, ours[name], theirs[name])) for name in ours)
    out.print("", table("", "current", "other", rows=rows), "")
    if report.current.usage.calls or report.other.usage.calls:
        say("Calls, cost and latency are the lanes' alone, without picks and summaries.", "dim")
    paid = report.paid
    bill = f"made {count_of(paid.calls, 'call')} ({_cost(paid)})" if paid.calls else "made no call"
    say(f"This run {bill}. No signal was changed, and nothing was sent.", "dim")
    for note in report.notes:
        say(f"Note: {note}")


def _show_story(story: ChangedStory) -> None:
    first = (story.current or story.other)[0]
    say(f"  {local_time(first.at)}  {one_line(' '.join((*story.tickers[:4], story.title)))}")
    tiers = ("+".join(i.urgency for i in side) or "untold" for side in (story.current, story.other))
    details = [" → ".join(tiers)]
    if story.later_by_s is not None and story.other[0].item_id != first.item_id:
        gap = f"{_span(abs(story.later_by_s))} {'earlier' if story.later_by_s < 0 else 'later'}"
        details.append(f"{gap}, on “{one_line(story.other[0].title)}”")
    if story.vote:
        details.append(f"you voted {story.vote}")
    say(f"    {' · '.join(details)} · {story.id}", "dim")


def _votes_in_words(report: Comparison) -> str:
    votes = report.votes
    if not (votes.current or votes.other or votes.neither):
        return "You have voted on none of these stories. See: newsd feedback"
    neither = f", and with neither on {votes.neither:,}" if votes.neither else ""
    return (
        f"Your votes side with the other config on {_stories(votes.other)}, with the current one "
        f"on {votes.current:,}{neither}. Without a vote: {votes.unvoted:,}."
    )


def _column(side: Side) -> dict[str, str]:
    used = side.usage
    return {
        "scored by": ", ".join(side.models),
        "stories told": f"{side.stories_told:,}",
        "interruptions": f"{side.interruptions:,}",
        "signals with a failed lane": f"{side.degraded:,}",
        "calls": f"{used.calls:,}",
        "tokens": f"{used.input_tokens + used.output_tokens:,}",
        "cost": _cost(used),
        "latency p50 / p95": f"{used.p50_ms:,} / {used.p95_ms:,} ms" if used.calls else "no call",
    }


def _cost(used: Usage) -> str:
    if not used.unpriced_calls:
        return format_money(used.cost_usd)
    return f"over {format_money(used.cost_usd)}" if used.cost_usd else "price not known"


def _span(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def _stories(count: int) -> str:
    return "1 story" if count == 1 else f"{count:,} stories"
