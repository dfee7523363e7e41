"""How far back to read the list of latest filings."""

from collections.abc import Sequence
from datetime import datetime
from urllib.parse import parse_qsl, urlencode, urlsplit

from newsd.core.item import Record
from newsd.sources.sec.latest import ListedFiling

# The list ends here, about two business days back.
LAST_START = 5000


class Bookmark(Record):
    """The top of the list when it was last read without a gap."""

    read_at: datetime
    keys: tuple[str, ...] = ()
    newest_at: datetime | None = None
    retried: bool = False
    """The list has already broken off once on the way back to here."""

    def is_reached_by(self, page: Sequence[ListedFiling]) -> bool:
        """Whether the page's last line is back at the bookmark. A late filing may sit higher."""
        last = page[-1]
        accepted_at = last.line.published_at
        since = self.newest_at or self.read_at
        return last.key in self.keys or (accepted_at is not None and accepted_at < since)


def bookmark_of(top: Sequence[ListedFiling], read_at: datetime) -> Bookmark:
    times = [filing.line.published_at for filing in top if filing.line.published_at]
    return Bookmark(
        read_at=read_at,
        keys=tuple(filing.key for filing in top),
        # A date in the future would make every later page look old.
        newest_at=max((time for time in times if time <= read_at), default=None),
    )


def page_url(url: str, lines_to_skip: int) -> str:
    if not lines_to_skip:
        return url
    parts = urlsplit(url)
    query = dict(parse_qsl(parts.query, keep_blank_values=True))
    first = int(query["start"]) if query.get("start", "").isdecimal() else 0
    return parts._replace(query=urlencode({**query, "start": first + lines_to_skip})).geturl()
