"""The lanes are shown what the user has been alerted to, so that a model can know a rewrite."""

from tests.fakes.model import lane

FIRST = "Nvidia and rivals cheer as Brussels settles on a generous chip levy formula"
REWRITE = "What the Brussels levy means for Nvidia investors who stayed patient"


def shown_with(newsd, model, *records):
    """What the lanes were shown as already told beside the last record. Every record alerts."""
    model.script = lambda call: None if call.caller in ("summary", "orchestrator") else lane(0.7)
    newsd.configure(llm=model.settings(), watchlist=["NVDA", "AAPL"])
    for title, day in records:
        [line] = newsd.analyze({"title": title, "published_at": f"2026-06-{day:02}T12:00Z"})
    [call] = [each for each in model.calls if (each.caller, each.title) == ("signalscope", title)]
    return call.evidence.get("already_told"), line


def test_an_alert_on_the_company_is_shown_and_the_model_decides(newsd, model):
    told, line = shown_with(newsd, model, (FIRST, 9), (REWRITE, 10))

    assert told == [FIRST]
    assert line["interrupts"]


def test_old_alerts_and_other_companies_are_not_shown(newsd, model):
    other = "Apple wins a quiet rethink of its standing in Tokyo"

    assert shown_with(newsd, model, (FIRST, 1), (other, 9), (REWRITE, 10))[0] is None


def test_an_items_own_story_is_not_shown_as_told(newsd, model):
    deal, end = "Nvidia agrees to buy Arm for $40 billion", "Nvidia abandons its deal to buy Arm"
    told, line = shown_with(newsd, model, (deal, 9), (end, 10))

    assert told is None
    assert line["signal"]["story_update"]
