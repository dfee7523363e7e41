"""Who buys whom, in the formal wording of an 8-K's item 1.01 or its press release's headline."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from newsd.reading.parties import name_words, short_names
from newsd.reading.statements import AGREED_BID

_AGREEMENT = re.compile(
    r"\b(?:enter(?:ed|s)? into|executed|signed) (?:an?|the|that certain) (?:definitive )?"
    r"(?:(?P<merger>agreement and plan of (?:merger|reorganization)|merger agreement"
    r"|(?:business combination|arrangement|transaction) agreement)"
    r"|(?:stock|share|equity|asset|unit|(?:membership |equity )?interests?) purchase agreement"
    r"|purchase and sale agreement|agreement (?=to (?:acquire|sell|be acquired)))",
    re.I,
)
_NAME = r"[A-Z][\w&'.-]{0,30}(?: (?:[A-Z&\d][\w&'.-]{0,30}|of(?= [A-Z]))){0,6}"
_NAMES = re.compile(_NAME)
_ASIDE = re.compile(r" ?\([^()]{0,200}\)|, an? [A-Z][^,(]{0,120}")
_SHELL = re.compile(r"\b(?:merger ?sub\w*|sub|subsidiary|acquisition|purchaser|bidco)\b", re.I)
_SPONSOR = re.compile(
    rf"(?:affiliates? of|affiliated with|(?:managed|advised|controlled) by) ({_NAME})"
)
_MERGED_INTO = re.compile(rf"\bwith and into (?:the )?({_NAME})")
_TENDERED_FOR = re.compile(
    rf"tender offer.{{0,250}}?\b(?:shares|stock)\b.{{0,80}}? of (?:the )?({_NAME})"
)
_SUBSIDIARY_OF = re.compile(rf"subsidiary of (?:the )?({_NAME})")
_REORGANISATION = re.compile(r"holding company (?:reorgani|structure)|reincorporat|redomest")
_TRADES = re.compile(r"\b(?:will|to) (?:(?P<sells>sell|divest)|acquire|purchase|buy)\b")
_SUBJECT = re.compile(rf"({_NAME})(?: has)? (?:agreed|will)\b")
_OWN_SHARES = re.compile(
    r"\b(?:private placement|offering|issue and sell|investors?)\b"
    r"|\b(?:sell|purchase) (?:\S+ ){0,5}shares of (?:its|our|the Company's) ",
    re.I,
)
_HEADLINE = re.compile(
    r"(?P<first>.{1,80}?)(?: (?:enters|signs|announces|agrees|reaches)\b.{0,50}?)? "
    r"to (?:(?P<passive>be acquired by)|acquire|buy) (?P<second>.{1,60}?)"
    r"(?: for | in | from | to |[,;(]|$)",
    re.I,
)

ACQUIRES, SELLS = "Agrees to an acquisition", "Agrees to sell a business"
MERGES, BUYS_OR_SELLS = "Signs a merger agreement", "Agrees to buy or sell a business"
_UNDIRECTED = (MERGES, BUYS_OR_SELLS)


class Deal(NamedTuple):
    event: str
    other_party: tuple[str, ...]
    """The lower-case words of its name."""


def deal_in(title: str, sentences: Sequence[str], filer: frozenset[str]) -> Deal | None:
    """The deal that normalised text announces. `filer` is the words of the company's name."""
    announced, filed = _in_headline(title, filer), _in_text(sentences, filer)
    if announced and filed and announced.event != AGREED_BID and filed.event not in _UNDIRECTED:
        return Deal(filed.event, announced.other_party)
    return announced or filed


def _in_headline(title: str, filer: frozenset[str]) -> Deal | None:
    found = _HEADLINE.match(title.partition(": ")[2] if ": " in title.split("(")[0] else title)
    if not found:
        return None
    first, second = name_words(found["first"]), name_words(found["second"])
    if first and first[0] in filer:
        return Deal(AGREED_BID if found["passive"] else ACQUIRES, second[:3])
    if second and filer.issuperset(second) and "'s" not in found["second"]:
        return Deal(ACQUIRES if found["passive"] else AGREED_BID, first[:3])
    return None


def _in_text(sentences: Sequence[str], filer: frozenset[str]) -> Deal | None:
    for at, sentence in enumerate(sentences):
        if (signed := _AGREEMENT.search(sentence)) and "previously" not in sentence:
            terms = " ".join(sentences[at : at + 4])[signed.end() :]
            own = filer | short_names(sentence[: signed.start()], filer)
            event = _merger(terms, own) if signed["merger"] else _purchase(terms, own)
            return Deal(event, _other_party(terms, own)) if event else None
    return None


def _merger(terms: str, own: frozenset[str]) -> str | None:
    """The buyer owns what survives the merger, or else is itself what survives."""
    if _REORGANISATION.search(terms):
        return None
    merged = _MERGED_INTO.search(terms) or _TENDERED_FOR.search(terms)
    if not merged:
        return MERGES
    survives = _is_own(merged[1], own)
    owner = _SUBSIDIARY_OF.search(terms, merged.end())
    if owner and _is_own(owner[1], own):
        return MERGES if survives else ACQUIRES
    if owner:
        return AGREED_BID if survives else MERGES
    absorbed = _NAMES.findall(_ASIDE.sub("", terms[: merged.start()]))[-1:]
    if merged.re is _TENDERED_FOR or any(map(_SHELL.search, absorbed)):
        owns_shell = any(_is_own(each, own) for each in _SUBSIDIARY_OF.findall(terms))
        return MERGES if survives == owns_shell else AGREED_BID if survives else ACQUIRES
    is_absorbed = any(_is_own(name.rpartition(". ")[2], own) for name in absorbed)
    return AGREED_BID if is_absorbed and not (survives or _SHELL.search(merged[1])) else MERGES


def _purchase(terms: str, own: frozenset[str]) -> str | None:
    """None for a trade in the filer's own shares, which is made under an agreement of this name."""
    if _OWN_SHARES.search(terms):
        return None
    if "be acquired" in terms[:20]:
        return AGREED_BID
    verb = _TRADES.search(terms)
    if not verb:
        return None
    subjects = _SUBJECT.findall(terms[: verb.end()])
    # Another subject may be the other party, or a subsidiary that acts for the filer.
    if subjects and not _is_own(subjects[-1].rpartition(". ")[2], own):
        return BUYS_OR_SELLS
    return SELLS if verb["sells"] else ACQUIRES


def _other_party(terms: str, own: frozenset[str]) -> tuple[str, ...]:
    """The first party that is neither the filer nor a shell, or the fund behind it."""
    if sponsor := _SPONSOR.search(terms):
        return name_words(sponsor[1])[:3]
    names = (
        name for name in _NAMES.findall(_ASIDE.sub(",", terms[:1000])) if not _SHELL.search(name)
    )
    others = (name_words(name) for name in names if not _is_own(name, own))
    return next((words[:3] for words in others if words and "agreement" not in words), ())


def _is_own(name: str, own: frozenset[str]) -> bool:
    name = name.partition(". ")[0].lower().rstrip(".").removesuffix("'s")
    words = name_words(name)
    return name in own or (bool(words) and own.issuperset(words))
