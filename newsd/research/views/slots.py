"""The slots of the plain forms. Each takes its words exactly, or raises `ValueError`."""

import re

from newsd.core.errors import InputError
from newsd.portfolio.sectors import sector_named
from newsd.research.ask.companies import Directory, Mentions
from newsd.research.ask.words import Words
from newsd.research.views.wording import NUMBER, forms, pattern
from newsd.text.tokens import split_words
from newsd.watchlist.assets import symbol_for_name
from newsd.watchlist.companies import known_company
from newsd.watchlist.legal_names import without_legal_form
from newsd.watchlist.symbols import normalise_symbol
from newsd.watchlist.vocabulary import vocabulary

_NAME = r"[$\w][\w.&' -]{0,40}?"
_FIGURES = {
    "shares": NUMBER,
    "percent": rf"{NUMBER}%",
    "sum": rf"\${NUMBER}",
    "price": rf"\$?{NUMBER}",
    "monthly": rf"\$?{NUMBER}",
    "goal": rf"\${NUMBER}|\d{{4,}}",
    "year": r"2[01]\d\d",
    "years": r"\d\d?",
}
SLOTS = (
    _FIGURES
    | dict.fromkeys(("company", "symbol", "subject", "purpose", "risk", "level"), _NAME)
    | {"outlook": "[a-z]+|不?看[好多空]", "text": "[^,.;:!我]+"}
)
_FORMER_NAMES = ("google", "facebook")


def read_slot(slot: str, words: str, clause: str, directory: Directory) -> str | float:
    """`words` are in lower case, and `clause` is as it was typed."""
    if slot in _FIGURES:
        return float(words.strip("$%"))
    if slot == "text":
        if pattern("i, we, my, our, not sure").search(words):
            raise ValueError("it goes on about the user, and not about the subject")
        return words
    if slot == "purpose":
        return _purpose(words)
    if slot in forms()["words"]:
        return _meaning(slot, words)
    typed = re.search(rf"(?<![a-z]){re.escape(words)}(?![a-z])", clause, re.IGNORECASE)
    if not typed:
        raise ValueError("a figure was taken for a name")
    if slot == "subject" and not (typed[0].isupper() and known_company(typed[0])):
        try:
            return sector_named(words)
        except InputError:
            pass
    has_unit = bool(pattern("shares?, stock, position, 股").search(clause.lower()))
    symbol = _symbol(typed[0], directory, has_unit)
    is_one_thing = not has_unit and re.search(r"(?i)(^| )(1|one) $", clause[: typed.start()])
    may_be_name = slot != "symbol" and not is_one_thing  # "I bought one Tesla"
    if ticker := symbol or (may_be_name and _company(typed[0], directory, has_unit)):
        return ticker
    raise ValueError("it names no company")


def _meaning(slot: str, words: str) -> str:
    for meaning, said in forms()["words"][slot].items():
        if pattern(said).fullmatch(words):
            return str(meaning)
    raise ValueError("it is not one of the slot's words")


def _purpose(words: str) -> str:
    """A listed purpose, or any one thing such as "a car", without its article."""
    named = re.sub(r"^(an?|my|our|the) ", "", words)
    thing = re.sub(r"^\w+'s ", "", named)
    try:
        is_retirement = _meaning("purpose", thing) == "retirement"
    except ValueError:
        if named == words or not thing.isalpha():
            raise
        return named
    return "retirement" if is_retirement and thing == named else named


def _symbol(typed: str, directory: Directory, has_unit: bool) -> str | None:
    """One that newsd does not know must look like nothing else: not "2 BTC", nor "3 TVs"."""
    try:
        symbol = normalise_symbol(typed)
    except InputError:
        return None
    is_word, is_known = typed.lower() in vocabulary().words, directory.has_symbol(symbol)
    if typed.startswith("$") or (is_known and (typed.isupper() or has_unit or not is_word)):
        return symbol
    is_plain = has_unit or not typed.isalpha() or (len(typed) > 3 and not is_word)
    is_name = _company(typed, directory, has_unit) or symbol_for_name(typed)
    return symbol if typed.isupper() and is_plain and not is_name else None


def _company(typed: str, directory: Directory, has_unit: bool) -> str | None:
    """By its own name, or the start of that. Not by a product, a plural or an everyday word."""
    if typed.islower() and typed in vocabulary().words and not has_unit:
        return None
    directory.take_likely(Words(typed), found := Mentions())
    for ticker in found.tickers:
        said = split_words(without_legal_form(typed).lower())
        names = (directory.name_of(ticker, in_chinese=each) for each in (False, True))
        is_name = any(split_words(name.lower())[: len(said)] == said for name in names)
        if is_name or typed.lower() in _FORMER_NAMES:
            return ticker
    return None
