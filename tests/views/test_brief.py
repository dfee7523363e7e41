import re
from datetime import UTC, datetime, timedelta

import pytest

from newsd.core.entry import CalendarEvent
from newsd.research.brief.sections import load_brief_data, write_brief
from newsd.store import calendar
from tests.fakes.channels import Telegram
from tests.fakes.post_room import PostRoom
from tests.fakes.results_night import EPS, FIGURES_HEADLINE, report

HOSTILE = (
    "Apple cuts its full-year forecast <script>x</script> [now](https://bad.example) | *really*"
)
NEWS = {
    "AMD": "AMD withdraws its full-year forecast as orders collapse",
    "NVDA": "Nvidia withdraws its full-year forecast as orders collapse",
    "AAPL": HOSTILE,
}


@pytest.fixture
def informed(investor):
    when = {"published_at": "2026-06-08T14:00:00Z"}
    investor.analyze(*({"title": title, "tickers": [t], **when} for t, title in NEWS.items()))
    return investor


def test_the_brief_goes_from_the_news_to_goals_and_assumptions(informed, stored):
    due_at = datetime(2026, 6, 9, 16, tzinfo=UTC) + timedelta(days=2)
    event = CalendarEvent(title="CPI m/m", country="USD", due_at=due_at, impact="high")
    stored.write(calendar.replace, "calendar", [event])
    informed("ask", "I want to cut my chip exposure to 30%. I think Nvidia's orders will grow.")
    informed("ask", "I want to have $170,000 by 2036. I expect 0% inflation and a 0% return.")

    _, ahead, signals, holdings, exposure, review, goals, assumed = informed("brief").out.split(
        "\n## "
    )
    assert "| Holding | Shares | Price | Value | Share | Priced |" in holdings
    assert "| Sector | Value | Share | Holdings |" in exposure
    assert "| NVDA | 100 | $200 | $20,000 | 40% |" in holdings
    assert "Inflation: 0% a year (yours)" in assumed
    assert "semiconductors to at most 30%" in goals
    assert "20.0 points, or $10,000" in goals and "$1,000 a month" in goals
    weighted, thesis = signals.split("### Thesis")
    assert weighted.index(NEWS["NVDA"]) < weighted.index(NEWS["AMD"])
    assert NEWS["NVDA"] in thesis and NEWS["AMD"] not in thesis
    assert "CPI m/m" in ahead
    assert "20.0 points away" in review


def test_a_changed_view_changes_the_brief_and_a_what_if_never_does(investor):
    before = investor("brief").out
    assert "Nothing was remembered" in investor("ask", "what if I sold half my NVDA?").out
    assert investor("brief").out == before
    investor("ask", "I sold half my NVDA")
    assert "| NVDA | 50 |" in investor("brief").out


def test_a_headline_stays_text_in_every_format(informed):
    informed("views", "add", "thesis", "<img src=x> [a](https://bad.example)")
    informed("brief", "--output", informed.folder / "brief.html")
    html = (informed.folder / "brief.html").read_text()
    assert "&lt;img src=x&gt;" in html and not re.search("<(script|img)", html)
    markdown = informed("brief").out
    assert r"\[now\]" in markdown and not re.search(r"(?<!\\)[<\]]", markdown)


def test_a_brief_with_nothing_to_go_on_has_no_goals_or_assumptions(newsd):
    titles = [section["title"] for section in newsd("brief", "--json").json()["sections"]]
    assert titles == ["What is coming", "Signals and theses", "Holdings"]
    assert "markdown" in newsd("brief", "--format", "pdf", status=2).err


@pytest.mark.parametrize(
    ("draft", "opening"),
    [
        ("Chips are 50% of it. They fell 77%.", "Chips are 50% of it."),
        ("Chips are 50% of it. You should sell them.", "0 at ALERT or above."),
    ],
)
def test_a_models_opening_keeps_to_the_figures_and_gives_no_advice(investor, model, draft, opening):
    investor.configure(llm=model.settings())
    model.script = lambda _: {"text": draft}
    written = investor("brief", "--json").json()["opening"]
    assert written.startswith("Your holdings are worth $50,000.") and written.endswith(opening)
    assert "77" not in written


def test_a_scheduled_brief_goes_once_for_each_slot(newsd, server):
    phone = Telegram(server)
    newsd.configure(
        destinations=[phone.settings(), {"name": "ops", "url": server.serve("/hook", "")}],
        alerts={"timezone": "America/New_York"},
        brief={"to": ["telegram", "ops"], "at": "07:30", "days": ["Monday"]},
    )
    for clock in ("2026-06-08T12:00Z", "2026-06-15T11:00Z", "2026-06-16T12:00Z"):
        phone._calls.clear()
        newsd.run_once(clock=clock)
    hooks = [request.json()["id"] for request in server.requests if request.path == "/hook"]
    assert hooks == ["brief_20260608T113000Z", "brief_20260615T113000Z"]
    assert sum("3. Holdings" in text for text in phone.texts) == 2

    newsd.configure(brief={"to": "nobody"})
    assert "brief.to" in newsd("brief", status=2).err


async def test_a_weeks_brief_has_every_alert_before_any_lesser_story(tmp_path):
    room = PostRoom(tmp_path)
    await room.open()
    for number in range(28):
        room.publish(f"Alert {number:02}", f"T{number}")
        room.publish(f"Chatter {number:02}", "", "DIGEST")
    report(room, "Quill reports", tier="FLASH")
    report(room, FIGURES_HEADLINE, EPS, repeat_of_told=True)
    report(room, "A preview", story="preview", reading={"frame": "preview"}, tier="DIGEST")
    data = room.database.read(
        load_brief_data, room.context.supply_chain, room.now, 7, room.now.tzinfo
    )
    await room.close()

    brief = write_brief(data)
    [block] = brief.sections[1].blocks
    results, *alerts = (point.text for point in block.points)
    assert results.endswith("FLASH QUILL · Q2 results: EPS beat · EPS $1.32 (+$0.08) — 2 reports")
    assert len(alerts) == 28 and all("Alert" in each for each in alerts)
    assert "57 stories of note, 29 at ALERT" in brief.opening and "28 more" in block.text


def test_as_text_a_table_is_a_short_line_for_each_row(investor):
    lines = investor("brief", "--format", "text").out.splitlines()
    assert "• NVDA: $20,000 · 40%" in lines
    assert any(line.startswith("• Sector semiconductors: $25,000 · 50% · ") for line in lines)


def test_the_briefs_day_is_the_users(newsd):
    newsd.configure(alerts={"timezone": "Asia/Tokyo"})
    assert newsd("brief", "--json", clock="2026-06-07T22:30Z").json()["title"].endswith("06-08")
