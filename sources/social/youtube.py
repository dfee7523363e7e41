"""YouTube: a channel's keyless feed or, with a key, a search for each ticker."""

from collections.abc import AsyncIterator, Mapping
from typing import Any
from urllib.parse import quote, urlencode

from newsd.config.values import ApiKey, Count
from newsd.core.errors import BlockedError, FetchError
from newsd.net.response import Response
from newsd.sources.dates import parse_date
from newsd.sources.documents import expecting, looks_like_json, parse_json
from newsd.sources.kind import Batch
from newsd.sources.poll import Poll
from newsd.sources.social.posts import Post, PostPage, read_feed_page
from newsd.sources.social.rollup import TalkOptions, WindowHours, read_talk, social_kind
from newsd.sources.text import clean_title

CNBC_TELEVISION = "https://www.youtube.com/feeds/videos.xml?channel_id=UCrp_UI8XtuYfpiqluWLD7Lw"
SEARCH = (
    "https://www.googleapis.com/youtube/v3/search"
    "?part=snippet&type=video&order=date&maxResults=50&q={symbol}+stock"
)

_FEED_SIZE = 15
_SEARCHES_AT_ONCE = 10


class YoutubeOptions(TalkOptions):
    window_h: WindowHours = 24
    min_posts: Count = 5
    api_key: ApiKey | None = None
    searches_per_day: Count = 85
    """With those made at once, under the default quota of 100."""


def read_videos(response: Response) -> PostPage:
    if not looks_like_json(response.body):
        response.raise_for_status()
        return read_feed_page(response, _FEED_SIZE)
    answer = parse_json(response.body)
    with expecting("a YouTube search"):
        if "error" in answer:
            raise _refusal(answer["error"], response.status)
        response.raise_for_status()
        posts = [post for item in answer["items"] if (post := _post(item))]
        return PostPage(posts, "nextPageToken" in answer)


def _refusal(error: Mapping[str, Any], status: int) -> FetchError:
    """The API's error by its reason code alone, since its message can quote the key."""
    reason = clean_title((error.get("errors") or [{}])[0].get("reason", "no reason"))[:40]
    if reason in ("quotaExceeded", "dailyLimitExceeded", "rateLimitExceeded") or status == 429:
        return BlockedError(f"YouTube's quota is used up ({reason})", status=status)
    return FetchError(f"YouTube refused the search ({reason}); check api_key", status=status)


def _post(item: Mapping[str, Any]) -> Post | None:
    snippet, video = item["snippet"], item["id"].get("videoId")
    if not video or (at := parse_date(snippet["publishedAt"])) is None:
        return None  # a channel or a playlist
    return Post(
        id=video,
        at=at,
        author=str(snippet.get("channelId", "")),
        title=clean_title(snippet["title"]),
        text=clean_title(snippet.get("description") or ""),
        url=f"https://www.youtube.com/watch?v={quote(video, safe='')}",
    )


def _poll(poll: Poll) -> AsyncIterator[Batch]:
    options, url = poll.source.options_as(YoutubeOptions), poll.source.url
    if options.api_key:
        url = SEARCH if url == CNBC_TELEVISION else url
        url += ("&" if "?" in url else "?") + urlencode({"key": options.api_key.get_secret_value()})
    allowed = options.searches_per_day / 24
    return read_talk(poll, url, read_videos, requests_per_h=allowed, at_once=_SEARCHES_AT_ONCE)


YOUTUBE = social_kind(
    name="youtube",
    display_name="YouTube",
    poll=_poll,
    url=CNBC_TELEVISION,
    every_s=900,
    options=YoutubeOptions,
    blocked_wait_s=3600,
)
