"""How much is said about one ticker on one service, now and usually. No input or output.

A busy stream sends only its last few posts, and newsd is not always running. So posts are
counted together with the time that was really observed, and volume is the one over the other.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from newsd.core.clock import NEW_YORK
from newsd.core.record import Record
from newsd.sources.social.posts import Side

HOUR_S = 3600
USUAL_DAYS = 7
MAX_POSTS_PER_AUTHOR = 3
# A few seconds' worth of posts is scaled up to a whole window at most this many times.
_MAX_SCALING = 12


class Mention(NamedTuple):
    id: str
    at: float
    author: str
    side: Side


class Interval(NamedTuple):
    start: float
    end: float


class HourlyVolume(NamedTuple):
    """What one hour of the New York day has held lately. Talk follows the market's hours."""

    posts: float = 0
    observed_s: float = 0


class Talk(Record):
    """A ticker's recent mentions and usual volume. Times are seconds since the epoch."""

    read_at: float | None = None
    mentions: tuple[Mention, ...] = ()
    spans: tuple[Interval, ...] = ()
    """The parts of the window that were observed."""
    hours: tuple[HourlyVolume, ...] = (HourlyVolume(),) * 24
    """Everything older than the window."""


class PostCounts(NamedTuple):
    posts: int
    bullish: int
    bearish: int
    """People, not posts."""


def count_posts(mentions: Iterable[Mention]) -> PostCounts:
    """Count posts and sides, capped by author so that one account cannot make a surge."""
    in_order = sorted(mentions, key=lambda mention: mention.at)
    by_author = Counter(mention.author for mention in in_order)
    sides = Counter({m.author: m.side for m in in_order if m.side}.values())
    posts = sum(min(count, MAX_POSTS_PER_AUTHOR) for count in by_author.values())
    return PostCounts(posts, sides[Side.BULLISH], sides[Side.BEARISH])


def add_page(
    talk: Talk, found: Sequence[Mention], page_from: float, now: float, window_s: float
) -> Talk:
    """The talk with a page's mentions added. `page_from` is how far back that page reaches."""
    earliest = now - USUAL_DAYS * 24 * HOUR_S
    # What is older than the last window has been counted already, and its id forgotten.
    counted_to = max(earliest, talk.read_at - window_s) if talk.read_at else earliest
    held = {m.id: m for m in (*found, *talk.mentions) if m.at > counted_to}
    start = min(max(page_from, talk.read_at or earliest, earliest), now)
    spans, cutoff = list(talk.spans), now - window_s
    if spans and spans[-1].end >= start:
        start = min(spans.pop().start, start)
    spans.append(Interval(start, now))

    hours = _remember(
        talk.hours,
        [mention for mention in held.values() if mention.at <= cutoff],
        [Interval(span.start, min(span.end, cutoff)) for span in spans],
    )
    return Talk(
        read_at=max(now, talk.read_at or now),
        mentions=tuple(mention for mention in held.values() if mention.at > cutoff),
        spans=tuple(
            Interval(max(span.start, cutoff), span.end) for span in spans if span.end > cutoff
        ),
        hours=hours,
    )


def volume(talk: Talk, window_s: float) -> float:
    """Posts in the window, scaled up for the part of it that was not observed."""
    observed_s = sum(span.end - span.start for span in talk.spans)
    return count_posts(talk.mentions).posts * window_s / max(observed_s, window_s / _MAX_SCALING)


def usual_volume(talk: Talk, now: float, window_s: float) -> float | None:
    """Posts in a window at this time of day. None until a window's worth has been observed."""
    observed_s = sum(hour.observed_s for hour in talk.hours)
    if observed_s < window_s:
        return None
    posts_per_hour = sum(hour.posts for hour in talk.hours) / observed_s * HOUR_S
    # Each hour is drawn towards the day's average, by as much as one more day's evidence.
    return sum(
        seconds * (talk.hours[hour].posts + posts_per_hour) / (talk.hours[hour].observed_s + HOUR_S)
        for hour, seconds in _by_hour(Interval(now - window_s, now))
    )


def _remember(
    hours: Sequence[HourlyVolume], mentions: Sequence[Mention], spans: Sequence[Interval]
) -> tuple[HourlyVolume, ...]:
    posts, observed_s = [hour.posts for hour in hours], [hour.observed_s for hour in hours]
    for (hour, _), count in Counter((_hour_of(m.at), m.author) for m in mentions).items():
        posts[hour] += min(count, MAX_POSTS_PER_AUTHOR)
    for span in spans:
        for hour, seconds in _by_hour(span):
            observed_s[hour] += seconds
    return tuple(map(_decayed, posts, observed_s))


def _decayed(posts: float, observed_s: float) -> HourlyVolume:
    kept = min(1, USUAL_DAYS * HOUR_S / observed_s) if observed_s else 1
    return HourlyVolume(round(posts * kept, 3), round(observed_s * kept, 1))


def _by_hour(span: Interval) -> Iterator[tuple[int, float]]:
    start = span.start
    while start < span.end:
        end = min((start // HOUR_S + 1) * HOUR_S, span.end)
        yield _hour_of(start), end - start
        start = end


def _hour_of(moment: float) -> int:
    return datetime.fromtimestamp(moment, NEW_YORK).hour
