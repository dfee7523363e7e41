import subprocess
import sys

import pytest
from opencc import OpenCC

from newsd.text.inflection import conjugations, regular_forms
from newsd.text.lexicon import whole_words
from newsd.text.normalize import expand_negations, normalize
from newsd.text.stemming import keywords, stem
from newsd.text.tokens import split_terms, split_tokens, split_words


@pytest.mark.parametrize(
    ("written", "folded"),
    [
        ("Ｎｅｓｔｌé’s “Fold™”", 'Nestle\'s "Fold"'),
        ("台積電計畫擴廠", "台积电计划扩厂"),
        ("什么 삼성 ガス", "什么 삼성 ガス"),
        ("營\x00收\ud800", "营\x00收\ud800"),
    ],
)
def test_normalising_folds_only_what_writers_vary(written, folded):
    assert normalize(written) == folded


def test_negations_become_a_word_and_keep_their_capital():
    assert expand_negations("Won't, can't, isn't, Cannot") == "Will not, can not, is not, Can not"


def test_the_three_grains_of_token():
    text = "AT&T's U.S. unit - $5 billion 虧損"
    assert "|".join(split_tokens(text)) == "AT|&|T|'s|U|.|S|. |unit|- |$|5|billion|亏|损"
    terms = [term if isinstance(term, str) else term.value for term in split_terms(text)]
    assert terms == ["AT&T", "US", "unit", "-", 5e9, "亏", "损"]
    assert " ".join(split_words(text)) == "at t s u s unit 5 billion 亏 损"


def test_forms_of_one_word_share_a_stem():
    assert stem("supplies") == stem("supplied") == stem("supply") != stem("support")


def test_keywords_are_stems_and_pairs_of_chinese_characters():
    found = keywords("The AI chips of 2025 供應鏈", frozenset({"the"}))
    assert found == {"ai", "chip", "供应", "应链"}


def test_verbs_are_conjugated():
    assert {"dies", "died"} <= regular_forms("die")
    assert "scraped" not in regular_forms("scrap")
    assert conjugations("leave") - regular_forms("leave") == {"left"}


def test_whole_words_are_found_beside_digits_and_chinese_but_not_inside_a_word():
    assert len(whole_words("eps").findall("苹果eps eps2024 steps epsilon")) == 2


def test_no_character_that_opencc_converts_is_passed_over():
    characters = list(map(chr, range(0x4E00, 0xA000)))
    assert list(map(normalize, characters)) == list(map(OpenCC("t2s").convert, characters))


def test_english_news_and_the_built_in_lists_do_not_load_opencc():
    code = """
import sys
from newsd.reading.vocabulary import vocabulary
from newsd.watchlist.watchlist import Watched, Watchlist
vocabulary(), Watchlist([Watched("NVDA")]).match("Nvidia’s café")
print(*sys.modules)"""
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "newsd.text.normalize" in loaded
    assert "opencc" not in loaded
