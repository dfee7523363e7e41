"""Invented feeds."""

import hashlib
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from xml.sax.saxutils import escape


def story(title, *, age_min=1, summary="", at=None):
    at = at or datetime.now(UTC) - timedelta(minutes=age_min)
    slug = hashlib.sha256(title.encode()).hexdigest()[:12]
    return (
        f"<item><title>{escape(title)}</title><link>https://news.example/{slug}</link>"
        f"<guid>{slug}</guid><description>{escape(summary)}</description>"
        f"<pubDate>{format_datetime(at)}</pubDate></item>"
    )


def rss(*stories):
    """Each story is a headline, or what `story` made."""
    items = "".join(each if each.startswith("<item>") else story(each) for each in stories)
    return f"<rss version='2.0'><channel><title>Invented</title>{items}</channel></rss>"
