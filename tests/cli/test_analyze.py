import json

import pytest

from tests.fakes.feeds import rss, story

GRAVE = "Nvidia withdraws its full-year forecast as orders collapse"


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"headline": GRAVE}).encode(),
        f"Title;Ticker\r\n{GRAVE};nvda\r\n".encode("utf-16"),
        rss(GRAVE).encode(),
        f"```csv\ntitle\n\x1b[32m{GRAVE}\x1b[0m\n```\n".encode(),
    ],
    ids=["JSON Lines", "CSV from Excel", "RSS", "pasted from a terminal"],
)
def test_each_format_is_read_and_nothing_is_sent(newsd, server, tmp_path, content):
    newsd.configure(destinations=[{"name": "ops", "url": server.serve("/hook", "")}])
    (tmp_path / "news").write_bytes(content)
    [line] = newsd("analyze", tmp_path / "news", "--json").lines()
    newsd.run_once()

    assert (line["title"], line["matched"]) == (GRAVE, ["NVDA"])
    assert line["signal"]["urgency"] in ("ALERT", "FLASH")
    assert server.requests == []


def test_a_bad_record_is_reported_in_its_place_and_the_rest_go_on(newsd):
    text = f'{{"title": "A bakery opens"}}\n{{"title": \n{{"title": "{GRAVE}"}}\n'
    dropped, bad, scored = newsd("analyze", "-", "--json", stdin=text.encode(), status=2).lines()

    assert (dropped["signal"], bad["line"], bool(scored["signal"])) == (None, 2, True)


def test_given_tickers_count_as_matched_and_the_items_time_is_the_clock(newsd):
    record = {"title": "Results are in", "ticker": "xyz", "published_at": "2019-07-03T17:30:00Z"}
    [line] = newsd.analyze(record)

    assert line["signal"]["item"]["tickers"] == ["XYZ"]
    assert line["signal"]["market_session"] == "post"


def test_no_store_writes_nothing_and_a_stored_record_is_paid_for_once(newsd, model):
    newsd.configure(llm=model.settings())
    newsd.analyze(GRAVE, flags=["--no-store"])
    assert not newsd.has_database()

    assert newsd.analyze(GRAVE) == newsd.analyze(GRAVE)
    assert len(model.calls) == 12


def test_a_headline_cannot_drive_the_terminal(newsd):
    title = "Nvidia [bold red]cuts[/] \x1b]0;owned\x07 :smile: forecast"
    shown = newsd("analyze", "-", stdin=json.dumps({"title": title}).encode()).out
    shown += newsd("signals").out + newsd("items").out + newsd("why", "Nvidia").out

    assert "[bold red]cuts[/]" in shown and ":smile:" in shown
    assert "\x1b" not in shown and "\x07" not in shown


def test_hard_rules_hold_for_a_saved_list_of_filings_and_for_a_halt(newsd, model):
    model.impact = 0.05
    newsd.configure(llm=model.settings())
    title = "8-K - NVIDIA CORP (0001045810) (Filer)"
    saved = rss(*(story(title, summary=f"AccNo: {n} Item 4.02: Non-Reliance") for n in "12"))
    lines = newsd("analyze", "-", "--json", stdin=saved.encode()).lines()
    lines += newsd.analyze({"title": "Trading halted in Nvidia (T1)", "source_kind": "halts"})

    found = [(line["duplicate"], line["signal"]["urgency_reason"]) for line in lines]
    assert found == [(False, "hard_rule")] * 3
