import pytest

from newsd.watchlist.company_search import Candidate, built_in_candidates, search_companies

LISTED = [Candidate("ORSTED.CO", ("Ørsted A/S",)), Candidate("BBWI", ("Bath and Body Works",))]


def search(typed):
    return search_companies(typed, [*built_in_candidates(), *LISTED])


@pytest.mark.parametrize(
    ("ticker", "spellings"),
    [
        ("JPM", "jp morgan|J.P.Morgan|j p morgan|JPMORGAN|JP Morgan Chase & Co.|摩根大通"),
        ("NESN.SW", "nestle|NESTLÉ|Nestle\u0301 SA|ｎｅｓｔｌｅ"),
        ("MCD", "McDonald’s|mcdonalds|Mc Donald's|McDonald`s|麥當勞"),
        ("T", "at&t|AT & T|at and t"),
        ("PG", "procter and gamble|procter gamble|p&g|Procter&Gamble"),
        ("KO", "coca cola|cocacola|Coca–Cola|The Coca-Cola Company"),
        ("ORSTED.CO", "orsted|ØRSTED"),
        ("BBWI", "bath & body|bath body works"),
        ("BTC-USD", "bitcoin"),
    ],
)
def test_any_spelling_finds_the_company_first(ticker, spellings):
    for typed in spellings.split("|"):
        assert search(typed)[:1] == [ticker], typed


def test_a_name_is_found_at_every_keystroke():
    typed = "Procter and Gamble"
    assert all("PG" in search(typed[:length]) for length in range(1, len(typed) + 1))


@pytest.mark.parametrize("typed", ["&", "’", "orgah", "vidia"])
def test_marks_and_the_middle_of_a_word_find_nothing(typed):
    assert search(typed) == []
