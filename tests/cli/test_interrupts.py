"""`interrupts` in `newsd analyze --json`, held against what the daemon really sends."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.fakes.feeds import rss, story
from tests.fakes.model import completion, ordinary_answer

FIRST = "Nvidia withdraws full-year forecast as orders collapse"
FEED = [
    FIRST,
    "A bakery opens in Lima",
    "Nvidia withdraws full-year forecast as orders collapse 40%",
    "Nvidia withdraws its full-year forecast as orders collapse - report",
    "Apple chief executive Ann Ruiz resigns",
    "Nvidia denies it withdraws full-year forecast as orders collapse",
    "Three reasons to love Apple stock",
]


def dated(titles):
    start = datetime.now(UTC).replace(microsecond=0) - timedelta(hours=1)
    return [(title, start + timedelta(minutes=n)) for n, title in enumerate(titles)]


def analysed(newsd, feed, flags=()):
    records = ({"title": title, "published_at": at.isoformat()} for title, at in feed)
    return newsd.analyze(*records, flags=flags)


def sent_by_the_daemon(newsd, server, feed):
    newsd.configure(
        sources=[{"name": "wire", "kind": "rss", "url": server.serve("/wire", rss())}],
        destinations=[{"name": "ops", "url": server.serve("/hook", "")}],
    )
    for title, at in feed:
        server.serve("/wire", rss(story(title, at=at)))
        newsd.run_once()
    posts = (post.json() for post in server.asked("/hook"))
    return [post["signal"]["item"]["title"] for post in posts if "signal" in post]


@pytest.mark.parametrize("flags", [[], ["--no-store"]])
@pytest.mark.parametrize("with_model", [False, True])
def test_the_records_that_interrupt_are_those_that_the_daemon_sends(
    newsd, server, model, flags, with_model
):
    if with_model:
        newsd.configure(llm=model.settings())
        # The story's first report is answered last.
        model.script = lambda call: completion(
            ordinary_answer(call.caller, 0.7), delay_s=0.2 * (call.title == FIRST)
        )
    feed = dated(FEED)
    lines = analysed(newsd, feed, flags)
    interrupts = [line["title"] for line in lines if line["interrupts"]]

    assert [line["interrupts"] for line in lines[:4]] == [True, False, False, False]
    # The daemon runs on the same database, so this also shows that analyze silenced nothing.
    assert interrupts == sent_by_the_daemon(newsd, server, feed)


def test_a_story_told_in_one_run_is_not_told_in_the_next_and_a_rerun_says_the_same(newsd):
    feed = dated([FIRST, FEED[2]])
    runs = [analysed(newsd, part) for part in (feed[:1], feed[1:], feed, feed[:1] * 2)]

    found = [[line["interrupts"] for line in lines] for lines in runs]
    assert found == [[True], [False], [True, False], [True, False]]
