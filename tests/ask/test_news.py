"""Questions about the news, asked of an installation that has lived through `news_week`."""

import json
import shlex
from datetime import timedelta

import pytest


def cited(answer):
    return [each["title"].split()[0].rstrip(":") for each in answer["citations"]]


@pytest.mark.parametrize(
    ("question", "said", "sources"),
    [
        ("What did I miss this week?", "from Mon 2026-06-08", "Fed"),
        ("Any news on my holdings?", "on your holdings", ""),
        ("What did the Fed do today?", "1 story about the Fed", "Fed"),
        ("Why is Meta down?", "$651.00, -7.0%", "META FTC"),
        ("Why is Tesla up?", "TSLA is not up", "TSLA SPY Fed"),
        ("Nvidia headlines in the last 24 hours", "from 06-10 15:00 to 06-11 15:00", "Nvidia"),
        ("Is there any bad news about Apple?", "2 stories on AAPL, reading as bad", "EU Apple"),
        ("Which of my holdings report next week?", "JPM reports on Tue 2026-06-16", "Nasdaq's"),
        ("Who reported yesterday?", "Results reported on Wed", "Nvidia"),
        ("Which of my holdings are down today?", "2 of 4 fell", "META AAPL FTC"),
        ("Why didn't the Tesla recall alert?", "it is below ALERT", "Tesla"),
        ("news last month", "1 story on all that you follow, from Fri 2026-05-01", "Microsoft"),
        ("whats up with nvida", "on NVDA", "NVDA Nvidia"),
        ("Any Apple news about griddles?", "Found no stories on AAPL, mentioning “griddles”", "EU"),
        ("When is the next Fed meeting?", "only the dates of companies' results", "Fed"),
        ("What was Nvidia's revenue last quarter?", "revenue $48.1B", "Nvidia"),
        ("How is my biggest position doing?", "Your largest by value: NVDA", "NVDA"),
        ("Anything on my banking stocks?", "the banks sector", "JPMorgan"),
        ("Is Apple up, and when does Tesla report?", "TSLA reports on", "AAPL EU"),
        ("What's going on with Apple?", "AAPL reports on Wed 2026-06-24", "AAPL EU"),
        ("Should I sell Meta?", "no advice", "META FTC"),
        ("Any news on Microsoft today?", "The latest before that", "Microsoft"),
        ("Any red flags at Apple?", "reading as bad", "EU"),
        ("Which of my holdings had no news on Monday?", "None on AAPL, META", "JPMorgan"),
        ("Anything on Nvidia besides earnings?", "not about results", "3"),
        ("Has Tesla reported yet?", "TSLA reports on Thu 2026-06-18", "Nasdaq's"),
        ("How is my portfolio doing?", "+74 USD", "NVDA META"),
        ("Why no alert when Apple dropped?", "several times its usual range", "AAPL"),
        ("Has Apple filed anything with the SEC?", "No source of filings", "EU"),
        ("Anything after hours?", "from 06-10 16:00 to 06-11 09:30", "Nvidia"),
        ("Is Apple at a 52 week low?", "closes are stored only since", "AAPL"),
        ("How has Apple done in the past year?", "Prices are stored only from", "AAPL"),
        ("Why is everything down today?", "Prices for your watchlist", "SPY Fed NVDA"),
        ("When is Apple's next dividend?", "knows no date", "Apple"),
        ("What is Apple's price in doubloons?", "Nothing below mentions “doubloons”", "AAPL"),
        ("do I hold or dump Meta", "no advice", "META"),
        ("Quiet day?", "still open", "NVDA"),
        ("What did Apple open at?", "no open, high, low or volume", "AAPL"),
        ("What is Tesla expected to earn?", "no analysts' estimates", "Nasdaq's"),
        ("Why did Nvidia alert?", "the company's own results, which always alerts", "Nvidia"),
        ("Why was there no alert when Tesla reported?", "none to alert on", "Nasdaq's"),
        ("Any Apple rumors?", "Found no stories on AAPL, about unconfirmed", "EU"),
        ("苹果今天有什么利空消息？", "读来偏利空", "EU"),
    ],
)
def test_it_says_what_it_understood_and_cites_what_it_shows(ask, question, said, sources):
    answer = ask(question)
    assert said in answer["answer"]
    assert cited(answer)[: len(sources.split())] == sources.split()
    assert f"[{len(answer['citations'])}]" in answer["answer"]


def test_a_price_or_a_count_is_a_value_and_what_is_not_stored_is_none(ask):
    price = ask("What is Apple's stock price?")
    assert (price["value"], price["unit"], price["kind"]) == (207.9, "USD", "figure")
    assert ask("How many alerts did I get today?")["value"] == 3
    unwatched = ask("What is Boeing's stock price?")
    assert unwatched["value"] is None and "newsd watch add BA" in unwatched["answer"]
    assert ask("What is Zorblax's stock price?")["value"] is None


def test_no_news_is_not_claimed_for_a_time_when_nothing_was_read(ask):
    assert "Is newsd running?" not in ask("Any news on Coca-Cola today?")["answer"]
    assert "Is newsd running?" in ask("Any news today?", later=timedelta(days=1))["answer"]


def test_a_fragment_follows_and_a_complete_question_inherits_nothing(ask):
    ask("Any bad news on Apple this week?")
    assert cited(ask("And Tesla?")) == ["Tesla"]
    assert "Seen on wire" in ask("Tell me more")["answer"]
    first = ask("What are Apple's supply risks?")
    second = ask("Why did META alert today?", "--conversation", first["conversation"])
    assert cited(second) == ["FTC"] and "Scored ALERT" in second["answer"]
    third = ask("What happened yesterday?", "--conversation", first["conversation"])
    assert {"Nvidia", "Apple"} <= set(cited(third)) and "on Wed 2026-06-10" in third["answer"]


@pytest.mark.parametrize(
    "question",
    ["Is Pfizer being bought out?", "Is Nvidia issuing more shares?", "Did Apple get hacked?"],
)
def test_none_found_comes_first_and_a_follow_up_takes_no_other_story_for_it(ask, question):
    first = ask(question)["answer"].splitlines()
    assert first[0].startswith("Found no stories") and first[1] == "What follows is other news."
    later = ask("When was that announced?")
    assert later["answer"].startswith(first[0]) and not later["citations"]


@pytest.mark.parametrize(
    ("first", "then", "said", "unsaid"),
    [
        ("Has Tesla reported yet?", "beat or miss?", "results by TSLA", "NVDA"),
        ("Apple news yesterday", "and the day before?", "downgraded", "iPad"),
        ("What's down today?", "any reason for the worst one?", "FTC sues Meta", "AAPL"),
    ],
)
def test_a_follow_up_keeps_the_company_and_moves_the_period(ask, first, then, said, unsaid):
    ask(first)
    answer = ask(then)["answer"]
    assert said in answer and unsaid not in answer


def test_a_why_with_no_period_goes_back_to_the_last_large_move(ask, week):
    week.sql("UPDATE price_bars SET close = 400 WHERE ticker = 'TSLA' AND day < '2026-06-08'")
    answer = ask("Why did Tesla drop?")["answer"]
    assert "last large move" in answer and "-20.0%" in answer and "recalls" in answer
    assert "last large move" not in ask("Why did Tesla drop today?")["answer"]


def test_the_others_leave_out_the_last_company(ask):
    ask("Any news on Meta today?")
    answer = ask("Any news on my other stocks today?")
    assert "besides META" in answer["answer"] and "FTC" not in cited(answer)


def test_a_question_that_is_not_understood_says_so_and_gets_the_overview(ask):
    answer = ask("Apple: marmalade quokka griddle weather")
    assert "not sure" in answer["answer"] or "“quokka”" in answer["answer"]
    assert "EU" in cited(answer) and answer["value"] is None


def test_a_wish_in_no_plain_form_is_shown_its_command_and_waits_for_no_yes(ask, week):
    assert ask("AAPL 5% move alert")["answer"].endswith("tickers set AAPL --move-percent 5")
    assert ask("yes")["kind"] == "text" and not week("tickers", "list", "--json").json()


def test_the_portfolio_answers_for_itself_unless_news_is_asked_for(ask):
    assert ask("How much is my portfolio worth?")["value"] == 46374
    assert ask("How many shares of Apple do I own?")["value"] == 50
    assert cited(ask("I own Tesla, anything I should know?"))[0] == "Tesla"
    assert ask("I save $2,000 a month")["kind"] == "remembered"


def test_a_fall_of_an_index_is_a_fall_of_every_holding(ask):
    answer = ask("What if the Nasdaq falls 10%?")
    assert "NDAQ" not in answer["answer"] and "as the index does" in answer["answer"]
    assert answer["value"] == ask("What if the market falls 10%?")["value"] != 0


@pytest.mark.parametrize(
    ("wish", "command"),
    [
        ("Alert me if AAPL falls 5%", "tickers set AAPL --move-percent 5"),
        ("Stop alerting me about Tesla", "tickers set TSLA --min-urgency FLASH"),
        ("No more analyst ratings for Apple", "tickers set AAPL --mute-type analyst_rating"),
        ("Mute Tesla for 2 days", "alerts snooze TSLA --for 48h"),
        ("Mute Tesla until Monday", "alerts snooze TSLA --for 81h"),
        ("Mute Tesla until 5pm", "alerts snooze TSLA --for 2h"),
        ("Alert me about Wegovy", "topics add wegovy --term wegovy --urgency ALERT"),
    ],
)
def test_a_rule_is_stored_only_by_a_yes_that_follows_its_offer(ask, week, wish, command):
    def stored():
        rules = [week(each, "list", "--json").json() for each in ("tickers", "topics")]
        return rules, week.sql("SELECT ticker FROM snoozes")

    before = stored()
    assert ask(wish)["answer"].endswith(f"newsd {command}")
    ask("What happened today?")
    ask("yes")
    assert stored() == before

    ask(wish)
    assert ask("yes")["kind"] == "remembered"
    confirmed = stored()
    week(*shlex.split(command))
    assert before != confirmed == stored()


def test_a_model_calls_the_look_ups_and_supplies_no_figure(ask, week, model):
    week.configure(llm=model.settings())
    assert ask("What did I miss this week?")["tokens"] == 0
    steps = [
        ("search", '{"limit": 500}'),
        ("search", json.dumps({"words": ["fines"], "tickers": ["AAPL"]})),
        ("answer", "The EU fined Apple $2 billion [1]. That is 3% of its profit [1]."),
    ]

    def script(call):
        action, text = steps.pop(0) if call.caller != "interpreter" else ("", "")
        return {"action": action, "text": text}

    model.script = script
    answer = ask("Any news of Apple being in hot water with Brussels today?")
    assert answer["answer"] == "The EU fined Apple $2 billion [1]."
    assert (answer["value"], cited(answer)[0]) == (None, "EU")
    assert "search was refused" in str(model.calls[-1].evidence)


def test_alerts_are_not_counted_once_the_search_is_widened(ask):
    assert ask("How many alerts about Apple griddles this week?")["value"] is None


def test_an_alert_is_listed_on_the_day_that_it_was_sent(ask, week):
    sent = "SELECT max(told_at) FROM stories"
    week.sql(f"UPDATE stories SET told_at = ({sent}) WHERE title LIKE 'Trump%'")
    assert "Trump" in cited(ask("List the alerts from today"))
    assert "Trump" not in cited(ask("List the alerts from Tuesday"))


def test_the_reason_for_an_alert_says_that_its_score_is_degraded(ask, week):
    for id_, body in week.sql("SELECT id, body FROM signals"):
        changed = json.dumps(json.loads(body) | {"degraded": True})
        week.sql("UPDATE signals SET body = ? WHERE id = ?", changed, id_)
    assert "It is degraded" in ask("Why didn't the Tesla recall alert?")["answer"]
