import math
import re
from datetime import UTC, datetime, timedelta
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from newsd.core.urgency import Urgency
from newsd.store import prices
from newsd.store.engine.database import Database
from newsd.store.prices import Bar
from newsd.store.stories import Headline
from newsd.web.chart import PHONE, REACH_PX, WIDE, price_chart
from tests.web.running import GRAVE

START = datetime(2026, 6, 1, 20, tzinfo=UTC)


def bars(closes):
    times = (START + timedelta(days=n) for n in range(len(closes)))
    return [Bar(day=at.date(), at=at, close=c) for at, c in zip(times, closes, strict=True)]


def story(day, urgency=Urgency.ALERT):
    return Headline(f"{day}{urgency}", "", urgency, START + timedelta(days=day))


@given(
    st.lists(st.floats(1e-9, 1e7), min_size=2, max_size=60),
    st.lists(st.builds(story, st.floats(0, 70), st.sampled_from(Urgency)), min_size=1, max_size=40),
)
def test_any_prices_fit_and_no_two_dots_can_be_tapped_at_once(closes, stories):
    chart = price_chart(bars(closes), stories)

    places = [*chart.points, *((mark.x, mark.y) for mark in chart.marks)]
    assert all(0 <= n <= 100 for place in places for n in place)
    assert 2 <= len({label.text for label in chart.prices}) == len(chart.prices) <= 7
    on_phone = [mark for mark in chart.marks if mark.is_on_phone]
    assert max(m.story.urgency.rank for m in on_phone) == max(s.urgency.rank for s in stories)
    for marks, plot in ((on_phone, PHONE), (chart.marks, WIDE)):
        for a, b in combinations(marks, 2):
            apart = math.hypot((a.x - b.x) * plot.width, (a.y - b.y) * plot.height) / 100
            assert apart >= 2 * REACH_PX


def test_news_since_the_last_close_stands_past_the_line():
    chart = price_chart(bars([5, 6, 7]), [story(1.9), story(2.1)])
    before, since = chart.marks
    assert before.x == chart.points[-1][0] < since.x
    assert price_chart(bars([5, 6, 7]), [story(1.9)]).points[-1][0] == 100


def test_alerts_of_one_day_each_get_a_dot():
    assert len(price_chart(bars([5, 6, 7]), [story(0.1), story(0.2), story(0.3)]).marks) == 3


async def test_every_story_is_counted_and_each_dot_has_a_page(web, newsd):
    now = datetime.now(UTC)
    times = [now - timedelta(days=days) for days in (9, 8, 1)]
    with Database(newsd.database) as database:
        history = [Bar(day=at.date(), at=at, close=5) for at in times]
        database.write(prices.replace_bars, "NVDA", history)
    at = (now - timedelta(days=2)).isoformat()
    for title in (GRAVE, "Nvidia opens an office in Oslo", "Nvidia fans queue for a mascot"):
        await web.post(title, published_at=at)
    await web.until("signals", lambda found: len(found) == 3)

    page = (await web("/tickers/NVDA")).text
    assert "room for 1 of 3 stories" in page
    assert GRAVE in (await web(re.search('href="(/stories/[^"]+)', page)[1])).text
    await web("/stories/story_0", status=404)
    await web("/tickers/NVDA/filings/2026-01-01", status=404)
