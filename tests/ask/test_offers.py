"""A yes stores just the rules that were asked for and shown."""

import pytest


def ruled(week):
    return {each["ticker"] for each in week("tickers", "list", "--json").json()}


@pytest.mark.parametrize(
    "wish",
    [
        "I only want alerts for my holdings",
        "Only alert me about Apple",
        "Mute everything except my holdings",
        "Mute Tesla except earnings",
        "Alert me if Tesla rises 150%",
    ],
)
def test_a_wish_that_no_rule_fits_is_offered_none(ask, wish):
    assert "or run:" not in ask(wish)["answer"]
    assert ask("yes")["answer"] == "Nothing is waiting to be confirmed."


@pytest.mark.parametrize(
    ("wish", "tickers"),
    [
        ("Mute everything except Apple", "NVDA META JPM TSLA MSFT PFE KO"),
        ("Only alert me about Tesla if it's major", "TSLA"),
        ("Mute Tesla. Also alert me if Apple drops 5%", "TSLA AAPL"),
        ("Alert me if Tesla moves 5%, and what did Apple do today?", "TSLA"),
    ],
)
def test_a_yes_stores_a_rule_for_each_company_that_was_meant(ask, week, wish, tickers):
    ask(wish)
    assert not ruled(week)
    ask("yes")
    assert ruled(week) == set(tickers.split())


def test_a_yes_within_the_question_confirms_nothing(ask, week, monkeypatch):
    def in_two(reader, text):
        return [reader.read(part) for part in text.split(";")]

    monkeypatch.setattr("newsd.research.news.reader.Reader.read_all", in_two)
    assert ask("Mute Tesla;yes")["kind"] == "question" and not ruled(week)


def test_a_rule_that_cannot_end_says_so(ask):
    assert "It has no end" in ask("Mute Tesla analyst ratings for a week")["answer"]


def test_each_company_gets_its_topic(ask):
    assert ask("Alert me about Apple and Tesla recalls")["answer"].count("topics add") == 2


def test_a_model_never_speaks_in_place_of_an_offer(ask, week, model):
    week.configure(llm=model.settings())
    assert "topics add" in ask("Alert me about quokka griddles")["answer"]
    assert not model.calls
